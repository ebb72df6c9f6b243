package dev.rolewright.core.repair;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.finding.Gap;
import dev.rolewright.core.model.DnsNames;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.need.Needs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Plans the smallest change that meets some needs.
 *
 * <ol>
 *   <li>Repair what was meant; else add the least.
 *   <li>Only the identity in need gains: a role that others hold is left alone, and so are built-in objects.
 *   <li>A log is not trusted: what rests on its word alone never amounts to taking over the cluster.
 * </ol>
 *
 * @param mayEdit which existing objects may be changed; for an overlay, none but its own
 * @param acceptRisk lifts the third rule
 */
public record RepairPlanner(Predicate<Metadata> mayEdit, boolean acceptRisk) {
    private static final Pattern MASKED_USER = Pattern.compile("system:serviceaccount:.*|.*\\*\\*.*|<.*>|\\[.*]");

    /** Plans on top of {@code agreed}, changes that are made whatever the needs, as far as they may be. */
    public Repair plan(Policy policy, List<Need> needs, List<Change> agreed) {
        List<Repair.Left> left = new ArrayList<>();
        List<Need> grantable = new ArrayList<>();
        for (Need need : Needs.unmet(policy, needs)) {
            objection(policy, need)
                    .ifPresentOrElse(reason -> left.add(new Repair.Left(need, reason)), () -> grantable.add(need));
        }
        List<Change> permitted = agreed.stream()
                .filter(change -> change.isAllowedBy(mayEdit))
                .distinct()
                .toList();
        Promotion promotion = new Promotion(policy.snapshot(), mayEdit);
        Function<List<Need>, Attempt> attempts = some -> new Attempt(policy, some, permitted, mayEdit, promotion, true);
        Baseline baseline = new Baseline(promotion.of(policy, List.of()));
        Attempt attempt = attempts.apply(grantable);
        Baseline.Opening opening = baseline.to(attempt.installs());
        if (!acceptRisk && !opening.takeovers().isEmpty()) {
            Promotion.Installs vouched =
                    new Attempt(policy, grantable, permitted, mayEdit, promotion, false).installs();
            attempt = new RiskSieve(grantable, vouched, attempts).withoutTakeover(attempt, left);
            opening = baseline.to(attempt.installs());
        }
        left.addAll(attempt.left());
        List<Change> changes = attempt.changes();
        return new Repair(
                changes,
                changes.isEmpty() ? List.of() : attempt.granted(),
                opening.gains(),
                opening.exposed(),
                opening.promoted(),
                left);
    }

    private static Optional<String> objection(Policy policy, Need need) {

        if (need.identity().subject().isCatchAll()) {
            return Optional.of("Nothing is granted to anonymous users: give the client credentials.");
        }
        if (need.evidence().fromLog() && isMasked(need)) {
            return Optional.of(
                    "No cluster has such a user or namespace. If the log was masked, put the real names back.");
        }
        if (need.objection().isPresent()) {
            return need.objection();
        }
        // What cannot be read may grant it already. A log, or the server's review behind it, shows that it does not.
        List<Gap> gaps = need.evidence().fromLog() ? List.of() : policy.gaps(need.identity(), need.scope());
        return gaps.stream().findFirst().map(gap -> "It may be granted already: " + gap.message() + ".");
    }

    private static boolean isMasked(Need need) {
        Subject subject = need.identity().subject();
        return (!subject.isServiceAccount()
                        && MASKED_USER.matcher(subject.name()).matches())
                || !(need.scope().isCluster() || DnsNames.isLabel(need.scope().field()));
    }
}
