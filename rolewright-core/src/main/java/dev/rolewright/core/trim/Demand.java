package dev.rolewright.core.trim;

import dev.rolewright.core.denial.Denial;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.explain.FollowOns;
import dev.rolewright.core.finding.Gap;
import dev.rolewright.core.learn.AuditNeeds;
import dev.rolewright.core.learn.Usage;
import dev.rolewright.core.learn.Usage.Activity;
import dev.rolewright.core.learn.Widening;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.need.Derived;
import dev.rolewright.core.need.Need;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Everything that each subject is known to need: by the log, by what follows from it, and by any other source. */
final class Demand {
    private final Policy policy;
    private final AuditNeeds auditNeeds;
    private final BlindSpots blindSpots;
    private final Widening widening;
    private final Map<Subject, List<Activity>> activities = new HashMap<>();
    private final Map<Subject, List<Need>> declared = new HashMap<>();
    private final Map<String, Derived> logged = new HashMap<>();
    private final Map<Subject, Optional<String>> doubts = new HashMap<>();
    private final Map<Holder, Uses> uses = new HashMap<>();

    Demand(Policy policy, Usage usage, List<Need> otherNeeds, BlindSpots blindSpots, Widening widening) {
        this.policy = policy;
        this.blindSpots = blindSpots;
        this.widening = widening;
        auditNeeds = new AuditNeeds(usage, policy, false);
        for (Activity activity : usage.activities()) {
            for (Subject subject : subjectsOf(activity.identity())) {
                activities.computeIfAbsent(subject, absent -> new ArrayList<>()).add(activity);
            }
        }
        for (Need need : otherNeeds) {
            for (Subject subject : subjectsOf(need.identity())) {
                declared.computeIfAbsent(subject, absent -> new ArrayList<>()).add(need);
            }
        }
    }

    /** A binding may name an account as a User. */
    private static List<Subject> subjectsOf(Identity identity) {
        List<Subject> subjects = new ArrayList<>(List.of(Subject.user(identity.user())));
        if (identity.subject().isServiceAccount()) {
            subjects.add(identity.subject());
        }
        identity.groups().forEach(group -> subjects.add(Subject.group(group)));
        return subjects;
    }

    List<Activity> activitiesOf(Subject subject) {
        return activities.getOrDefault(subject, List.of());
    }

    List<Need> of(Subject subject) {
        List<Need> needs = new ArrayList<>(declared.getOrDefault(subject, List.of()));
        activitiesOf(subject).forEach(activity -> needs.addAll(logged(activity).needs()));
        return needs;
    }

    /** A source's need at the cluster scope may mean any namespace, and so the holder's. */
    Uses usesOf(Holder holder) {
        return uses.computeIfAbsent(holder, absent -> {
            List<Need> needs = new ArrayList<>();
            for (Need need : of(holder.subject())) {
                if (holder.scope().includes(need.scope())) {
                    needs.add(need);
                } else if (need.scope().isCluster() && !need.evidence().fromLog()) {
                    needs.add(need.withScope(holder.scope()));
                }
            }
            return new Uses(needs);
        });
    }

    /** Why the subject's needs are not known well enough to take anything away, if they are not. */
    Optional<String> doubt(Subject subject) {
        return doubts.computeIfAbsent(subject, this::findDoubt);
    }

    private Optional<String> findDoubt(Subject subject) {
        if (activitiesOf(subject).isEmpty()) {
            return Optional.of("the log never shows " + (subject.isGroup() ? "a member of " : "") + subject);
        }
        for (Activity activity : activitiesOf(subject)) {
            Optional<String> doubt = blindSpots
                    .omission(activity)
                    .or(() -> logged(activity).gaps().stream().findFirst().map(Gap::message));
            if (doubt.isPresent()) {
                return doubt;
            }
        }
        return Optional.empty();
    }

    private Derived logged(Activity activity) {
        return logged.computeIfAbsent(activity.identity().user(), user -> {
            Derived derived = auditNeeds.of(activity);
            List<Need> needs = new ArrayList<>(derived.needs());
            for (Need need : derived.needs()) {
                if (need.purpose() == Need.Purpose.USE) {
                    needs.addAll(FollowOns.sure(policy, need, clientOf(need)));
                }
            }
            needs.addAll(auditNeeds.possibleFor(activity));

            // The exact needs stay beside the wider ones, which a narrow binding may not meet.
            needs.addAll(widening.widensNothing() ? List.of() : widening.apply(needs));
            return new Derived(needs, derived.gaps(), List.of(), List.of());
        });
    }

    /** A program that ran all through the log listed, and took its lock, before the log began. */
    private static Denial.Client clientOf(Need need) {
        if (need.permission().verb().equals("watch")) {
            return Denial.Client.INFORMER;
        }
        boolean renews = need.permission().verb().equals("update")
                && need.permission().resource().equals("leases");
        return renews ? Denial.Client.LEADER_ELECTION : Denial.Client.UNKNOWN;
    }
}
