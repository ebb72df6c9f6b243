package dev.rolewright.core.diff;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.engine.SourcedRule;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.ObjectId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The bindings through which two policies can differ: all but those that give the same rules to the same subjects. */
public final class ChangedBindings {
    private final Policy before;
    private final Policy after;
    private final List<Binding> old = new ArrayList<>();
    private final List<Binding> fresh = new ArrayList<>();
    private final Map<ObjectId, Boolean> unchangedRoles = new HashMap<>();

    public ChangedBindings(Policy before, Policy after) {
        this.before = before;
        this.after = after;
        Map<ObjectId, Binding> unmatched =
                new HashMap<>(before.snapshot().bindings().size() * 2);
        for (Binding binding : before.snapshot().bindings()) {
            unmatched.put(binding.id(), binding);
        }
        for (Binding binding : after.snapshot().bindings()) {
            Binding earlier = unmatched.get(binding.id());
            if (earlier != null
                    && earlier.roleRef().equals(binding.roleRef())
                    && earlier.subjects().equals(binding.subjects())
                    && unchangedRoles.computeIfAbsent(binding.roleId(), this::hasSameRules)) {
                unmatched.remove(binding.id());
            } else {
                fresh.add(binding);
            }
        }
        for (Binding binding : before.snapshot().bindings()) {
            if (unmatched.containsKey(binding.id())) {
                old.add(binding);
            }
        }
    }

    /** Those of the earlier policy, in its order. Every loss comes through one of them. */
    public List<Binding> before() {
        return List.copyOf(old);
    }

    /** Those of the later policy, in its order. Every gain comes through one of them. */
    public List<Binding> after() {
        return List.copyOf(fresh);
    }

    private boolean hasSameRules(ObjectId role) {
        List<SourcedRule> these = before.rulesInForce(role);
        List<SourcedRule> those = after.rulesInForce(role);
        boolean same = these.size() == those.size();
        for (int i = 0; same && i < these.size(); i++) {
            same = these.get(i).rule().equals(those.get(i).rule());
        }
        return same;
    }
}
