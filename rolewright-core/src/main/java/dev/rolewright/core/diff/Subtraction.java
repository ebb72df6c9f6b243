package dev.rolewright.core.diff;

import dev.rolewright.core.engine.Grant;
import dev.rolewright.core.engine.Overlap;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.engine.SourcedRule;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The access of one policy, less that of another. */
final class Subtraction {
    /** A rule, with what of it the other side has: from Kubernetes' grants to everyone, and otherwise. */
    private record Part(Rule rule, List<Rule> stock, List<Rule> own) {
        /** The rules that are left, each with those exceptions that RBAC cannot spell. */
        List<Part> remainder() {
            PermissionSet left = PermissionSet.ofRules(List.of(rule))
                    .minus(PermissionSet.ofRules(stock))
                    .minus(PermissionSet.ofRules(own));
            return left.toRules().stream()
                    .map(each -> new Part(each, Overlap.with(each, stock), Overlap.with(each, own)))
                    .toList();
        }
    }

    private final Policy minuend;
    private final Policy subtrahend;
    private final ChangedBindings changed;
    /** The same roles meet again in namespace after namespace. */
    private final Map<Part, List<Part>> remainders = new HashMap<>();

    private final Map<Identity, LocalRights> localRights = new HashMap<>();

    Subtraction(Policy minuend, Policy subtrahend, ChangedBindings changed) {
        this.changed = changed;
        this.minuend = minuend;
        this.subtrahend = subtrahend;
    }

    /**
     * What those bindings give the subject beyond all that it has in the other policy, its groups' rights included.
     *
     * @param others the changed bindings that name it in the other policy
     */
    List<Access> of(Subject subject, List<Binding> bindings, List<Binding> others) {
        List<Access> excess = new ArrayList<>(0);
        Set<Map.Entry<Scope, ObjectId>> bound = new HashSet<>();
        for (Binding other : others) {
            bound.add(Map.entry(other.scope(), other.roleId()));
        }
        Set<Map.Entry<Scope, ObjectId>> done = new HashSet<>();
        for (Binding binding : bindings) {
            Map.Entry<Scope, ObjectId> role = Map.entry(binding.scope(), binding.roleId());
            if (!(bound.contains(role) && changed.isUnchanged(role.getValue())) && done.add(role)) {
                subtract(subject, binding, excess);
            }
        }
        return excess;
    }

    private void subtract(Subject subject, Binding binding, List<Access> into) {
        Role role = minuend.role(binding.roleId()).orElse(null);
        if (role == null) {
            return;
        }
        Identity identity = Identity.standingFor(subject);
        Scope scope = binding.scope();
        List<Grant> held = subtrahend.grants(identity, scope);
        List<Access> found = new ArrayList<>();
        boolean whole = true;
        for (SourcedRule sourced : minuend.rulesInForce(role.id())) {
            Rule rule = sourced.rule();
            // A request for a URL is in no namespace, so a RoleBinding never allows one.
            if (scope.isCluster() || rule.nonResourceUrls().isEmpty()) {
                Grant grant = new Grant(subject, binding, role, sourced.source(), rule);
                List<Part> left = minus(rule, held);
                whole &= left.size() == 1 && left.get(0).rule.equals(rule);
                for (Part part : left) {
                    List<Access.Kept> kept = kept(part, identity, scope);
                    whole &= kept.isEmpty();
                    found.add(new Access(grant, part.rule, kept, false));
                }
            }
        }
        for (Access access : found) {
            into.add(whole ? new Access(access.grant(), access.rule(), access.except(), true) : access);
        }
    }

    /** Most rules are held as they stand or not at all, and need not be split into single permissions. */
    private List<Part> minus(Rule rule, List<Grant> held) {
        Part overlaps = new Part(rule, new ArrayList<>(0), new ArrayList<>(0));
        for (Grant grant : held) {
            Rule both = Overlap.of(rule, grant.rule());
            if (both != null && grant.rule().equals(rule)) {
                return List.of();
            } else if (both != null) {
                (grant.isStockForAll() ? overlaps.stock : overlaps.own).add(both);
            }
        }
        return overlaps.stock.isEmpty() && overlaps.own.isEmpty()
                ? List.of(overlaps)
                : remainders.computeIfAbsent(overlaps, Part::remainder);
    }

    private List<Access.Kept> kept(Part part, Identity identity, Scope scope) {
        List<Access.Kept> kept = new ArrayList<>(0);
        part.stock.forEach(rule -> kept.add(new Access.Kept(List.of(scope), rule, true)));
        part.own.forEach(rule -> kept.add(new Access.Kept(List.of(scope), rule, false)));
        if (scope.isCluster()) {
            kept.addAll(localRightsOf(identity.user(), List.of()).within(part.rule));
            for (String group : identity.groups()) {
                kept.addAll(localRightsOf("", List.of(group)).within(part.rule));
            }
        }
        return kept;
    }

    private LocalRights localRightsOf(String user, List<String> groups) {
        return localRights.computeIfAbsent(new Identity(user, groups), alone -> new LocalRights(subtrahend, alone));
    }
}
