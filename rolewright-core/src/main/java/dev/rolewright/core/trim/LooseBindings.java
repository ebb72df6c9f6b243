package dev.rolewright.core.trim;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.engine.SourcedRule;
import dev.rolewright.core.learn.Learner;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.trim.Trimming.Loose;
import dev.rolewright.core.trim.Trimming.Narrowable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Finds the excess that is in a binding. It is reported and never edited: {@code kubectl apply} deletes no object that
 * has left a file, so the edit would hide a grant that is still in force.
 */
final class LooseBindings {
    private static final Set<String> GENERAL_ROLES = Set.of("cluster-admin", "admin", "edit", "view");

    /** Who works in more is taken to be meant for whichever namespaces there are. */
    private static final int FEW_NAMESPACES = 3;

    final List<Loose> loose = new ArrayList<>();
    final List<Narrowable> narrowable = new ArrayList<>();

    private final Policy trimmed;
    private final Demand demand;
    private final BlindSpots blindSpots;

    LooseBindings(Policy trimmed, Demand demand, BlindSpots blindSpots) {
        this.trimmed = trimmed;
        this.demand = demand;
        this.blindSpots = blindSpots;
    }

    /** For a subject whose needs are known. */
    void judge(Binding binding, Subject subject) {
        List<SourcedRule> rules = trimmed.rulesInForce(binding.roleId());
        if (rules.isEmpty()) {
            return;
        }
        SortedSet<Scope> used = scopesOfUse(new Holder(subject, binding.scope()), rules);
        if (used.isEmpty()
                || (binding.roleRef().isClusterRole()
                        && GENERAL_ROLES.contains(binding.roleRef().name()))) {
            loose.add(new Loose(binding, subject, !used.isEmpty()));
        } else if (binding.scope().isCluster()
                && !used.contains(Scope.CLUSTER)
                && used.size() <= FEW_NAMESPACES
                && !subject.isGroup()) {
            narrowable.add(new Narrowable(
                    binding, subject, used.stream().map(Scope::field).toList()));
        }
    }

    /** Only as many as it takes to tell that the binding's own scope is needed. */
    private SortedSet<Scope> scopesOfUse(Holder holder, List<SourcedRule> rules) {
        SortedSet<Scope> scopes = new TreeSet<>();
        Uses uses = demand.usesOf(holder);
        for (SourcedRule rule : rules) {
            for (Permission granted : rule.rule().permissions()) {
                for (Need need : uses.of(granted)) {
                    scopes.add(Learner.isOnANamespace(need) ? holder.scope() : need.scope());
                }
                if (!blindSpots.within(granted).isEmpty()) {
                    scopes.add(holder.scope());
                }
                if (scopes.contains(holder.scope())) {
                    return scopes;
                }
            }
        }
        return scopes;
    }
}
