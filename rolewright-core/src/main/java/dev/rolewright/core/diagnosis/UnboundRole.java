package dev.rolewright.core.diagnosis;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Verbs;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A role would allow the request, but nothing binds it. */
final class UnboundRole {
    private static final Set<String> AUDIENCES = Set.of("editor", "viewer", "admin", "edit", "view");

    private UnboundRole() {}

    /** A role that its name or namespace ties to the identity. */
    static Optional<Diagnosis> ofThisIdentity(Refusal refusal) {
        return best(refusal, role -> isTied(refusal, role) && !isOfferedToUsers(role))
                .map(role -> diagnosis(
                        refusal,
                        role,
                        !refusal.isStranger()
                                && !(refusal.isBound()
                                        && Names.words(role.name()).contains("admin"))));
    }

    /** Any other is bound only where little else comes with it, or the identity has nothing at all. */
    static Optional<Diagnosis> ofNobody(Refusal refusal) {
        boolean isOperator = refusal.subject().isServiceAccount() && refusal.isBound();
        return best(refusal, role -> namesResource(role, refusal.request()) && !(isOperator && isOfferedToUsers(role)))
                .map(role -> {
                    boolean shown = !refusal.subject().isServiceAccount()
                            || refusal.around().exists(refusal.subject());
                    boolean fits = (shown && !refusal.isBound()) || isAboutOneThing(role, refusal.request());
                    return diagnosis(refusal, role, fits && !isNamedAfterAnother(refusal, role));
                });
    }

    /** A role that bears the name of another account is that account's, whose binding is missing too. */
    private static boolean isNamedAfterAnother(Refusal refusal, Role role) {
        String namespace = role.scope().isCluster()
                ? refusal.subject().namespace()
                : role.scope().field();
        return refusal.around().accountsIn(namespace).stream()
                .anyMatch(account -> !account.equals(refusal.subject())
                        && Names.kinship(role.name(), account.name()) > refusal.kinship(role.name())
                        && Names.areVariants(role.name(), account.name()));
    }

    /** Operators ship unbound editor and viewer roles on their own resources, for administrators to hand out. */
    static boolean isOfferedToUsers(Role role) {
        boolean custom = role.rules().stream()
                .allMatch(rule -> !rule.apiGroups().isEmpty()
                        && rule.apiGroups().stream().allMatch(group -> group.contains(".")));
        return custom && Names.words(role.name()).stream().anyMatch(AUDIENCES::contains);
    }

    private static Optional<Role> best(Refusal refusal, Predicate<Role> fits) {
        return refusal.around().rolesAllowing(refusal.request()).stream()
                .filter(role -> refusal.around().isIdle(role) && fits.test(role))
                .min(Comparator.comparingInt((Role role) -> -refusal.kinship(role.name()))
                        .thenComparingInt(
                                role -> PermissionSet.ofRules(role.rules()).size()));
    }

    private static boolean isTied(Refusal refusal, Role role) {
        if (!namesResource(role, refusal.request())) {
            return Names.areVariants(role.name(), refusal.subject().name()) && !refusal.isBound();
        }
        boolean atHome = refusal.subject().isServiceAccount()
                && role.scope().field().equals(refusal.subject().namespace());
        return refusal.kinship(role.name()) > 0
                || (atHome && Names.words(role.name()).contains("election"));
    }

    private static boolean namesResource(Role role, Request request) {
        return role.rules().stream()
                .anyMatch(rule -> rule.allows(request)
                        && !rule.resources().contains(Rule.ALL)
                        && !rule.nonResourceUrls().contains(Rule.ALL));
    }

    private static boolean isAboutOneThing(Role role, Request request) {
        boolean reads = Verbs.READS.contains(request.verb());
        return PermissionSet.ofRules(role.rules()).toList().stream()
                .allMatch(permission -> !permission.hasWildcard()
                        && (!reads || Verbs.READS.contains(permission.verb()))
                        && (permission.isUrl()
                                ? request.isUrl()
                                : permission.request(Scope.CLUSTER).resource().equals(request.resource())));
    }

    private static Diagnosis diagnosis(Refusal refusal, Role role, boolean plainlyMeant) {
        Rule rule = refusal.around().policy.rulesOf(role.id()).stream()
                .filter(each -> each.allows(refusal.request()))
                .findFirst()
                .orElseThrow();
        Diagnosis diagnosis = Diagnosis.of(
                Cause.MISSING_BINDING, role + " would allow it, but nothing binds that role.", rule.origin());
        if (!plainlyMeant) {
            return diagnosis.withHelp(
                    "Bind it if all of it was meant for " + refusal.subject() + ". Otherwise grant just the request.");
        }
        List<Change> changes = List.of(binding(refusal, role));
        boolean writtenForIt = refusal.around().exists(refusal.subject())
                && Names.areVariants(role.name(), refusal.subject().name())
                && namesResource(role, refusal.request())
                && !Names.words(role.name()).contains("admin");
        return diagnosis
                .withHelp("Bind it to " + refusal.subject() + ".")
                .withRemedy(writtenForIt ? Remedy.spelledOut(changes) : Remedy.surmised(changes));
    }

    private static Change binding(Refusal refusal, Role role) {
        for (Binding empty : refusal.around().policy.bindingsTo(role.id())) {
            if (empty.scope().includes(refusal.request().scope())) {
                return new Change.AddSubject(empty, refusal.subject());
            }
        }
        boolean worksOnlyClusterWide = role.scope().isCluster()
                && PermissionSet.ofRules(role.rules()).toList().stream().anyMatch(refusal.around()::isClusterScoped);
        return refusal.bind(
                role, worksOnlyClusterWide ? Scope.CLUSTER : refusal.request().scope());
    }
}
