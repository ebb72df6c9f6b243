package dev.rolewright.core.diagnosis;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.engine.SourcedRule;
import dev.rolewright.core.model.ApiCatalog;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.ServiceAccount;
import dev.rolewright.core.model.Snapshot;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.model.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Who and what exists in a policy, indexed once for all diagnoses. */
final class Surroundings {
    /** One subject of a binding; a User with an account's full name is that account. */
    record Named(Binding binding, int index, Subject subject, boolean exists) {}

    final Policy policy;
    final ApiCatalog catalog;

    /** The policy as its authors wrote it, where {@link #policy} is partly repaired. */
    final Policy written;
    /** The user's own roles that nothing binds or aggregates. */
    final List<Role> idleRoles = new ArrayList<>();

    final List<Role> clusterRoles = new ArrayList<>();
    final List<Role> aggregators = new ArrayList<>();

    /** By identity and scope: comparing names is slow, and the outcome is the same for every request. */
    final Map<List<Object>, List<WrongSubject.Miss>> nearSubjects = new HashMap<>();

    private final Map<Scope, List<Named>> unused = new HashMap<>();
    private final Map<Subject, ServiceAccount> accounts = new LinkedHashMap<>();
    private final Map<Subject, List<Workload>> workloads = new HashMap<>();
    private final Map<Scope, List<Workload>> workloadsByScope = new HashMap<>();
    private final Map<Scope, List<Binding>> bindings = new HashMap<>();
    private final Map<String, List<Role>> rolesByName = new HashMap<>();
    private final Map<String, List<Role>> collectedAggregators = new HashMap<>();

    Surroundings(Policy policy, Policy written) {
        this.written = written;
        this.policy = policy;
        Snapshot snapshot = policy.snapshot();
        catalog = snapshot.catalog();
        snapshot.accounts().forEach(account -> accounts.put(account.subject(), account));
        for (Workload workload : snapshot.workloads()) {
            workloads
                    .computeIfAbsent(workload.accountSubject(), absent -> new ArrayList<>())
                    .add(workload);
            workloadsByScope
                    .computeIfAbsent(workload.metadata().scope(), absent -> new ArrayList<>())
                    .add(workload);
        }
        for (Binding binding : snapshot.bindings()) {
            if (!binding.metadata().isBuiltIn()) {
                bindings.computeIfAbsent(binding.scope(), absent -> new ArrayList<>())
                        .add(binding);
            }
        }
        for (Role role : snapshot.roles()) {
            rolesByName
                    .computeIfAbsent(role.name(), absent -> new ArrayList<>())
                    .add(role);
            if (role.scope().isCluster()) {
                clusterRoles.add(role);
            }
            if (role.isAggregated()) {
                aggregators.add(role);
                policy.collectorsOf(role.id())
                        .forEach(collector -> collectedAggregators
                                .computeIfAbsent(collector.name(), absent -> new ArrayList<>())
                                .add(role));
            }
        }
        for (Role role : snapshot.roles()) {
            if (!role.metadata().isBuiltIn()
                    && !isBound(role)
                    && policy.collectorsOf(role.id()).isEmpty()) {
                idleRoles.add(role);
            }
        }
    }

    List<Binding> bindingsIn(Scope scope) {
        return bindings.getOrDefault(scope, List.of());
    }

    /** The subjects of the user's bindings in a scope that could be mistakes: those that no workload runs as. */
    List<Named> unusedSubjectsIn(Scope scope) {
        return unused.computeIfAbsent(scope, absent -> {
            List<Named> found = new ArrayList<>();
            for (Binding binding : bindingsIn(scope)) {
                for (int i = 0; i < binding.subjects().size(); i++) {
                    Subject subject = binding.subjects().get(i).canonical();
                    if (!workloads.containsKey(subject)) {
                        found.add(new Named(binding, i, subject, exists(subject)));
                    }
                }
            }
            return found;
        });
    }

    /** The user's own bindings that apply at a scope. */
    List<Binding> bindingsAt(Scope scope) {
        List<Binding> applying = new ArrayList<>(bindings.getOrDefault(scope, List.of()));
        if (!scope.isCluster()) {
            applying.addAll(bindings.getOrDefault(Scope.CLUSTER, List.of()));
        }
        return applying;
    }

    /** The aggregated roles that another selects, as admin does edit. */
    List<Role> aggregatorsIn(Role collector) {
        return collectedAggregators.getOrDefault(collector.name(), List.of());
    }

    List<Role> rolesNamed(String name) {
        return rolesByName.getOrDefault(name, List.of());
    }

    List<Workload> workloadsOf(Subject account) {
        return workloads.getOrDefault(account, List.of());
    }

    List<Workload> workloadsIn(Scope scope) {
        return workloadsByScope.getOrDefault(scope, List.of());
    }

    List<Subject> accountsIn(String namespace) {
        return accounts.keySet().stream()
                .filter(account -> account.namespace().equals(namespace))
                .toList();
    }

    /** Whether the input defines the account or runs something as it. */
    boolean exists(Subject account) {
        return workloads.containsKey(account)
                || (accounts.containsKey(account) && !account.name().equals("default"));
    }

    /** Whether its pods are given their account's token, without which they make no request as that account. */
    boolean hasToken(Workload workload) {
        ServiceAccount account = accounts.get(workload.accountSubject());
        return Objects.requireNonNullElse(workload.automountToken(), account == null || account.automountToken());
    }

    boolean allows(Role role, Request request) {
        for (SourcedRule rule : policy.rulesInForce(role.id())) {
            if (rule.rule().allows(request)) {
                return true;
            }
        }
        return false;
    }

    boolean isBound(Role role) {
        return policy.bindingsTo(role.id()).stream()
                .anyMatch(binding -> !binding.subjects().isEmpty());
    }

    /** Whether the catalogue knows that real requests for this never carry a namespace. */
    boolean isClusterScoped(Permission permission) {
        boolean askedInNamespace =
                permission.verb().equals("bind") || permission.verb().equals("use");
        return permission.isUrl() || (!askedInNamespace && catalog.hasNoNamespace(permission));
    }
}
