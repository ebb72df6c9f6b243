package dev.rolewright.core.risk;

import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who exists in a cluster, and so whom a target that stands for a set of identities holds. */
final class Population {
    /** Every subject that a binding names, with those bindings, in the order of the input. */
    final Map<Target, List<Rights.Tie>> ties = new LinkedHashMap<>();

    private final Terrain terrain;
    private final Map<Target, ServiceAccount> accountObjects = new LinkedHashMap<>();
    private final Map<Target, List<Target>> sets = new HashMap<>();
    private final Map<Scope, List<Workload>> podsWithTokens = new LinkedHashMap<>();
    private final Map<Target, List<Workload>> workloadsWithTokens = new HashMap<>();
    private final List<Target> runningAccounts = new ArrayList<>();
    private final Map<Target, Map<Scope, Rights>> groupRights = new HashMap<>();
    private final Map<String, List<Target>> groupsByNamespace = new HashMap<>();
    private boolean rolesListed;

    Population(Catalogue catalogue) {
        terrain = catalogue.terrain;
        Snapshot snapshot = terrain.policy.snapshot();
        for (Binding binding : snapshot.bindings()) {
            for (Subject subject : binding.subjects()) {
                ties.computeIfAbsent(Target.of(subject), absent -> new ArrayList<>(2))
                        .add(catalogue.tie(subject, binding));
            }
        }
        for (Map.Entry<Target, List<Rights.Tie>> named : ties.entrySet()) {
            enrol(named.getKey(), named.getValue().get(0).subject().canonical());
        }
        for (ServiceAccount account : snapshot.accounts()) {
            accountObjects.put(Target.of(account.subject()), account);
        }
        for (Workload workload : snapshot.workloads()) {
            Target account = accountOf(workload);
            runningAccounts.add(account);
            if (workload.mountsToken(accountObjects.get(account))) {
                workloadsWithTokens
                        .computeIfAbsent(account, absent -> new ArrayList<>(1))
                        .add(workload);
                podsWithTokens
                        .computeIfAbsent(workload.metadata().scope(), absent -> new ArrayList<>())
                        .add(workload);
            }
        }
        for (Terrain.TokenSecret token : terrain.tokenSecrets) {
            enrol(
                    Target.Kind.TOKEN_ACCOUNTS,
                    token.secret().scope(),
                    token.secret().name(),
                    Target.of(token.account()));
        }
    }

    /** An account that no binding names holds only what its groups do, so the groups stand in for it. */
    private void enrol(Target named, Subject subject) {
        if (subject.isServiceAccount()) {
            enrol(Target.Kind.ACCOUNTS, Scope.of(subject.namespace()), subject.name(), named);
        } else if (!subject.isGroup()) {
            add(Target.of(Target.Kind.ANY_USER, Scope.CLUSTER), named);
        } else if (!subject.name().equals(Identity.MASTERS)) {
            add(Target.of(Target.Kind.ANY_GROUP, Scope.CLUSTER), named);
            if (subject.name().startsWith(Identity.SERVICE_ACCOUNTS + ":")) {
                add(Target.of(Target.Kind.ACCOUNTS, Scope.CLUSTER), named);
            }
        }
    }

    private void enrol(Target.Kind kind, Scope scope, String name, Target member) {
        add(Target.of(kind, scope), member);
        add(new Target(kind, scope, name), member);
        add(Target.of(kind, Scope.CLUSTER), member);
        add(new Target(kind, Scope.CLUSTER, name), member);
    }

    private void add(Target set, Target member) {
        sets.computeIfAbsent(set, absent -> new ArrayList<>(2)).add(member);
    }

    /** Those that a binding names, and the accounts that are declared or that run a workload. */
    List<Target> subjects() {
        List<Target> subjects = new ArrayList<>(ties.keySet());
        subjects.addAll(accountObjects.keySet());
        subjects.addAll(runningAccounts);
        return subjects;
    }

    /** A group's bindings that may make a risk with those of a member, who is bound at those scopes and has those rights cluster-wide. */
    List<Rights.Tie> tiesThatCombine(Target group, Set<Scope> scopes, long clusterWide) {
        Map<Scope, Rights> byScope = groupRights.computeIfAbsent(group, this::byScope);
        if (byScope.isEmpty()) {
            return List.of();
        }
        List<Rights.Tie> found = new ArrayList<>();
        for (Scope scope : clusterWide == 0 ? scopes : byScope.keySet()) {
            Rights rights = byScope.get(scope);
            if (rights != null && (scopes.contains(scope) || rights.mayBeCompletedBy(clusterWide))) {
                found.addAll(rights.ties);
            }
        }
        return found;
    }

