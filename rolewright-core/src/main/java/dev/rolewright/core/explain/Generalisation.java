package dev.rolewright.core.explain;

import dev.rolewright.core.denial.Denial;
import dev.rolewright.core.diagnosis.Cause;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.need.Evidence;
import dev.rolewright.core.need.GeneratedNames;
import dev.rolewright.core.need.Need;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns one refused request into the need behind it: the same call tomorrow may carry another name or namespace. */
final class Generalisation {
    /** Here another name is another credential, lock or privilege, so a name that is not generated is always kept. */
    private static final Set<String> GUARDED = Set.of(
            "secrets",
            "configmaps",
            "leases",
            "serviceaccounts",
            "roles",
            "rolebindings",
            "clusterroles",
            "clusterrolebindings",
            "users",
            "groups",
            "signers",
            "mutatingwebhookconfigurations",
            "validatingwebhookconfigurations",
            "customresourcedefinitions",
            "apiservices");

    /** Without its name, each of these is a far greater right. */
    private static final List<String> PRIVILEGES = List.of("bind", "escalate", "impersonate", "use");

    private final Policy policy;
    private @Nullable FixedNames fixedNames;

    Generalisation(Policy policy) {
        this.policy = policy;
    }

    Need of(Identity identity, Request request, Denial.Client client, Cause cause, Evidence evidence) {
        Permission permission = request.name().isEmpty()
                ? request.permission()
                : request.permission().withName(lastingName(identity, request, client, cause));
        return Need.toUse(identity, scope(identity, request, permission), permission, evidence);
    }

    /** Null where the name will not last. */
    private @Nullable String lastingName(Identity identity, Request request, Denial.Client client, Cause cause) {
        if (fixedNames == null) {
            fixedNames = new FixedNames(policy);
        }
        boolean fixed = client == Denial.Client.LEADER_ELECTION
                || cause == Cause.RESOURCE_NAMES_LIMIT
                || PRIVILEGES.contains(request.verb())
                || isFixed(identity, request, fixedNames);
        return fixedNames.generatedAs(request).orElse(fixed ? request.name() : null);
    }

    private boolean isFixed(Identity identity, Request request, FixedNames names) {
        if (request.name().startsWith("sh.helm.release.v1.")) {
            return false;
        }
        if (GeneratedNames.isGenerated(request.resource(), request.name())
                && !names.isDefined(request)
                && !names.isGivenTo(identity, request)) {
            // That a name looks generated is too little to open every Secret to someone who only reads one.
            return request.resource().equals("secrets")
                    && !holdsOnParent(identity, request, "list", request.scope())
                    && !holdsOnParent(identity, request, "create", request.scope());
        }
        // Whoever lists a resource learns its names at run time; an object's bookkeeping goes with the object.
        boolean discovers = holdsOnParent(identity, request, "list", request.scope())
                || (isBookkeeping(request) && holdsOnParent(identity, request, "get", request.scope()));
        return GUARDED.contains(request.resource()) || List.of("list", "watch").contains(request.verb()) || !discovers;
    }

    private Scope scope(Identity identity, Request request, Permission permission) {
        // A Role cannot exist before its namespace does, and a named rule is as narrow in a ClusterRole.
        if (request.group().isEmpty() && request.resource().equals("namespaces")) {
            return Scope.CLUSTER;
        }
        boolean reconcilesEverywhere = isBookkeeping(request)
                && permission.name() == null
                && holdsOnParent(identity, request, "watch", Scope.CLUSTER)
                && (request.group().contains(".") || holdsOnParent(identity, request, "update", Scope.CLUSTER));
        boolean recordsEverywhere = request.resource().equals("events")
                && request.verb().equals("patch")
                && holdsOnParent(identity, request, "create", Scope.CLUSTER);
        return reconcilesEverywhere || recordsEverywhere ? Scope.CLUSTER : request.scope();
    }

    private static boolean isBookkeeping(Request request) {
        return request.subresource().equals("status") || request.subresource().equals("finalizers");
    }

    private boolean holdsOnParent(Identity identity, Request request, String verb, Scope scope) {
        return policy.allows(identity, Request.of(verb, request.group(), request.resource(), scope));
    }
}
