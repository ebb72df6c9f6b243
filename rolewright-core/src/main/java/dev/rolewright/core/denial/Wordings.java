package dev.rolewright.core.denial;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every known message, by the phrase that finds it. Text that one of them has read is not offered to a later one. */
final class Wordings {
    private interface Reader {
        @Nullable
        Sighting read(Passage passage, int at);
    }

    private record Wording(String phrase, Reader reader) {}

    private static final List<Wording> ALL = List.of(
            new Wording("RBACDENY:", ComponentMessages::server),
            new Wording("RBAC:norules", ComponentMessages::server),
            new Wording("cannot", AuthorizerMessages::read),
            new Wording("Forbidden(user=", ComponentMessages::kubelet),
            new Wording("unknown", ComponentMessages::unexplainedWatch),
            new Wording("theserverdoesnotallowaccess", ComponentMessages::unexplainedCall),
            new Wording(EscalationMessages.NOT_HELD, EscalationMessages::notHeld),
            new Wording(EscalationMessages.EXTRA_PRIVILEGES, EscalationMessages::extraPrivileges),
            new Wording(EscalationMessages.AGGREGATION, EscalationMessages::aggregation),
            new Wording("admissionwebhook", AdmissionMessages::webhook),
            new Wording("ValidatingAdmissionPolicy", AdmissionMessages::policy),
            new Wording(AuthorizerMessages.IS_FORBIDDEN, AdmissionMessages::forbidden),
            new Wording("mustbeloggedintotheserver", AdmissionMessages::unauthenticated),
            new Wording("askedfortheclienttoprovidecredentials", AdmissionMessages::unauthenticated),
            new Wording("Unabletoauthenticatetherequest", AdmissionMessages::unableToAuthenticate),
            new Wording("Unauthorized", AdmissionMessages::unauthorized),
            new Wording("Forbidden", ComponentMessages::bareStatus));

    private Wordings() {}

    /** The passage's messages, in their order. */
    static List<Sighting> read(Passage passage) {
        List<Sighting> sightings = new ArrayList<>();
        BitSet read = new BitSet();
        String text = passage.text();
        for (Wording wording : ALL) {
            for (int at = text.indexOf(wording.phrase()); at >= 0; at = text.indexOf(wording.phrase(), at + 1)) {
                Sighting sighting = read.get(at + 2) ? null : wording.reader().read(passage, at);
                if (sighting != null) {
                    read.set(sighting.start, sighting.end);
                    sightings.add(sighting);
                }
            }
        }
        sightings.sort(Comparator.comparingInt(sighting -> sighting.start));
        for (int i = 0; i < sightings.size(); i++) {
            int floor = i == 0 ? 0 : sightings.get(i - 1).end;
            int ceiling = i + 1 == sightings.size() ? passage.length() : sightings.get(i + 1).start;
            new Surroundings(passage, sightings.get(i), floor, ceiling).complete();
        }
        AuditMessages.complete(passage, sightings);
        for (Sighting sighting : sightings) {
            sighting.dropAlteredUser(passage.wasLowered());
        }
        return sightings;
    }
}
