package dev.rolewright.io.edit;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.finding.CannotRun;
import dev.rolewright.core.finding.Finding;
import dev.rolewright.io.load.Loaded;
import dev.rolewright.io.load.Loader;
import java.util.ArrayList;
import java.util.List;

/**
 * As much of a trimming as can be edited in. A rule that is left only goes on granting what it did, so one template
 * that is too dynamic need not hold up the others.
 *
 * @param refusals why each of the other rules is left
 */
public record TrimEdits(Proposal proposal, List<Change> made, List<Finding> refusals) {
    /** Throws {@link CannotRun} if the rules that can be edited one by one do not load as meant together. */
    public static TrimEdits of(Loader loader, Loaded loaded, List<Change> changes) {
        try {
            return new TrimEdits(Editor.propose(loader, loaded, changes), changes, List.of());
        } catch (CannotRun whole) {
            List<Change> possible = new ArrayList<>();
            List<Finding> refusals = new ArrayList<>();
            sort(
                    loader,
                    loaded,
                    changes.stream()
                            .filter(Change.ReplaceRule.class::isInstance)
                            .toList(),
                    possible,
                    refusals);
            if (refusals.isEmpty()) {
                throw whole;
            }
            if (!possible.isEmpty()) {
                changes.stream()
                        .filter(change -> !(change instanceof Change.ReplaceRule))
                        .forEach(possible::add);
            }
            return new TrimEdits(Editor.propose(loader, loaded, possible), possible, refusals);
        }
    }

    /** By halves, since every edit that succeeds renders the source again. */
    private static void sort(
            Loader loader, Loaded loaded, List<Change> rules, List<Change> possible, List<Finding> refusals) {
        try {
            Editor.propose(loader, loaded, rules);
            possible.addAll(rules);
        } catch (CannotRun e) {
            int half = rules.size() / 2;
            if (half == 0) {
                refusals.addAll(e.findings());
            } else {
                sort(loader, loaded, rules.subList(0, half), possible, refusals);
                sort(loader, loaded, rules.subList(half, rules.size()), possible, refusals);
            }
        }
    }
}
