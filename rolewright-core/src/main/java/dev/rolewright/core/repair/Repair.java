package dev.rolewright.core.repair;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.need.Needs;
import dev.rolewright.core.risk.Risk;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A planned repair. Nothing has been written yet.
 *
 * @param granted the needs that the changes meet, each with its evidence
 * @param gains all that the changes open, to whomever
 * @param exposed the risks that come with those gains
 * @param left the needs that stay unmet
 */
public record Repair(
        List<Change> changes,
        List<Need> granted,
        List<Gain> gains,
        List<Exposed> exposed,
        Promoted promoted,
        List<Left> left) {

    /** What the changes open besides, if OLM installs the operator to serve other namespaces than its own. */
    public record Promoted(List<Gain> gains, List<Exposed> exposed) {
        static final Promoted NOTHING = new Promoted(List.of(), List.of());
    }

    /** A need that is not met, and why. */
    public record Left(Need need, String reason) {}

    /** A risk that a subject did not have before. */
    public record Exposed(Subject subject, Risk risk) {}

    /** Whether any gain goes beyond the needs, as when a whole binding or label is repaired. */
    public boolean opensMoreThanNeeded() {
        SortedMap<Subject, SortedMap<Scope, PermissionSet>> needed = Needs.bySubject(granted);
        return gains.stream()
                .anyMatch(gain -> !gain.permissions()
                        .minus(needed.getOrDefault(gain.subject(), new TreeMap<>())
                                .getOrDefault(gain.scope(), PermissionSet.EMPTY))
                        .isEmpty());
    }
}
