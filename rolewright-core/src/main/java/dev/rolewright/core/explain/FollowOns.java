package dev.rolewright.core.explain;

import dev.rolewright.core.denial.Denial;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.need.Need;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a client asks for once a refused request goes through. One denial hides the next, and each costs a round. */
public final class FollowOns {
    private static final List<String> LOCK_VERBS = List.of("get", "create", "update");

    private FollowOns() {}

    /** Requests without which the client cannot finish what it has begun. */
    public static List<Need> sure(Policy policy, Need need, Denial.Client client) {
        Permission denied = need.permission();
        String verb = denied.verb();
        String resource = denied.resource();
        if (client == Denial.Client.INFORMER && (verb.equals("list") || verb.equals("watch"))) {
            return verbs(need, denied, "an informer lists and then watches", "list", "watch");
        }
        if (resource.equals("events") && (verb.equals("create") || verb.equals("patch"))) {
            return verbs(
                    need,
                    denied.withName(null),
                    "a recorder creates an event and patches it when it repeats",
                    "create",
                    "patch");
        }
        boolean ownLease = resource.equals("leases")
                && need.scope().field().equals(need.identity().subject().namespace());
        if (LOCK_VERBS.contains(verb) && (ownLease || client == Denial.Client.LEADER_ELECTION)) {
            return lock(policy, need);
        }
        if (client == Denial.Client.DELEGATED_AUTH) {
            return accessReviews(need);
        }
        if (isHelmRecord(denied, client)) {
            return verbs(
                    need,
                    denied.withName(null),
                    "Helm keeps each revision of a release in a Secret",
                    "get",
                    "list",
                    "create",
                    "update");
        }
        if ((client == Denial.Client.KUBECTL_APPLY || client == Denial.Client.ANSIBLE)
                && verb.equals("get")
                && !resource.contains("/")) {
            String why = (client == Denial.Client.ANSIBLE ? "the k8s module" : "kubectl apply")
                    + " reads an object, then creates or patches it";
            return List.of(
                    need.implying(denied.withVerb("create").withName(null), why),
                    need.implying(denied.withVerb("patch"), why));
        }
        if (verb.equals("get") && need.request().isStream()) {
            return verbs(
                    need, denied, "a stream needs create too, from Kubernetes 1.35 on or without WebSockets", "create");
        }
        return List.of();
    }

    /** Requests that often follow, but that the denial alone does not prove. */
    static List<Need> likely(Need need, Denial.Client client) {
        Permission denied = need.permission();
        if (denied.resource().equals("tokenreviews")) {
            return client == Denial.Client.DELEGATED_AUTH ? List.of() : accessReviews(need);
        }
        if (isHelmRecord(denied, client)) {
            return verbs(
                    need, denied.withName(null), "to uninstall, or to drop a revision past --history-max", "delete");
        }
        if (denied.verb().equals("get") && denied.resource().endsWith("/scale")) {
            return verbs(need, denied, "a scale is usually read in order to be changed", "update");
        }
        if (denied.verb().equals("list")
                && client == Denial.Client.UNKNOWN
                && need.identity().subject().isServiceAccount()) {
            return verbs(need, denied, "if this is an informer or a cached client", "watch");
        }
        return List.of();
    }

    private static boolean isHelmRecord(Permission denied, Denial.Client client) {
        return client == Denial.Client.HELM
                && denied.resource().equals("secrets")
                && (denied.name() == null || denied.name().startsWith("sh.helm."));
    }

    private static List<Need> accessReviews(Need need) {
        return List.of(need.implying(
                Permission.of("create", "authorization.k8s.io", "subjectaccessreviews"),
                "a protected endpoint checks its caller's rights next"));
    }

    private static List<Need> lock(Policy policy, Need need) {
        Permission denied = need.permission();
        String why = "leader election reads, creates and renews its lock";
        List<Need> needs =
                new ArrayList<>(List.of(need.implying(denied.withVerb("create").withName(null), why)));
        // A refused create names no lock, but the get that came before it was allowed, perhaps by name.
        List<String> names = denied.name() != null
                ? List.of(denied.name())
                : policy.permissions(need.identity(), need.scope()).minimal().toList().stream()
                        .filter(held -> held.withName(null).equals(denied.withVerb("get")))
                        .flatMap(held -> Stream.ofNullable(held.name()))
                        .toList();
        for (String name : names) {
            needs.addAll(verbs(need, denied.withName(name), why, "get", "update"));
        }
        boolean renewsSomeLock = policy.grants(need.identity(), need.scope()).stream()
                .anyMatch(grant -> grant.rule()
                        .withResourceNames(List.of())
                        .allows(need.request().withVerb("update")));
        if (names.isEmpty() && !renewsSomeLock) {
            needs.addAll(verbs(need, denied, why, "get", "update"));
        }
        return needs;
    }

    private static List<Need> verbs(Need need, Permission target, String why, String... verbs) {
        return Stream.of(verbs)
                .map(target::withVerb)
                .filter(next -> !next.equals(need.permission()))
                .map(next -> need.implying(next, why))
                .toList();
    }
}
