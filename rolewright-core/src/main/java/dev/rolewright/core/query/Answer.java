package dev.rolewright.core.query;

import dev.rolewright.core.engine.Decision;
import java.util.Locale;

/** The short answer to "may I?". */
public enum Answer {
    YES,
    NO,
    /** Something that decides it could not be read. */
    UNKNOWN;

    static Answer of(Decision decision) {
        return decision instanceof Decision.Allowed ? YES : decision instanceof Decision.Denied ? NO : UNKNOWN;
    }

    public static Answer of(boolean allowed) {
        return allowed ? YES : NO;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
