package dev.rolewright.core.trim;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.change.Changes;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.learn.Learner;
import dev.rolewright.core.learn.Usage;
import dev.rolewright.core.learn.Widening;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.need.BoundRole;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.need.Needs;
import dev.rolewright.core.repair.Gain;
import dev.rolewright.core.trim.Trimming.Excess;
import dev.rolewright.core.trim.Trimming.Kept;
import dev.rolewright.core.trim.Trimming.Undecided;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds what roles grant and none of their subjects needs.
 *
 * <p>What the rules spell out is judged first. Wildcards then keep only what is still lacking, so that they do not
 * turn into copies of other rules. What a cluster-wide wildcard gave in single namespaces moves to Roles there.
 */
public final class Trimmer {
    /** The code of a finding about excess, which a role's annotation can silence. */
    public static final String UNUSED = "unused-grant";

    /**
     * The user's choices.
     *
     * @param users only their roles are judged; none means everybody's
     * @param keepScope whether what is left of a cluster-wide wildcard stays cluster-wide
     * @param mayJudge the roles and bindings that are the user's own
     */
    public record Options(Set<String> users, boolean keepScope, Widening widening, Predicate<Metadata> mayJudge) {}

    private final Policy policy;
    private final Options options;
    private final BlindSpots blindSpots;
    private final Demand demand;
    private final List<RuleTrim> rules = new ArrayList<>();
    private final List<Undecided> undecided = new ArrayList<>();
    private final Map<Subject, Set<String>> workedEverywhere = new HashMap<>();

    private Trimmer(Policy policy, Usage usage, List<Need> otherNeeds, Options options) {
        this.policy = policy;
        this.options = options;
        blindSpots = new BlindSpots(usage);
        demand = new Demand(policy, usage, otherNeeds, blindSpots, options.widening());
    }

    /** Holds the policy against the log, and against the needs from every other source. */
    public static Trimming trim(Policy policy, Usage usage, List<Need> otherNeeds, Options options) {
        return new Trimmer(policy, usage, otherNeeds, options).run();
    }

    private Trimming run() {
        for (Role role : policy.snapshot().roles()) {
            if (isOwn(role.metadata()) && !role.isAggregated()) {
                judge(role, policy.carriersOf(role));
            }
        }
        Map<Need, Role> moving = narrowWildcards();
        List<Change> changes = edits();
        Policy trimmed = after(changes);
        if (!moving.isEmpty()) {
            changes.addAll(rolesFor(moving, trimmed));
            trimmed = after(changes);
        }
        prove(trimmed);
        List<Excess> excess = new ArrayList<>();
        List<Kept> kept = new ArrayList<>();
        for (RuleTrim rule : rules) {
            rule.excess().ifPresent(excess::add);
            kept.addAll(rule.kept());
        }
        LooseBindings bindings = judgeBindings(trimmed);
        return new Trimming(
                excess,
                bindings.loose,
                options.keepScope() ? List.of() : bindings.narrowable,
                kept,
                undecided,
                changes);
    }

    private boolean isOwn(Metadata object) {
        return options.mayJudge().test(object) && !object.silences(UNUSED);
    }

    private void judge(Role role, List<Role> carriers) {
        List<Holder> holders = Holder.of(policy, carriers);
        // What is added to view, edit or admin is there for whoever holds those, in this input or not.
        if (holders.stream().noneMatch(holder -> isChosen(holder.subject()))
                || carriers.stream().anyMatch(each -> each.metadata().isBuiltIn())) {
            return;
        }
        List<Uses> uses = new ArrayList<>();
        for (Holder holder : holders) {
            Optional<String> doubt = demand.doubt(holder.subject());
            if (doubt.isPresent()) {
                undecided.add(new Undecided(role, holder.subject(), doubt.get()));
                return;
            }
            uses.add(demand.usesOf(holder));
        }
        for (int index = 0; index < role.rules().size(); index++) {
            rules.add(new RuleTrim(role, index, holders, uses, blindSpots));
        }
    }

    private LooseBindings judgeBindings(Policy trimmed) {
        LooseBindings bindings = new LooseBindings(trimmed, demand, blindSpots);
        for (Binding binding : policy.snapshot().bindings()) {
            for (Subject subject : isOwn(binding.metadata()) ? binding.subjects() : List.<Subject>of()) {
                if (isChosen(subject) && demand.doubt(subject).isEmpty()) {
                    bindings.judge(binding, subject);
                }
            }
        }
        return bindings;
    }

    private boolean isChosen(Subject subject) {
        return options.users().isEmpty()
                || options.users().stream().anyMatch(user -> subject.matches(Identity.of(user)))
                || demand.activitiesOf(subject).stream()
                        .anyMatch(activity ->
                                options.users().contains(activity.identity().user()));
    }

