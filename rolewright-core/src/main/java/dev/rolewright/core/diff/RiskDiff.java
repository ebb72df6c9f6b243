package dev.rolewright.core.diff;

import dev.rolewright.core.finding.Severity;
import dev.rolewright.core.risk.Audit;
import dev.rolewright.core.risk.Holder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The risks and routes that one side has and the other lacks. Each holder has only those hazards, and has its route
 * only if it reached less on the other side.
 */
public record RiskDiff(List<Holder> added, List<Holder> removed) {
    /** Whether a route, or a risk of that severity or worse, is new. */
    public boolean adds(Severity threshold) {
        return added.stream().anyMatch(holder -> holder.severity().isAtLeast(threshold));
    }

    /** One half of a diff. The two can be worked out at once. */
    public static List<Holder> added(Audit before, Audit after) {
        return beyond(after, new KnownRisks(before.holders(), true));
    }

    /** The other half. A grant to all comers that has only been narrowed is still there. */
    public static List<Holder> removed(Audit before, Audit after) {
        return beyond(before, new KnownRisks(after.holders(), false));
    }

    private static List<Holder> beyond(Audit audit, KnownRisks known) {
        List<Holder> beyond = new ArrayList<>();
        for (Holder holder : audit.holders()) {
            Holder left = known.newIn(holder);
            if (left.route() != null || !left.hazards().isEmpty()) {
                beyond.add(left);
            }
        }
        Collections.sort(beyond);
        return beyond;
    }
}
