package dev.rolewright.core.diagnosis;

import dev.rolewright.core.model.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Judges from names alone whether two objects belong together. */
final class Names {
    /** Words that say what kind of thing an object is, and not whose. */
    private static final Set<String> GENERIC = Set.of(
            "role",
            "clusterrole",
            "cluster",
            "binding",
            "rolebinding",
            "clusterrolebinding",
            "sa",
            "account",
            "service",
            "serviceaccount",
            "rbac",
            "system",
            "controller",
            "manager",
            "operator",
            "default",
            "access",
            "reader",
            "writer",
            "editor",
            "viewer",
            "admin",
            "com",
            "example",
            "io");

    private Names() {}

    /** One name, slightly off: a slip, or the other with a prefix or suffix, as a release or overlay adds. */
    static boolean areVariants(String a, String b) {
        List<String> first = words(a);
        List<String> second = words(b);
        boolean contained = !first.isEmpty()
                && !second.isEmpty()
                && (Collections.indexOfSubList(first, second) >= 0 || Collections.indexOfSubList(second, first) >= 0);
        return contained
                || Spelling.isSlip(String.join("", first), String.join("", second))
                || (!Collections.disjoint(first, second)
                        && !ownWords(a).isEmpty()
                        && ownWords(a).equals(ownWords(b)));
    }

    /** How many telling words two names share. */
    static int kinship(String a, String b) {
        Set<String> shared = ownWords(a);
        shared.retainAll(ownWords(b));
        return shared.size();
    }

    static List<String> words(String name) {
        List<String> words = new ArrayList<>();
        int start = 0;
        for (int i = 0; i <= name.length(); i++) {
            if (i == name.length() || !Character.isLetterOrDigit(name.charAt(i))) {
                if (i > start) {
                    words.add(name.substring(start, i).toLowerCase(Locale.ROOT));
                }
                start = i + 1;
            }
        }
        return words;
    }

    static Set<String> ownWords(String name) {
        Set<String> words = new HashSet<>(words(name));
        words.removeAll(GENERIC);
        return words;
    }
}