    /** Returns the needs that are to get a Role of their own, each with the role that met it so far. */
    private Map<Need, Role> narrowWildcards() {
        Map<Need, Role> moving = new LinkedHashMap<>();
        List<RuleTrim> withWildcards =
                rules.stream().filter(RuleTrim::hasWildcard).toList();
        Policy spelledOut = withWildcards.isEmpty() ? policy : after(edits());
        Map<Holder, List<Need>> lacking = new HashMap<>();
        for (RuleTrim rule : withWildcards) {
            for (Holder holder : rule.holders) {
                for (Need need : lacking.computeIfAbsent(
                        holder,
                        absent -> Needs.unmet(spelledOut, demand.usesOf(holder).all()))) {
                    List<Permission> parts = rule.wildcardParts(need);
                    if (moves(holder, need)) {
                        parts.forEach(part -> moving.putIfAbsent(
                                new Need(need.identity(), need.scope(), part, need.purpose(), need.evidence()),
                                rule.role));
                    } else {
                        rule.keep(parts);
                    }
                }
            }
        }
        return moving;
    }

    /** Who watches a resource everywhere, or makes namespaces, works in namespaces that the log cannot know. */
    private boolean moves(Holder holder, Need need) {
        if (options.keepScope()
                || !holder.scope().isCluster()
                || holder.subject().isGroup()
                || need.scope().isCluster()
                || Learner.isOnANamespace(need)) {
            return false;
        }
        Set<String> everywhere = workedEverywhere.computeIfAbsent(holder.subject(), this::workedEverywhere);
        return !everywhere.contains(need.request().resource()) && !everywhere.contains("");
    }

    /** The resources that the subject watches cluster-wide, and an empty name if it makes and fills several. */
    private Set<String> workedEverywhere(Subject subject) {
        Set<String> resources = new HashSet<>();
        Set<String> abroad = new HashSet<>();
        boolean makesNamespaces = false;
        for (Need need : demand.of(subject)) {
            Request request = need.request();
            if (!request.scope().isCluster() && !request.scope().field().equals(subject.namespace())) {
                abroad.add(request.scope().field());
            }
            if (request.verb().equals("create") && request.resource().equals("namespaces")) {
                makesNamespaces = true;
            } else if (request.verb().equals("watch") && request.scope().isCluster()) {
                resources.add(request.resource());
            }
        }
        // An installer that makes sure of its one namespace is no such operator.
        if (makesNamespaces && abroad.size() > 1) {
            resources.add("");
        }
        return resources;
    }

    private List<Change> rolesFor(Map<Need, Role> moving, Policy trimmed) {
        Set<ObjectId> taken = new HashSet<>();
        policy.snapshot().roles().forEach(role -> taken.add(role.id()));
        policy.snapshot().bindings().forEach(binding -> taken.add(binding.id()));
        Map<Subject, Role> beside = new HashMap<>();
        moving.forEach((need, role) -> beside.putIfAbsent(need.identity().subject(), role));
        List<Change> changes = new ArrayList<>();
        for (BoundRole bound : Needs.leastRoles(Needs.unmet(trimmed, List.copyOf(moving.keySet())), taken::contains)) {
            Role place = beside.getOrDefault(bound.binding().subjects().get(0), bound.role());
            changes.add(new Change.AddRole(bound.role(), place.origin()));
            changes.add(new Change.AddBinding(bound.binding(), place.origin()));
        }
        return changes;
    }

    private List<Change> edits() {
        List<Change> edits = new ArrayList<>();
        rules.forEach(rule -> rule.edit().ifPresent(edits::add));
        return edits;
    }

    private Policy after(List<Change> changes) {
        return changes.isEmpty() ? policy : Policy.of(Changes.apply(policy.snapshot(), changes));
    }

    /** Whatever was met must still be, and nobody may gain. */
    private void prove(Policy trimmed) {
        Set<Subject> subjects = new HashSet<>();
        for (RuleTrim rule : rules) {
            if (rule.edit().isPresent()) {
                rule.holders.forEach(holder -> subjects.add(holder.subject()));
            }
        }
        for (Subject subject : subjects) {
            for (Need need : Needs.unmet(trimmed, demand.of(subject))) {
                if (Needs.isMet(policy, need)) {
                    throw new IllegalStateException("trimming would take " + need.request() + " from " + subject);
                }
            }
        }
        for (Gain gain : Gain.between(policy, trimmed)) {
            if (!gain.permissions()
                    .minus(policy.permissions(Identity.of(gain.subject().principal()), gain.scope()))
                    .isEmpty()) {
                throw new IllegalStateException("trimming would grant more to " + gain.subject());
            }
        }
    }
}
