package dev.rolewright.core.diff;

import dev.rolewright.core.engine.Grant;
import dev.rolewright.core.engine.Overlap;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.ApiCatalog;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.query.Holdings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What RoleBindings give one user or one group. Namespaces with the same rules are taken together, and answers are
 * kept, since a catch-all group may be bound in thousands and is asked about for each of its members.
 */
final class LocalRights {
    private final ApiCatalog catalog;
    private final Map<List<Rule>, List<Scope>> namespacesByRules = new LinkedHashMap<>();
    private final Map<Rule, List<Access.Kept>> answers = new HashMap<>();

    LocalRights(Policy policy, Identity alone) {
        catalog = policy.snapshot().catalog();
        SortedMap<Scope, List<Rule>> byNamespace = new TreeMap<>();
        for (Grant grant : policy.grants(alone)) {
            if (!grant.scope().isCluster()) {
                byNamespace
                        .computeIfAbsent(grant.scope(), absent -> new ArrayList<>())
                        .add(grant.rule());
            }
        }
        byNamespace.forEach((namespace, rules) -> namespacesByRules
                .computeIfAbsent(rules, absent -> new ArrayList<>())
                .add(namespace));
    }

    /** The parts of a cluster-wide rule that are held in some namespaces. */
    List<Access.Kept> within(Rule wide) {
        return namespacesByRules.isEmpty() ? List.of() : answers.computeIfAbsent(wide, this::search);
    }

    private List<Access.Kept> search(Rule wide) {
        Map<Rule, List<Scope>> found = new LinkedHashMap<>();
        namespacesByRules.forEach((rules, namespaces) -> {
            for (Rule overlap : Overlap.with(wide, rules)) {
                Rule both = inEffectInANamespace(overlap);
                if (both != null) {
                    found.computeIfAbsent(both, absent -> new ArrayList<>()).addAll(namespaces);
                }
            }
        });
        List<Access.Kept> kept = new ArrayList<>(found.size());
        found.forEach((rule, namespaces) -> {
            namespaces.sort(null);
            kept.add(new Access.Kept(namespaces, rule, false));
        });
        return kept;
    }

    /** Nodes and URLs are not kept by a RoleBinding that names them. */
    private @Nullable Rule inEffectInANamespace(Rule rule) {
        List<String> resources = new ArrayList<>(rule.resources());
        resources.removeIf(resource -> !Holdings.worksInANamespace(rule.withResources(List.of(resource)), catalog));
        return resources.isEmpty() ? null : rule.withResources(resources);
    }
}