    private Map<Scope, Rights> byScope(Target subject) {
        Map<Scope, List<Rights.Tie>> byScope = new HashMap<>();
        for (Rights.Tie tie : ties.getOrDefault(subject, List.of())) {
            if (tie.rights() != 0) {
                byScope.computeIfAbsent(tie.binding().scope(), absent -> new ArrayList<>())
                        .add(tie);
            }
        }
        Map<Scope, Rights> rights = new HashMap<>();
        for (Map.Entry<Scope, List<Rights.Tie>> each : byScope.entrySet()) {
            rights.put(each.getKey(), new Rights(each.getKey(), each.getValue()));
        }
        return rights;
    }

    @Nullable
    ServiceAccount account(Target target) {
        return accountObjects.get(target);
    }

    List<Workload> withTokenOf(Target account) {
        return workloadsWithTokens.getOrDefault(account, List.of());
    }

    private static Target accountOf(Workload workload) {
        return Target.of(workload.accountSubject());
    }

    /** Those that a set holds, or that a standing makes one. */
    List<Target> membersOf(Target target) {
        Scope scope = target.scope();
        return switch (target.kind()) {

            // Every right in a namespace includes relabelling it, so Pod Security is no bar.
            case ADMIN -> scope.isCluster() ? List.of() : List.of(Target.of(Target.Kind.ACCOUNTS, scope), Target.NODE);
            case ACCOUNTS -> accounts(target);
            case POD_ACCOUNTS -> podAccounts(target);
            case ROLE -> roles(target);
            case ANY_USER, ANY_GROUP, TOKEN_ACCOUNTS -> sets.getOrDefault(target, List.of());
            case USER, GROUP, NODE, RISK, CLUSTER_ROLE -> List.of();
        };
    }

    /** The groups that authentication puts a subject in, as far as any binding names them. */
    List<Target> groupsOf(Subject subject) {
        // All accounts of one namespace are in the same groups.

        return subject.isServiceAccount()
                ? groupsByNamespace.computeIfAbsent(subject.namespace(), absent -> findGroups(subject))
                : findGroups(subject);
    }

    private List<Target> findGroups(Subject member) {
        List<Target> groups = new ArrayList<>(2);
        for (String name : Identity.standingFor(member).groups()) {
            Target group = new Target(Target.Kind.GROUP, Scope.CLUSTER, name);
            if (!(member.isGroup() && name.equals(member.name())) && ties.containsKey(group)) {
                groups.add(group);
            }
        }
        return groups;
    }

    private List<Target> accounts(Target set) {
        List<Target> members = new ArrayList<>(sets.getOrDefault(set, List.of()));
        if (!set.scope().isCluster()) {
            members.addAll(groupsOf(Subject.serviceAccount(set.scope().field(), "default")));
        }
        return members;
    }

    private List<Target> podAccounts(Target set) {
        List<Target> members = new ArrayList<>();
        if (set.scope().isCluster()) {
            for (Scope scope : podsWithTokens.keySet()) {
                members.add(new Target(set.kind(), scope, set.name()));
            }
        }
        for (Workload workload : podsWithTokens.getOrDefault(set.scope(), List.of())) {
            String name = workload.metadata().name();
            boolean named = workload.kind().equals("Pod")
                    ? set.name().equals(name)
                    : set.name().startsWith(name + "-");
            if ((named || set.name().isEmpty()) && !set.scope().isCluster()) {
                members.add(accountOf(workload));
            }
        }
        return members;
    }

    private List<Target> roles(Target set) {
        if (!set.scope().isCluster() && !set.name().isEmpty()) {
            return List.of();
        }
        if (!rolesListed) {
            rolesListed = true;
            for (Role role : terrain.policy.snapshot().roles()) {
                if (!role.scope().isCluster()) {
                    enrol(
                            Target.Kind.ROLE,
                            role.scope(),
                            role.name(),
                            new Target(Target.Kind.ROLE, role.scope(), role.name()));
                }
            }
        }
        return sets.getOrDefault(set, List.of());
    }
}
