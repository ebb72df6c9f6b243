package dev.rolewright.core.diff;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The access of one policy, less that of another. */
final class Subtraction {
    private final RuleList.Pool minuend;
    private final RuleList.Pool subtrahend;
    private final Map<Subject, List<Binding>> heldBindings;
    private final Remainders remainders;
    private final Map<Subject, OwnRights> ofGroups = new HashMap<>();

    private Subtraction(Policy minuend, Policy subtrahend, Set<Subject> asked) {
        Map<List<Rule>, RuleList> lists = new HashMap<>();
        this.minuend = new RuleList.Pool(minuend, lists);
        this.subtrahend = new RuleList.Pool(subtrahend, lists);
        heldBindings =
                bySubject(subtrahend.snapshot().bindings(), subject -> subject.isGroup() || asked.contains(subject));
        remainders = new Remainders(subtrahend.snapshot().catalog());
    }

    /** Each subject's is sorted by scope, and not empty. */
    static Map<Subject, List<Access>> of(Policy minuend, Policy subtrahend) {
        // Members of system:masters are allowed everything before any binding is looked at.
        Subject masters = Subject.group(Identity.MASTERS);
        Map<Subject, List<Binding>> changed =
                bySubject(ChangedBindings.between(subtrahend, minuend), subject -> !subject.equals(masters));
        Subtraction subtraction = new Subtraction(minuend, subtrahend, changed.keySet());
        Map<Subject, List<Access>> bySubject = new LinkedHashMap<>();
        changed.forEach((subject, bindings) -> {
            List<Access> excess = subtraction.excess(subject, bindings);
            if (!excess.isEmpty()) {
                excess.sort(Comparator.comparing(Access::scope));
                bySubject.put(subject, excess);
            }
        });
        return bySubject;
    }

    private static Map<Subject, List<Binding>> bySubject(List<Binding> bindings, Predicate<Subject> wanted) {
        Map<Subject, List<Binding>> bySubject = new LinkedHashMap<>();
        for (Binding binding : bindings) {
            for (Subject named : binding.subjects()) {
                Subject subject = named.canonical();
                if (wanted.test(subject)) {
                    bySubject
                            .computeIfAbsent(subject, absent -> new ArrayList<>(2))
                            .add(binding);
                }
            }
        }
        return bySubject;
    }

    /** What those bindings give the subject beyond all that it has in the other policy, its groups' rights included. */
    private List<Access> excess(Subject subject, List<Binding> bindings) {
        List<Access> excess = new ArrayList<>(bindings.size());
        List<OwnRights> held = rightsOf(subject);
        Set<Map.Entry<Scope, ObjectId>> done = new HashSet<>();
        for (Binding binding : bindings) {
            ObjectId role = binding.roleId();
            if (done.add(Map.entry(binding.scope(), role))) {
                Remainders.Left left = minus(minuend.of(role), binding.scope(), held);
                if (!left.parts().isEmpty()) {
                    Policy policy = minuend.policy;
                    excess.add(new Access(
                            subject,
                            binding,
                            policy.role(role).orElseThrow(),
                            policy.rulesInForce(role),
                            left.parts(),
                            left.isWhole()));
                }
            }
        }
        return excess;
    }

    private List<OwnRights> rightsOf(Subject subject) {
        List<OwnRights> rights = new ArrayList<>(4);
        if (!subject.isGroup()) {
            rights.add(ownRights(subject));
        }
        for (String name : Identity.standingFor(subject).groups()) {
            rights.add(ofGroups.computeIfAbsent(Subject.group(name), this::ownRights));
        }
        return rights;
    }

    private OwnRights ownRights(Subject subject) {
        return new OwnRights(subtrahend, subject, heldBindings.getOrDefault(subject, List.of()));
    }

    private Remainders.Left minus(RuleList role, Scope scope, List<OwnRights> held) {
        List<RuleList> overlapping = new ArrayList<>();
        for (OwnRights rights : held) {
            if (rights.has(role, scope)) {
                return Remainders.Left.NOTHING;
            }
            rights.addOverlapping(role, scope, overlapping);
        }
        Remainders.Left left = remainders.of(role, scope.isCluster(), overlapping);
        return scope.isCluster() ? exceptInNamespaces(left, held) : left;
    }

    private Remainders.Left exceptInNamespaces(Remainders.Left left, List<OwnRights> held) {
        List<Access.Part> parts = new ArrayList<>(left.parts().size());
        boolean whole = left.isWhole();
        for (Access.Part part : left.parts()) {
            List<Access.Kept> except = new ArrayList<>(part.except());
            for (OwnRights rights : held) {
                except.addAll(rights.inNamespaces(part.rule(), remainders::keptByRoleBindings));
            }
            whole &= except.isEmpty();
            parts.add(
                    except.size() == part.except().size() ? part : new Access.Part(part.index(), part.rule(), except));
        }
        return new Remainders.Left(parts, whole);
    }
}
