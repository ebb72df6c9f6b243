package dev.rolewright.io.evidence.audit;

import dev.rolewright.core.audit.ApiPaths;
import dev.rolewright.core.audit.AuditEvent;
import dev.rolewright.core.audit.Caller;
import dev.rolewright.core.learn.Usage.Omission;
import dev.rolewright.core.model.Request;
import java.util.List;

/**
 * Makes events of GKE's entries in Cloud Logging. One has no URL and no groups. Its method ends in the verb, and its
 * resource is a path such as {@code core/v1/namespaces/shop/pods/web/log}, or a URL without the first slash.
 */
final class GoogleEntries {
    static final Wanted PAYLOAD = Wanted.of("serviceName", "methodName", "resourceName", "status")
            .and("authenticationInfo", Wanted.of("principalEmail", "principalSubject", "authoritySelector"))
            .and("request", Bodies.WANTED)
            .and("response", Bodies.WANTED);

    /** An object's time of creation is cut to the second, and an entry may be stamped as its request ends. */
    private static final long MICROS_TO_CREATE = 2_000_000;

    private GoogleEntries() {}

    static boolean isOne(JsonValue record) {
        return record.get("protopayload").get("serviceName").text().equals("k8s.io");
    }

    static void read(JsonValue entry, EventSink sink) {
        JsonValue payload = entry.get("protopayload");
        JsonValue who = payload.get("authenticationInfo");
        String user = who.first("principalEmail", "principalSubject").text();
        if (user.isEmpty()) {
            sink.passOver(true);
            return;
        }
        String impersonated = who.get("authoritySelector").text();
        String method = payload.get("methodName").text();
        String verb = method.substring(method.lastIndexOf('.') + 1);
        String uri = ApiPaths.ofGoogleEntry(method, payload.get("resourceName").text());
        Request request = ApiPaths.request(verb, uri);
        long micros = Timestamps.micros(entry.get("timestamp").text());
        int code = httpCode(verb, payload, micros);
        JsonValue operation = entry.get("operation");
        sink.omits(Omission.IMPERSONATION);
        sink.omits(Omission.CREATION);
        sink.accept(new AuditEvent(
                operation.get("first").isTrue() && !operation.get("last").isTrue(),
                micros,
                verb,
                uri,
                request.isUrl() ? null : request,
                Caller.of(user, List.of()),
                impersonated.isEmpty() ? null : Caller.of(impersonated, List.of()),
                code,
                entry.get("labels").get(AuditEvent.DECISION).text(),
                code == AuditEvent.FORBIDDEN
                        ? payload.get("status").get("message").text()
                        : "",
                Bodies.written(verb, code, payload.get("request"), payload.get("response"))));
    }

    /** An entry tells the outcome as a gRPC status, in which 200 and 201 are the same. */
    private static int httpCode(String verb, JsonValue payload, long micros) {
        return switch (payload.get("status").get("code").number()) {
            case 0 -> verb.equals("patch") && appliedAnew(payload, micros) ? AuditEvent.CREATED : 200;
            case 5 -> 404;
            case 6, 10 -> 409;
            case 7 -> AuditEvent.FORBIDDEN;
            case 8 -> 429;
            case 16 -> 401;
            default -> 500;
        };
    }

    /** An apply sends a whole object; if the stored one is no older than the request, the request made it. */
    private static boolean appliedAnew(JsonValue payload, long micros) {
        JsonValue created = payload.get("response").get("metadata").get("creationTimestamp");
        return payload.get("request").has("kind")
                && micros != 0
                && Timestamps.micros(created.text()) > micros - MICROS_TO_CREATE;
    }
}
