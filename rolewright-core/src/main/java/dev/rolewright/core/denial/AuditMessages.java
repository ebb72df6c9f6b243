package dev.rolewright.core.denial;

import dev.rolewright.core.audit.ApiPaths;
import dev.rolewright.core.audit.AuditEvent;
import dev.rolewright.core.audit.Caller;
import dev.rolewright.core.audit.Written;
import dev.rolewright.core.denial.Denial.Client;
import dev.rolewright.core.denial.Denial.Kind;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the audit events in a passage. One tells the groups beside its message, and the whole request without one. */
final class AuditMessages {
    private static final String ANCHOR = "requestURI\"";
    private static final String GOOGLE_ANCHOR = "protoPayload\"";
    private static final int LONGEST_EVENT = 20_000;
    private static final int UNAUTHORIZED = 401;

    /** The place of a JSON value, which after peeling is no longer JSON that a parser would take. */
    private record Value(Passage passage, int start, int end) {
        Map<String, Value> members() {
            Map<String, Value> members = new HashMap<>();
            int depth = 0;
            int key = start + 1;
            int colon = -1;
            for (int at = start; at < end && passage.at(start) == '{'; at++) {
                char c = passage.at(at);
                depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
                if (depth == 1 && c == ':' && colon < 0 && passage.isQuote(at - 1)) {
                    colon = at;
                } else if (depth == 0 || (depth == 1 && c == ',' && passage.isQuote(at + 1))) {
                    if (colon >= 0) {
                        members.putIfAbsent(new Value(passage, key, colon).text(), new Value(passage, colon + 1, at));
                    }
                    key = at + 1;
                    colon = -1;
                }
            }
            return members;
        }

        String text() {
            int from = Math.min(end, passage.afterQuotes(start));
            return passage.name(from, Math.max(from, passage.beforeQuotes(end)));
        }
    }

    private AuditMessages() {}

    /** Completes the sightings that lie in an event, and adds those of events that have no message. */
    static void complete(Passage passage, List<Sighting> sightings) {
        List<Sighting> added = new ArrayList<>();
        int next = 0;
        String anchor = passage.text().contains(ANCHOR) ? ANCHOR : GOOGLE_ANCHOR;
        for (int at = passage.text().indexOf(anchor);
                at >= 0;
                at = passage.text().indexOf(anchor, at + 1)) {
            Value object = objectAround(passage, at);
            AuditEvent event = object == null ? null : event(object.members());
            if (object == null || event == null) {
                continue;
            }
            boolean explained = false;
            for (; next < sightings.size() && sightings.get(next).start < object.end(); next++) {
                if (sightings.get(next).start >= object.start()) {
                    explained = true;
                    complete(sightings.get(next), event);
                }
            }
            if (!explained) {
                added.add(sighting(passage, object, event));
            }
        }
        sightings.addAll(added);
    }

    private static Sighting sighting(Passage passage, Value object, AuditEvent event) {
        if (event.code() == UNAUTHORIZED) {
            return AdmissionMessages.unauthenticated(passage, object.start());
        }
        Sighting sighting = new Sighting(Kind.AUTHORIZER, object.start(), object.end());
        sighting.setRequest(event.request());
        sighting.user = event.requester().name();
        if (!event.wasRefused()) {
            // Escalation prevention, too, refuses what the authorizer has allowed.
            if (AuditEvent.dependsOnBody(event.request())) {
                sighting.kind = Kind.INCOMPLETE;
                sighting.detail = "the authorizer allowed it, so it probably grants more than its writer holds";
            } else {
                sighting.refusedBy("admission", "the authorizer had allowed it");
            }
        }
        complete(sighting, event);
        sighting.setAsideIfNotRbac();
        return sighting;
    }

    private static void complete(Sighting sighting, AuditEvent event) {
        if (event.code() == UNAUTHORIZED) {
            return;
        }
        Request request = event.request();
        if (sighting.user == null || sighting.user.equals(event.requester().name())) {
            sighting.user = event.requester().name();
            sighting.groups = event.requester().groups();
        }
        if (sighting.kind == Kind.OWNER_FINALIZERS) {
            sighting.scope = request.scope();
        } else if (sighting.kind != Kind.AUTHORIZER) {
            String name = sighting.name;
            sighting.setRequest(request);
            sighting.name = name.isEmpty() ? request.name() : name;
        }
        sighting.client = event.isInformers() ? Client.INFORMER : sighting.client;
    }

