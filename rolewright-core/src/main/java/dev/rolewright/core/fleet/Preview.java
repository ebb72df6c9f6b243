package dev.rolewright.core.fleet;

import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Who would gain or lose what on one managed cluster, if its works were brought to their desired contents. */
public final class Preview {
    /** Single permissions, of one role. */
    private static final int MOST_COMPARED = 200_000;

    /**
     * One subject's gain or loss.
     *
     * @param what a role, or rules of one, and where
     * @param permission the name of the ClusterPermission that holds the binding
     */
    public record Change(Subject subject, boolean isGain, String what, String permission) {}

    private record Tie(Subject subject, ObjectId role, Scope scope) {}

    /** The access on a cluster at one time. */
    private static final class State {
        private final Map<Tie, String> ties = new LinkedHashMap<>();
        private final Map<ObjectId, List<Rule>> rules = new HashMap<>();

        void add(String permission, Contents contents, Predicate<Binding> inForce) {
            contents.roles().forEach(role -> rules.put(role.id(), role.rules()));
            for (Binding binding : contents.bindingsById().values()) {
                if (inForce.test(binding)) {
                    binding.subjects()
                            .forEach(subject ->
                                    ties.putIfAbsent(new Tie(subject, binding.roleId(), binding.scope()), permission));
                }
            }
        }

        List<Rule> rulesOf(ObjectId role) {
            return rules.getOrDefault(role, List.of());
        }
    }

    private final State before = new State();
    private final State after = new State();
    private final List<String> stuck = new ArrayList<>();

    public void add(ClusterPermission permission, @Nullable Work work, Desired desired) {
        after.add(permission.name(), desired.contents(), binding -> true);
        if (work == null) {
            return;
        }
        before.add(permission.name(), work.contents(), binding -> !Rollout.isRefused(binding, work));
        for (Binding binding : work.contents().bindings()) {
            if (Rollout.isRefused(binding, work)) {
                stuck.add(binding.toString());
            }
        }
    }

    /** Losses first. */
    public List<Change> changes() {
        List<Change> changes = new ArrayList<>();
        addSurplus(before, after, false, changes);
        addSurplus(after, before, true, changes);
        return changes;
    }

    /** Bindings that kept an earlier role and earlier subjects, of which the hub has no record. They lose it. */
    public List<String> stuckBindings() {
        return List.copyOf(stuck);
    }

    private static void addSurplus(State one, State other, boolean isGain, List<Change> changes) {
        Map<ObjectId, List<String>> surplus = new HashMap<>();
        one.ties.forEach((tie, permission) -> {
            String role = tie.role().kind() + " " + tie.role().name() + " " + tie.scope();
            if (!other.ties.containsKey(tie)) {
                changes.add(new Change(tie.subject(), isGain, role, permission));
                return;
            }
            for (String rule : surplus.computeIfAbsent(tie.role(), id -> surplus(one.rulesOf(id), other.rulesOf(id)))) {
                changes.add(new Change(tie.subject(), isGain, rule + " through " + role, permission));
            }
        });
    }

    private static List<String> surplus(List<Rule> rules, List<Rule> others) {
        Set<Rule> changed = new LinkedHashSet<>(rules);
        others.forEach(changed::remove);
        if (changed.isEmpty()) {
            return List.of();
        }
        if (count(changed) + count(others) > MOST_COMPARED) {
            return List.of("whatever differs in rules that are too large to compare,");
        }
        return PermissionSet.ofRules(changed).minus(PermissionSet.ofRules(others)).toRules().stream()
                .map(Rule::toString)
                .toList();
    }

    private static double count(Collection<Rule> rules) {
        return rules.stream().mapToDouble(Rule::permissionCount).sum();
    }
}
