package dev.rolewright.core.repair;

import dev.rolewright.core.diff.ChangedBindings;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** What one subject holds at one scope after a change and did not before. */
public record Gain(Subject subject, Scope scope, PermissionSet permissions) {
    /** Every gain, in the order of subjects and scopes. Only bindings that changed, or whose roles did, are compared. */
    public static List<Gain> between(Policy before, Policy after) {
        SortedMap<Subject, SortedSet<Scope>> touched = new TreeMap<>();
        for (Binding binding : ChangedBindings.between(before, after)) {
            for (Subject subject : binding.subjects()) {
                touched.computeIfAbsent(subject, absent -> new TreeSet<>()).add(binding.scope());
            }
        }
        List<Gain> gains = new ArrayList<>();
        touched.forEach((subject, scopes) -> {
            Identity alone = Identity.alone(subject);
            PermissionSet clusterWide = after.permissions(alone, Scope.CLUSTER);
            for (Scope scope : scopes) {
                PermissionSet gained = after.permissions(alone, scope).minus(before.permissions(alone, scope));
                gained = scope.isCluster() ? gained : gained.minus(clusterWide);
                if (!gained.isEmpty()) {
                    gains.add(new Gain(subject, scope, gained.minimal()));
                }
            }
        });
        return gains;
    }
}