    private static @Nullable Value objectAround(Passage passage, int at) {
        int start = brace(passage, at, -1);
        int end = start < 0 ? -1 : brace(passage, at, 1);
        return end < 0 ? null : new Value(passage, start, end + 1);
    }

    /** The first brace in that direction that has no partner on the way. */
    private static int brace(Passage passage, int from, int step) {
        int depth = 0;
        for (int at = from; at >= 0 && at < passage.length() && Math.abs(at - from) < LONGEST_EVENT; at += step) {
            depth += passage.at(at) == '{' ? step : passage.at(at) == '}' ? -step : 0;
            if (depth < 0) {
                return at;
            }
        }
        return -1;
    }

    /** Null unless it is the event of a refusal. */
    private static @Nullable AuditEvent event(Map<String, Value> fields) {
        if (fields.containsKey("protoPayload")) {
            return googleEvent(fields);
        }
        String code = text(members(fields, "responseStatus"), "code");
        String decision = text(members(fields, "annotations"), AuditEvent.DECISION);
        String verb = text(fields, "verb");
        Caller user = caller(members(fields, "user"));
        Caller impersonated = caller(members(fields, "impersonatedUser"));
        boolean refused = (code.equals("403") || decision.equals(AuditEvent.FORBID))
                && !user.name().isEmpty();
        if (verb.isEmpty() || !(refused || code.equals("401"))) {
            return null;
        }
        Map<String, Value> ref = members(fields, "objectRef");
        Request objectRef = new Request(
                verb,
                text(ref, "apiGroup"),
                text(ref, "resource"),
                text(ref, "subresource"),
                text(ref, "name"),
                Scope.of(text(ref, "namespace")),
                null);
        return new AuditEvent(
                false,
                0,
                verb,
                text(fields, "requestURI"),
                objectRef.resource().isEmpty() ? null : objectRef,
                user,
                impersonated.name().isEmpty() ? null : impersonated,
                refused ? AuditEvent.FORBIDDEN : UNAUTHORIZED,
                decision,
                "",
                Written.UNKNOWN);
    }

    /** GKE keeps its audit log in a form of its own, often with no more of a message than PERMISSION_DENIED. */
    private static @Nullable AuditEvent googleEvent(Map<String, Value> entry) {
        Map<String, Value> payload = members(entry, "protoPayload");
        Map<String, Value> who = members(payload, "authenticationInfo");
        String method = text(payload, "methodName");
        String user = text(who, who.containsKey("authoritySelector") ? "authoritySelector" : "principalEmail");
        if (!text(members(entry, "labels"), AuditEvent.DECISION).equals(AuditEvent.FORBID)
                || user.isEmpty()
                || !method.startsWith("io.k8s.")) {
            return null;
        }
        String verb = method.substring(method.lastIndexOf('.') + 1);
        String uri = ApiPaths.ofGoogleEntry(method, text(payload, "resourceName"));
        Request request = ApiPaths.request(verb, uri);
        return new AuditEvent(
                false,
                0,
                verb,
                uri,
                request.isUrl() ? null : request,
                Caller.of(user, List.of()),
                null,
                AuditEvent.FORBIDDEN,
                AuditEvent.FORBID,
                "",
                Written.UNKNOWN);
    }

    private static Caller caller(Map<String, Value> user) {
        Value groups = user.get("groups");
        return Caller.of(
                text(user, "username"),
                groups == null || groups.passage().at(groups.start()) != '['
                        ? List.of()
                        : groups.passage().items(groups.start() + 1, groups.end() - 1));
    }

    private static Map<String, Value> members(Map<String, Value> fields, String key) {
        Value value = fields.get(key);
        return value == null ? Map.of() : value.members();
    }

    private static String text(Map<String, Value> fields, String key) {
        Value value = fields.get(key);
        return value == null ? "" : value.text();
    }
}
