package dev.rolewright.core.learn;

import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.need.GeneratedNames;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells which of one user's names are generated. Where one alone would not show it, their number does: several that
 * differ only in an ending of one length, made of letters and digits at random. Names that are merely numbered are not
 * a family.
 */
final class NameFamilies {
    private static final int SHORTEST_ENDING = 5;
    private static final int MEMBERS = 4;
    private static final Pattern WORD_OR_DATE = Pattern.compile("\\d{4}[a-z]\\d+|[a-z]{2,}\\d+[a-z]+");
    private static final Pattern ADDRESS = Pattern.compile("(?:^|ip-)\\d+(?:[-.]\\d+){3}");

    /** A cloud names these, but on one's own machines people do, and a right to all of them is a great one. */
    private static final Set<String> OFTEN_FIXED = Set.of("nodes", "csinodes", "persistentvolumes");

    /** A StatefulSet's pod keeps its name, and a way into every pod is a way to every account that runs one. */
    private static final Pattern ORDINAL = Pattern.compile("-\\d{1,3}$");

    private final Map<String, Set<String>> members = new HashMap<>();

    /** Whether the resource alone says that the request's name is generated. */
    static boolean isAlwaysGenerated(Request request) {
        return !request.name().isEmpty()
                && GeneratedNames.isUsual(request.resource())
                && !OFTEN_FIXED.contains(request.resource())
                && !(request.isStream() && ORDINAL.matcher(request.name()).find());
    }

    /** Takes note of the request's name, and returns whether that is known by now to be a generated one. */
    boolean add(Request request) {
        String family = family(request);
        Set<String> names = family == null ? Set.of() : members.getOrDefault(family, Set.of());
        if (names.size() >= MEMBERS) {
            return true;
        }
        boolean oftenFixed = OFTEN_FIXED.contains(request.resource());
        if (family != null && (oftenFixed || looksRandom(request.name()))) {
            members.computeIfAbsent(family, absent -> new HashSet<>()).add(request.name());
        }
        return mayBeGenerated(request)
                && (GeneratedNames.looksGenerated(request.resource(), request.name())
                        || (oftenFixed && ADDRESS.matcher(request.name()).find()));
    }

    /** To impersonate any user, or to rewrite any role or binding, is to own the cluster: those names always stay. */
    private static boolean mayBeGenerated(Request request) {
        return !request.name().isEmpty()
                && !request.verb().equals("impersonate")
                && !request.group().equals(Role.API_GROUP);
    }

    void addAll(NameFamilies other) {
        other.members.forEach((family, names) ->
                members.computeIfAbsent(family, absent -> new HashSet<>()).addAll(names));
    }

    boolean isInAFamily(Request request) {
        String family = members.isEmpty() ? null : family(request);
        return family != null && members.getOrDefault(family, Set.of()).size() >= MEMBERS;
    }

    /** Whoever does one thing to several nodes does it to whichever there are, but may do another to only one. */
    private static @Nullable String family(Request request) {
        if (!mayBeGenerated(request)) {
            return null;
        }
        if (OFTEN_FIXED.contains(request.resource())) {
            return request.verb() + ' ' + request.fullResource();
        }
        String name = request.name();
        int ending = name.lastIndexOf('-') + 1;
        return ending == 0 || name.length() - ending < SHORTEST_ENDING
                ? null
                : request.resource() + ' ' + name.length() + ' ' + name.substring(0, ending);
    }

    /** A digit comes before a letter in {@code 7f3a9}, but not in {@code shard1}; nor is {@code 2024q1} chance. */
    private static boolean looksRandom(String name) {
        int changes = 0;
        for (int at = name.lastIndexOf('-') + 2; at < name.length(); at++) {
            changes += Character.isDigit(name.charAt(at)) == Character.isDigit(name.charAt(at - 1)) ? 0 : 1;
        }
        return changes >= 3
                || (changes == 2
                        && !WORD_OR_DATE
                                .matcher(name.substring(name.lastIndexOf('-') + 1))
                                .matches());
    }
}
