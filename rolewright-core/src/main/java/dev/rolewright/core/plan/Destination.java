package dev.rolewright.core.plan;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Manifest;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.query.Verdict;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * What is known of the cluster that objects are written to.
 *
 * @param presence which objects are there already
 * @param reviewed the server's own answers about the installer, which take in authorizers other than RBAC
 * @param absentNamespaces those that the server has said are not there; one that files do not show may well be
 */
public record Destination(
        Policy policy,
        Function<Manifest, Presence> presence,
        Map<Request, Verdict> reviewed,
        Set<String> absentNamespaces) {
    public Destination(Policy policy, Function<Manifest, Presence> presence, Map<Request, Verdict> reviewed) {
        this(policy, presence, reviewed, Set.of());
    }

    /** Takes the policy's snapshot as the whole cluster. */
    public static Destination of(Policy policy) {
        return new Destination(policy, Presence.in(policy.snapshot()), Map.of());
    }

    boolean serverAllows(Request request) {
        Verdict verdict = reviewed.get(request);
        return verdict != null && verdict.allowed();
    }

    Destination withNamespaces(Set<String> names) {
        return new Destination(
                policy,
                object -> ObjectSet.isNamespace(object)
                                && names.contains(object.metadata().name())
                        ? Presence.PRESENT
                        : presence.apply(object),
                reviewed,
                absentNamespaces);
    }
}
