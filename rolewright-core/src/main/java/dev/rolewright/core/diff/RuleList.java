package dev.rolewright.core.diff;

import dev.rolewright.core.engine.Overlap;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Rule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The rules of a role, without its name or place. Roles with equal rules share one instance, which is compared by
 * identity and so is a cheap key for whatever has been worked out about them.
 */
final class RuleList {
    /** The lists of one policy. */
    static final class Pool {
        final Policy policy;
        private final Map<ObjectId, RuleList> byRole = new HashMap<>();
        private final Map<List<Rule>, RuleList> byRules;

        /** @param byRules the instances, which pools may share */
        Pool(Policy policy, Map<List<Rule>, RuleList> byRules) {
            this.policy = policy;
            this.byRules = byRules;
        }

        RuleList of(ObjectId role) {
            RuleList list = byRole.get(role);
            if (list == null) {
                list = byRules.computeIfAbsent(policy.rulesOf(role), distinct -> new RuleList(distinct, false));
                byRole.put(role, list);
            }
            return list;
        }
    }

    final List<Rule> rules;
    /** Whether Kubernetes itself gives them to all comers. */
    final boolean isStock;

    /** The {@link Overlap#filter} of each rule. */
    final long[] filters;

    private final long filter;

    RuleList(List<Rule> rules, boolean isStock) {
        this.rules = rules;
        this.isStock = isStock;
        filters = new long[rules.size()];
        long all = 0;
        for (int i = 0; i < filters.length; i++) {
            filters[i] = Overlap.filter(rules.get(i));
            all |= filters[i];
        }
        filter = all;
    }

    boolean mayOverlap(RuleList other) {
        return (filter & other.filter) != 0;
    }
}
