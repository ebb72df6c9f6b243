package dev.rolewright.core.diagnosis;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.RoleRef;
import dev.rolewright.core.model.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** One of the identity's bindings names a role that does not exist. */
final class MissingRole {
    /** The likeness from which a role is plainly the one that was meant. */
    private static final int VARIANT = 20;

    /** Roles so named let pods run, and allow no request. Bindings to them are often left behind. */
    private static final List<String> POD_POLICIES = List.of("psp", "podsecuritypolicy", "scc");

    private MissingRole() {}

    /** Where the role that was meant can be found. */
    static Optional<Diagnosis> withCandidate(Refusal refusal) {
        for (Binding binding : dangling(refusal)) {
            Optional<Role> meant = candidate(refusal, binding);
            if (meant.isPresent()) {
                return Optional.of(repaired(refusal, binding, meant.get()));
            }
        }
        return Optional.empty();
    }

    /** The role may be installed apart, so none is made under its name: that could overwrite it. */
    static Optional<Diagnosis> withoutCandidate(Refusal refusal) {
        return dangling(refusal).stream()
                .filter(binding ->
                        Collections.disjoint(Names.words(binding.roleRef().name()), POD_POLICIES))
                .findFirst()
                .map(binding -> diagnosis(binding)
                        .withHelp(
                                "If that role is installed apart, add its file with -f. Otherwise grant the request."));
    }

    private static List<Binding> dangling(Refusal refusal) {
        return refusal.bindings().stream()
                .filter(binding -> binding.scope().includes(refusal.request().scope())
                        && refusal.around().policy.role(binding.roleId()).isEmpty())
                .toList();
    }

    private static Optional<Role> candidate(Refusal refusal, Binding binding) {
        Surroundings around = refusal.around();
        String wanted = binding.roleRef().name();
        Stream<Role> namesakes = around.rolesNamed(wanted).stream();
        List<Role> allowing = around.rolesAllowing(refusal.request());
        Stream<Role> slips =
                allowing.stream().filter(role -> isWithinReach(role, binding) && Spelling.isSlip(wanted, role.name()));
        Stream<Role> idle = allowing.stream()
                .filter(role -> around.isIdle(role) && isWithinReach(role, binding) && likeness(role, binding) > 0);
        return Stream.of(namesakes, slips, idle)
                .flatMap(Function.identity())
                .filter(role -> around.allows(role, refusal.request()))
                .max(Comparator.comparingInt(role -> likeness(role, binding) + (isWithinReach(role, binding) ? 1 : 0)));
    }

    private static int likeness(Role role, Binding binding) {
        String wanted = binding.roleRef().name();
        if (role.name().equals(wanted) || Spelling.isSlip(wanted, role.name())) {
            return role.name().equals(wanted) ? 200 : 100;
        }
        int likeness = (role.name().equals(binding.name()) ? 50 : 0)
                + (Names.areVariants(wanted, role.name()) ? VARIANT : 0)
                + 2 * Names.kinship(wanted, role.name());
        boolean stronger = Names.words(role.name()).contains("admin")
                && !Names.words(wanted + "-" + binding.name()).contains("admin");
        return stronger || (UnboundRole.isOfferedToUsers(role) && likeness < VARIANT) ? 0 : likeness;
    }

    private static boolean isWithinReach(Role role, Binding binding) {
        return role.scope().includes(binding.scope());
    }

    private static Diagnosis repaired(Refusal refusal, Binding binding, Role role) {
        Diagnosis diagnosis = diagnosis(binding).withRelated(role + " would allow it", role.origin());
        if (isWithinReach(role, binding)) {
            List<Change> repair = List.of(new Change.SetRoleRef(binding, RoleRef.to(role)));
            return diagnosis
                    .withHelp("Refer to " + RoleRef.to(role)
                            + ". A roleRef cannot be changed in place, so the binding must be recreated.")
                    .withRemedy(
                            likeness(role, binding) >= VARIANT ? Remedy.spelledOut(repair) : Remedy.surmised(repair));
        }
        if (binding.scope().isCluster()) {
            // Making the whole Role cluster-wide would be a guess; in its own namespace it can be bound as it is.
            List<Change> bound = role.scope().equals(refusal.request().scope())
                    ? List.of(refusal.bind(role, role.scope()))
                    : List.of();
            return diagnosis
                    .withHelp("A ClusterRoleBinding cannot refer to a Role.")
                    .withRemedy(Remedy.spelledOut(bound));
        }
        List<Change> changes = new ArrayList<>(
                List.of(new Change.AddRole(Role.of(binding.scope(), role.name(), role.rules()), binding.origin())));
        if (binding.roleRef().isClusterRole()) {
            changes.add(new Change.SetRoleRef(binding, RoleRef.to(role)));
        }
        return diagnosis
                .withHelp("A RoleBinding finds a Role only in its own namespace.")
                .withRemedy(Remedy.spelledOut(changes));
    }

    private static Diagnosis diagnosis(Binding binding) {
        return Diagnosis.of(
                Cause.MISSING_ROLE,
                binding + " refers to " + binding.roleId() + ", which does not exist, so it grants nothing.",
                binding.roleRef().origin());
    }
}
