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

    /** One half of a diff: with the audits swapped, what is removed. The two can be worked out at once. */
    public static List<Holder> added(Audit before, Audit after) {
        KnownRisks known = new KnownRisks(before.holders());
        List<Holder> beyond = new ArrayList<>();
        for (Holder holder : after.holders()) {
            Holder left = known.newIn(holder);
            if (left.route() != null || !left.hazards().isEmpty()) {
                beyond.add(left);
            }
        }
        Collections.sort(beyond);
        return beyond;
    }
}
