package dev.rolewright.core.diff;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Who gains and who loses which rights. It is empty exactly when the two policies decide every request alike, for
 * every identity that has the groups which authentication gives it.
 *
 * <p>What comes or goes through a group is told of the group, and not again of each member.
 *
 * @param changes sorted by subject
 */
public record AccessDiff(List<Change> changes) {
    /** One subject's gains and losses, each sorted by scope; at least one of the two is not empty. */
    public record Change(Subject subject, List<Access> gained, List<Access> lost) {}

    public static AccessDiff between(Policy before, Policy after) {
        ChangedBindings changed = new ChangedBindings(before, after);
        Map<Subject, List<Binding>> had = bySubject(changed.before(), subject -> true);
        Map<Subject, List<Binding>> has = bySubject(changed.after(), subject -> true);
        Set<Subject> subjects = new HashSet<>(had.keySet());
        subjects.addAll(has.keySet());
        // Its members are allowed everything before any binding is looked at.
        subjects.remove(Subject.group(Identity.MASTERS));

        Predicate<Subject> counts = subject -> subject.isGroup() || subjects.contains(subject);
        RuleList.Pool then = new RuleList.Pool(before);
        RuleList.Pool now = new RuleList.Pool(after);
        Subtraction gains =
                new Subtraction(now, then, bySubject(before.snapshot().bindings(), counts));
        Subtraction losses =
                new Subtraction(then, now, bySubject(after.snapshot().bindings(), counts));
        List<Change> changes = new ArrayList<>();
        for (Subject subject : subjects) {
            List<Access> gained = gains.of(subject, has.getOrDefault(subject, List.of()));
            List<Access> lost = losses.of(subject, had.getOrDefault(subject, List.of()));
            if (!gained.isEmpty() || !lost.isEmpty()) {
                gained.sort(Comparator.comparing(Access::scope));
                lost.sort(Comparator.comparing(Access::scope));
                changes.add(new Change(subject, gained, lost));
            }
        }
        changes.sort(Comparator.comparing(Change::subject));
        return new AccessDiff(changes);
    }

    public boolean hasGains() {
        return changes.stream().anyMatch(change -> !change.gained.isEmpty());
    }

    private static Map<Subject, List<Binding>> bySubject(List<Binding> bindings, Predicate<Subject> wanted) {
        Map<Subject, List<Binding>> bySubject = new HashMap<>();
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
}
