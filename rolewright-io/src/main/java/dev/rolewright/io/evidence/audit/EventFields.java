package dev.rolewright.io.evidence.audit;

import dev.rolewright.core.audit.AuditEvent;
import dev.rolewright.core.audit.Caller;
import dev.rolewright.core.learn.Usage.Omission;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Scope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes an event of a record's fields: the server's own, the columns of Azure's tables, or Google's log entry. */
final class EventFields {
    private static final String REASON = "authorization.k8s.io/reason";
    private static final String AZURES_TIME = "requestreceivedtime";

    /** A record's own keys are in lower case, since Azure's tables spell the same fields with capitals. */
    static final Wanted WANTED = Wanted.of(
                    "stage",
                    "verb",
                    "requesturi",
                    "user",
                    "impersonateduser",
                    "objectref",
                    "requestreceivedtimestamp",
                    AZURES_TIME,
                    "stagetimestamp",
                    "timestamp")
            .and("responsestatus", Wanted.of("code", "message"))
            .and("annotations", Wanted.of(AuditEvent.DECISION, REASON))
            .and("requestobject", Bodies.WANTED)
            .and("responseobject", Bodies.WANTED)
            .and("protopayload", GoogleEntries.PAYLOAD)
            .and("labels", Wanted.of(AuditEvent.DECISION))
            .and("operation", Wanted.of("first", "last"));

    private EventFields() {}

    /** Passes on the record's event, if it is one. */
    static void read(JsonValue record, EventSink sink) {
        if (GoogleEntries.isOne(record)) {
            GoogleEntries.read(record, sink);
        } else if (!record.get("verb").text().isEmpty()
                && record.has("user")
                && (record.has("requesturi") || record.has("objectref"))) {
            Caller user = caller(record.get("user"));
            if (record.get("stage").text().equals("RequestReceived")
                    || user.name().isEmpty()) {
                sink.passOver(user.name().isEmpty());
            } else if (record.has(AZURES_TIME) && !record.has("impersonateduser")) {
                sink.omits(Omission.IMPERSONATION);
                sink.accept(event(
                        record,
                        user,
                        impersonatedBy(
                                user, record.get("annotations").get(REASON).text())));
            } else {
                Caller impersonated = caller(record.get("impersonateduser"));
                sink.accept(event(record, user, impersonated.name().isEmpty() ? null : impersonated));
            }
        }
    }

    private static AuditEvent event(JsonValue event, Caller user, @Nullable Caller impersonated) {
        String verb = event.get("verb").text();
        JsonValue status = event.get("responsestatus");
        int code = status.get("code").number();
        JsonValue time = event.first("requestreceivedtimestamp", AZURES_TIME, "stagetimestamp", "timestamp");
        return new AuditEvent(
                event.get("stage").text().equals("ResponseStarted"),
                Timestamps.micros(time.text()),
                verb,
                event.get("requesturi").text(),
                objectRef(verb, event.get("objectref")),
                user,
                impersonated,
                code,
                event.get("annotations").get(AuditEvent.DECISION).text(),
                code == AuditEvent.FORBIDDEN ? status.get("message").text() : "",
                Bodies.written(verb, code, event.get("requestobject"), event.get("responseobject")));
    }

    /**
     * Azure's tables have no column for an impersonated user. The authorizer's reason ends in the subject that was
     * allowed, and where that is not the sender, the request was sent as somebody else.
     */
    private static @Nullable Caller impersonatedBy(Caller sender, String reason) {
        int to = reason.lastIndexOf("\" to ");
        int quote = reason.indexOf('"', to + 1);
        if (!reason.startsWith("RBAC: allowed by ") || to < 0 || quote < 0 || quote == reason.length() - 1) {
            return null;
        }
        String name = reason.substring(quote + 1, reason.length() - 1).replace("\\\\", "\\");
        if (reason.startsWith("\" to Group", to)) {
            return sender.groups().isEmpty() || sender.groups().contains(name) ? null : Caller.UNKNOWN;
        }
        int slash = name.indexOf('/');
        Identity allowed = reason.startsWith("\" to ServiceAccount", to) && slash > 0
                ? Identity.serviceAccount(name.substring(slash + 1), name.substring(0, slash))
                : Identity.of(name);
        return allowed.user().equals(sender.name()) ? null : Caller.of(allowed.user(), allowed.groups());
    }

    static Caller caller(JsonValue user) {
        Map<String, List<String>> extra = new LinkedHashMap<>();
        for (Map.Entry<String, JsonValue> entry : user.get("extra").members().entrySet()) {
            extra.put(entry.getKey(), entry.getValue().texts());
        }
        return new Caller(
                user.get("username").text(),
                user.get("groups").texts(),
                user.get("uid").text(),
                extra);
    }

    private static @Nullable Request objectRef(String verb, JsonValue ref) {
        String resource = ref.get("resource").text();
        return resource.isEmpty()
                ? null
                : new Request(
                        verb,
                        ref.get("apiGroup").text(),
                        resource,
                        ref.get("subresource").text(),
                        ref.get("name").text(),
                        Scope.of(ref.get("namespace").text()),
                        null);
    }
}
