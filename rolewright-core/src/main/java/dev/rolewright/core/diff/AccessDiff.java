package dev.rolewright.core.diff;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Who gains and who loses which rights. It is empty exactly when the two policies decide every request alike, for
 * every identity that has the groups which authentication gives it.
 *
 * <p>What comes or goes through a group is told of the group, and not again of each member.
 *
 * @param changes sorted by subject
 */
public record AccessDiff(List<Change> changes) {
    /** One subject's gains and losses, each sorted by scope; at least one of the two is not empty. */
    public record Change(Subject subject, List<Access> gained, List<Access> lost) {}

    /** One half of a diff, by subject: with the policies swapped, the losses. The two can be worked out at once. */
    public static Map<Subject, List<Access>> gains(Policy before, Policy after) {
        return Subtraction.of(after, before);
    }

    public static AccessDiff of(Map<Subject, List<Access>> gains, Map<Subject, List<Access>> losses) {
        List<Change> changes = new ArrayList<>();
        gains.forEach(
                (subject, gained) -> changes.add(new Change(subject, gained, losses.getOrDefault(subject, List.of()))));
        losses.forEach((subject, lost) -> {
            if (!gains.containsKey(subject)) {
                changes.add(new Change(subject, List.of(), lost));
            }
        });
        changes.sort(Comparator.comparing(Change::subject));
        return new AccessDiff(changes);
    }

    public boolean hasGains() {
        return changes.stream().anyMatch(change -> !change.gained.isEmpty());
    }
}
