package dev.rolewright.io.evidence.audit;

import dev.rolewright.core.audit.AuditEvent;
import dev.rolewright.core.learn.Usage.Omission;
import dev.rolewright.core.learn.UsageTally;

/** Where one thread's readers put what they find. */
final class EventSink {
    private final UsageTally tally;
    private Part part = new Part("", 0, 0);
    private int line;

    EventSink(UsageTally tally) {
        this.tally = tally;
    }

    /** Says where the next events are. */
    void moveTo(Part current, int lineInPart) {
        part = current;
        line = lineInPart;
    }

    void accept(AuditEvent event) {
        passOver(true);
        tally.add(event, part.position(line));
    }

    void omits(Omission omission) {
        tally.add(omission);
    }

    /** Counts an event that tells nothing that was asked for. */
    void passOver(boolean hasOutcome) {
        part.events++;
        part.outcomes += hasOutcome ? 1 : 0;
    }
}
