package dev.rolewright.core.repair;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.change.Changes;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Snapshot;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a few changes would open, worked out from the objects that they touch. {@link Gain#between} takes the whole
 * repaired policy, which costs as much to build as loading it.
 */
final class Prospect {
    private final Policy policy;
    private final Map<List<Object>, PermissionSet> held = new HashMap<>();
    /** Every holder of a role proposes the same repair of it. */
    private final Map<List<Change>, List<Gain>> known = new HashMap<>();

    private @Nullable List<Role> aggregators;

    Prospect(Policy policy) {
        this.policy = policy;
    }

    List<Gain> of(List<Change> changes) {
        return known.computeIfAbsent(changes.size() == 1 ? List.of(narrowed(changes.get(0))) : changes, this::gainsBy);
    }

    private List<Gain> gainsBy(List<Change> changes) {
        Snapshot before = touchedBy(changes);
        Snapshot after = Changes.apply(before, changes);
        Map<ObjectId, List<Rule>> rules = new HashMap<>();
        SortedMap<Subject, SortedMap<Scope, List<Rule>>> given = new TreeMap<>();
        for (Role role : after.roles()) {
            List<Rule> own =
                    role.isAggregated() && !policy.rulesInForce(role.id()).isEmpty()
                            ? policy.rulesOf(role.id())
                            : role.rules();
            rules.put(role.id(), own);
            for (Role carrier : carriersOf(role)) {
                for (Binding binding : policy.bindingsTo(carrier.id())) {
                    give(binding, binding.subjects(), role.metadata(), own, given);
                }
            }
        }
        for (Binding binding : after.bindings()) {
            List<Subject> subjects = new ArrayList<>(binding.subjects());
            before.bindings().stream()
                    .filter(old ->
                            old.id().equals(binding.id()) && old.roleRef().equals(binding.roleRef()))
                    .forEach(old -> subjects.removeAll(new HashSet<>(old.subjects())));
            Metadata role = policy.role(binding.roleId()).map(Role::metadata).orElse(binding.metadata());
            give(
                    binding,
                    subjects,
                    role,
                    rules.getOrDefault(binding.roleId(), policy.rulesOf(binding.roleId())),
                    given);
        }
        List<Gain> gains = new ArrayList<>();
        given.forEach((subject, scopes) -> scopes.forEach((scope, granted) -> {
            PermissionSet gained = PermissionSet.ofRules(granted)
                    .minus(held.computeIfAbsent(
                            List.of(subject, scope), absent -> policy.permissions(Identity.alone(subject), scope)));
            if (!scope.isCluster()) {
                gained = gained.minus(PermissionSet.ofRules(scopes.getOrDefault(Scope.CLUSTER, List.of())));
            }
            if (!gained.isEmpty()) {
                gains.add(new Gain(subject, scope, gained.minimal()));
            }
        }));
        return gains;
    }

    /** The change to an object that has only the part concerned: its other rules or subjects open nothing new. */
    private static Change narrowed(Change change) {
        if (change instanceof Change.ReplaceRule edit) {
            return new Change.ReplaceRule(edit.role().withRules(List.of(edit.rule())), 0, edit.replacement());
        }
        if (change instanceof Change.ReplaceSubject replaced) {
            return naming(replaced.binding(), replaced.subject());
        }
        return change instanceof Change.AddSubject added ? naming(added.binding(), added.subject()) : change;
    }

    private static Change naming(Binding binding, Subject subject) {
        return new Change.AddSubject(new Binding(binding.metadata(), binding.roleRef(), List.of()), subject);
    }

    private void give(
            Binding binding,
            List<Subject> subjects,
            Metadata role,
            List<Rule> rules,
            SortedMap<Subject, SortedMap<Scope, List<Rule>>> given) {
        for (Subject subject : subjects) {
            if (policy.hooks().serves(binding.metadata(), subject)
                    && policy.hooks().serves(role, subject)) {
                given.computeIfAbsent(subject, absent -> new TreeMap<>())
                        .computeIfAbsent(binding.scope(), absent -> new ArrayList<>())
                        .addAll(rules);
            }
        }
    }

    /** The changed role, and every role that its rules will reach with the labels that it now has. */
    private List<Role> carriersOf(Role changed) {
        boolean relabelled = changed.scope().isCluster()
                && !changed.metadata()
                        .labels()
                        .equals(policy.role(changed.id())
                                .map(old -> old.metadata().labels())
                                .orElse(Map.of()));
        if (!relabelled) {
            return policy.carriersOf(changed);
        }
        if (aggregators == null) {
            aggregators = policy.snapshot().roles().stream()
                    .filter(Role::isAggregated)
                    .toList();
        }
        List<Role> carriers = new ArrayList<>(List.of(changed));
        aggregators.stream()
                .filter(role -> role.selects(changed))
                .forEach(role -> carriers.addAll(policy.carriersOf(role)));
        return carriers;
    }

    private Snapshot touchedBy(List<Change> changes) {
        List<Role> roles = new ArrayList<>();
        List<Binding> bindings = new ArrayList<>();
        for (Change change : changes) {
            (change instanceof Change.ReplaceRule edit ? Optional.of(edit.role()) : policy.role(change.target()))
                    .ifPresent(roles::add);
            editedBinding(change).ifPresent(bindings::add);
        }
        return Snapshot.of(roles, bindings);
    }

    static Optional<Binding> editedBinding(Change change) {
        if (change instanceof Change.AddSubject added) {
            return Optional.of(added.binding());
        }
        if (change instanceof Change.ReplaceSubject replaced) {
            return Optional.of(replaced.binding());
        }
        return change instanceof Change.SetRoleRef pointed ? Optional.of(pointed.binding()) : Optional.empty();
    }
}
