package dev.rolewright.io.evidence.audit;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which members of a JSON object are read. The others are skipped, so that a Secret's data is never held. */
final class Wanted {
    static final Wanted ALL = new Wanted(null);

    private final @Nullable Map<String, Wanted> members;

    private Wanted(@Nullable Map<String, Wanted> members) {
        this.members = members;
    }

    /** These members, each whole. */
    static Wanted of(String... keys) {
        Map<String, Wanted> members = new HashMap<>();
        for (String key : keys) {
            members.put(key, ALL);
        }
        return new Wanted(members);
    }

    /** Also that part of a further member. */
    Wanted and(String key, Wanted part) {
        if (members == null) {
            return this;
        }
        Map<String, Wanted> more = new HashMap<>(members);
        more.put(key, part);
        return new Wanted(more);
    }

    /** Null if nothing of it is wanted. */
    @Nullable
    Wanted member(String key) {
        return members == null ? this : members.get(key);
    }
}
