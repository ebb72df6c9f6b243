package dev.rolewright.core.repair;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.finding.Gap;
import dev.rolewright.core.model.DnsNames;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.model.Workload;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.need.Needs;
import dev.rolewright.core.risk.Exposure;
import dev.rolewright.core.risk.Risk;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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
    /** Edits in place, and does not take a log's word for a critical grant. */
    public static final RepairPlanner DEFAULT = new RepairPlanner(Metadata::isEditable, false);

    private static final Pattern MASKED_USER = Pattern.compile("system:serviceaccount:.*|.*\\*\\*.*|<.*>|\\[.*]");

    public Repair plan(Policy policy, List<Need> needs) {
        return plan(policy, needs, List.of());
    }

    /** Plans on top of {@code agreed}, changes that are made whatever the needs, as far as they may be. */
    public Repair plan(Policy policy, List<Need> needs, List<Change> agreed) {
        List<Repair.Left> left = new ArrayList<>();
        List<Need> grantable = new ArrayList<>();
        for (Need need : Needs.unmet(policy, needs)) {
            objection(policy, need)
                    .ifPresentOrElse(reason -> left.add(new Repair.Left(need, reason)), () -> grantable.add(need));
        }
        Planning planning = new Planning(
                policy,
                agreed.stream()
                        .filter(change -> change.edited().stream().allMatch(mayEdit))
                        .distinct()
                        .toList(),
                mayEdit);
        Attempt attempt = acceptRisk ? planning.attempt(grantable, true) : planning.withoutTakeover(grantable, left);
        left.addAll(attempt.left());
        List<Gain> gains = Gain.between(policy, attempt.policy());
        List<Repair.Exposed> exposed = new ArrayList<>();
        for (Subject subject : gains.stream().map(Gain::subject).distinct().toList()) {
            Exposure.gained(policy, attempt.policy(), Identity.alone(subject))
                    .forEach(risk -> exposed.add(new Repair.Exposed(subject, risk)));
        }
        List<Need> granted = attempt.changes().isEmpty() ? List.of() : attempt.granted();
        return new Repair(attempt.changes(), granted, gains, exposed, left);
    }

    private static Optional<String> objection(Policy policy, Need need) {
        Permission permission = need.permission();
        if (need.identity().subject().isCatchAll()) {
            return Optional.of("Nothing is granted to anonymous users: give the client credentials.");
        }
        if (need.evidence().fromLog() && isMasked(need)) {
            return Optional.of(
                    "No cluster has such a user or namespace. If the log was masked, put the real names back.");
        }
        if (need.evidence().fromLog() && permission.hasWildcard()) {
            return Optional.of(
                    "A wildcard is never granted on a log's word. Spell out the granted role, or ship it ready-made and grant bind on its name.");
        }
        if (need.evidence().fromLog() && permission.verb().equals("escalate")) {
            return Optional.of("escalate is never granted: it lets its holder write any rule.");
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

    /** What stays the same over the attempts of one plan. */
    private record Planning(Policy policy, List<Change> agreed, Predicate<Metadata> mayEdit) {
        Attempt attempt(List<Need> needs, boolean trustLog) {
            return new Attempt(policy, needs, agreed, mayEdit, trustLog);
        }

        /** Leaves out the needs that would hand over the cluster, and keeps the rest of the repair. */
        Attempt withoutTakeover(List<Need> needs, List<Repair.Left> left) {
            Attempt whole = attempt(needs, true);
            if (takeover(policy, whole.policy()).isEmpty()) {
                return whole;
            }
            Attempt vouched = attempt(needs, false);
            Set<Need> open = new HashSet<>(Needs.unmet(vouched.policy(), needs));
            List<Need> kept = new ArrayList<>();
            // The verbs on one target stand or fall together: half of an informer or a lock is of no use.
            Map<List<Object>, List<Need>> doubtful = new LinkedHashMap<>();
            for (Need need : needs) {
                List<Object> target =
                        List.of(need.identity(), need.scope(), need.permission().target());
                (need.evidence().fromLog() && open.contains(need)
                                ? doubtful.computeIfAbsent(target, absent -> new ArrayList<>())
                                : kept)
                        .add(need);
            }
            keepHarmless(List.copyOf(doubtful.values()), vouched.policy(), kept, left);
            Attempt rest = attempt(kept, true);
            return takeover(vouched.policy(), rest.policy()).isEmpty() ? rest : attempt(kept, false);
        }

        /** Halving finds a few risky needs among thousands in a few attempts. */
        private void keepHarmless(List<List<Need>> groups, Policy vouched, List<Need> kept, List<Repair.Left> left) {
            List<Need> tried = groups.stream().flatMap(List::stream).toList();
            Optional<Risk> risk = takeover(
                    vouched,
                    attempt(Stream.concat(kept.stream(), tried.stream()).toList(), true)
                            .policy());
            if (risk.isEmpty()) {
                kept.addAll(tried);
            } else if (groups.size() <= 1) {
                String reason =
                        "Then it " + risk.get().phrase() + " [" + risk.get().code()
                                + "], and a log can be forged. If the need is real, run again with --accept-risk.";
                tried.forEach(need -> left.add(new Repair.Left(need, reason)));
            } else {
                keepHarmless(groups.subList(0, groups.size() / 2), vouched, kept, left);
                keepHarmless(groups.subList(groups.size() / 2, groups.size()), vouched, kept, left);
            }
        }

        private static Optional<Risk> takeover(Policy before, Policy after) {
            Stream<Risk> granted = Gain.between(before, after).stream()
                    .map(Gain::subject)
                    .distinct()
                    .flatMap(subject -> Exposure.gained(before, after, Identity.alone(subject)).stream());
            // A workload that moves to another account gains all that the account holds.
            Set<Workload> unmoved = new HashSet<>(before.snapshot().workloads());
            Stream<Risk> assumed = after.snapshot().workloads().stream()
                    .filter(workload -> !unmoved.contains(workload))
                    .flatMap(workload -> Exposure.of(after, workload.identity()).stream());
            return Stream.concat(granted, assumed)
                    .filter(Risk::takesOverCluster)
                    .findFirst();
        }
    }
}
