package dev.rolewright.core.engine;

import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Rule;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What two rules, or two permissions, both allow. Either may hold wildcards. */
public final class Overlap {
    /** The parts of a rule, by how their wildcards work. */
    private enum Field {
        WORD,
        RESOURCE,
        URL;

        @Nullable
        String narrower(String a, String b) {
            return includes(a, b) ? b : includes(b, a) ? a : null;
        }

        private boolean includes(String wide, String narrow) {
            if (this == URL) {
                return Rule.urlMatches(wide, narrow);
            }
            return wide.equals(narrow)
                    || wide.equals(Rule.ALL)
                    || (this == RESOURCE && wide.startsWith("*/") && wide.equals(Rule.ofAnyParent(narrow)));
        }

        List<String> common(List<String> a, List<String> b) {
            if (a.isEmpty() || b.isEmpty()) {
                return List.of();
            }
            List<String> both = new ArrayList<>(2);
            if (this != URL && !hasStar(a) && !hasStar(b)) {
                for (int i = 0; i < a.size(); i++) {
                    addOnce(b.contains(a.get(i)) ? a.get(i) : null, both);
                }
                return both;
            }
            for (String one : a) {
                for (String other : b) {
                    addOnce(narrower(one, other), both);
                }
            }
            return both;
        }

        private static void addOnce(@Nullable String entry, List<String> into) {
            if (entry != null && !into.contains(entry)) {
                into.add(entry);
            }
        }

        private static boolean hasStar(List<String> entries) {
            for (int i = 0; i < entries.size(); i++) {
                if (entries.get(i).startsWith(Rule.ALL)) {
                    return true;
                }
            }
            return false;
        }
    }

    private Overlap() {}

    /** A Bloom filter of what a rule is about. Two rules overlap only if their filters share a bit. */
    public static long filter(Rule rule) {
        long bits = rule.nonResourceUrls().isEmpty() ? 0 : 1;
        for (String resource : rule.resources()) {
            bits |= resource.startsWith(Rule.ALL) ? -1L : bit(resource);
        }
        return bits;
    }

    static long bit(String resource) {
        return 1L << ((Rule.parentOf(resource).hashCode() * 0x9E3779B9) >>> 26);
    }

    /** Null if no request matches both. */
    public static @Nullable Permission of(Permission a, Permission b) {
        String verb = Field.WORD.narrower(a.verb(), b.verb());
        if (verb == null || a.isUrl() != b.isUrl()) {
            return null;
        }
        String group = Field.WORD.narrower(a.group(), b.group());
        String resource = (a.isUrl() ? Field.URL : Field.RESOURCE).narrower(a.resource(), b.resource());
        String name = a.name() != null ? a.name() : b.name();
        boolean namesDiffer = b.name() != null && !b.name().equals(name);
        return group == null || resource == null || namesDiffer
                ? null
                : new Permission(verb, group, resource, name, a.isUrl());
    }

    /** Null if no request matches both. */
    public static @Nullable Rule of(Rule a, Rule b) {
        List<String> urls = Field.URL.common(a.nonResourceUrls(), b.nonResourceUrls());
        List<String> groups = Field.WORD.common(a.apiGroups(), b.apiGroups());
        List<String> verbs = groups.isEmpty() && urls.isEmpty() ? List.of() : Field.WORD.common(a.verbs(), b.verbs());
        if (verbs.isEmpty()) {
            return null;
        }
        if (!urls.isEmpty()) {
            return Rule.ofUrls(verbs, urls);
        }
        List<String> resources = Field.RESOURCE.common(a.resources(), b.resources());
        if (resources.isEmpty()) {
            return null;
        }
        Rule both = Rule.of(verbs, groups, resources);
        if (a.resourceNames().isEmpty() || b.resourceNames().isEmpty()) {
            return both.withResourceNames(a.resourceNames().isEmpty() ? b.resourceNames() : a.resourceNames());
        }
        List<String> names = new ArrayList<>(a.resourceNames());
        names.retainAll(b.resourceNames());
        return names.isEmpty() ? null : both.withResourceNames(names);
    }

    /** What a rule has in common with any of the others, in as few rules as can be found. */
    public static List<Rule> with(Rule rule, List<Rule> others) {
        List<Rule> common = new ArrayList<>(0);
        for (Rule other : others) {
            Rule both = of(rule, other);
            if (both != null) {
                common.add(both);
            }
        }
        return common.size() < 2 ? common : PermissionSet.ofRules(common).toRules();
    }
}
