package dev.rolewright.core.diagnosis;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.Grant;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Snapshot;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.model.Workload;
import dev.rolewright.core.source.Origin;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * One refused request, with what its identity does hold.
 *
 * @param held of its holdings, the grants at any scope that may be about the request's resource
 * @param heldHere those of them that apply at the request's scope
 */
record Refusal(
        Surroundings around,
        Identity identity,
        Subject subject,
        Request request,
        HeldGrants holdings,
        List<Grant> held,
        List<Grant> heldHere) {
    static Refusal of(Surroundings around, Identity identity, Request request) {
        HeldGrants holdings = around.holdingsOf(identity);
        List<Grant> held = holdings.about(request);
        return new Refusal(
                around,
                identity,
                identity.subject(),
                request,
                holdings,
                held,
                held.stream()
                        .filter(grant -> grant.scope().includes(request.scope()))
                        .toList());
    }

    List<Binding> bindings() {
        return holdings.bindings;
    }

    /** The first grant at the request's scope whose rule fits, preferring one that the user wrote. */
    Optional<Grant> nearest(Predicate<Rule> fits) {
        return heldHere.stream()
                .filter(grant -> fits.test(grant.rule()))
                .min(Comparator.comparing(grant -> grant.source().metadata().isBuiltIn()));
    }

    /** How many telling words a name shares with the identity's, or with that of a workload that runs as it. */
    int kinship(String name) {
        int most = Names.kinship(name, subject.name());
        for (Workload workload : around.workloadsOf(subject)) {
            most = Math.max(most, Names.kinship(name, workload.metadata().name()));
        }
        return most;
    }

    /** Whether any binding names the identity itself, and not just a group of it. */
    boolean isBound() {
        return around.written.bindings(identity).stream()
                .anyMatch(binding -> around.usersOf(binding).contains(identity.user()));
    }

    /** Whether it is an account that only the log knows, though the input does show accounts or workloads. */
    boolean isStranger() {
        Snapshot input = around.policy.snapshot();
        return subject.isServiceAccount()
                && !around.exists(subject)
                && !isBound()
                && (!input.workloads().isEmpty()
                        || input.accounts().stream()
                                .anyMatch(account -> !account.metadata().isBuiltIn()));
    }

    /** The resource or URL, as kubectl spells it. */
    String target() {
        return request.permission().target();
    }

    /** A new binding of a role to the identity, under a name that is free. */
    Change bind(Role role, Scope scope) {
        String stem = role.name().replaceFirst("-(cluster-?)?role$", "");
        Binding binding = Binding.of(scope, stem, role, List.of(subject));

        for (int attempt = 2; around.hasBinding(binding.id()); attempt++) {
            binding = Binding.of(scope, stem + "-" + attempt, role, List.of(subject));
        }
        return new Change.AddBinding(binding, role.metadata().isEditable() ? role.origin() : Origin.none());
    }

    static Change replace(Grant grant, List<Rule> replacement) {
        return new Change.ReplaceRule(grant.source(), grant.source().rules().indexOf(grant.rule()), replacement);
    }
}
