package dev.rolewright.core.query;

import dev.rolewright.core.finding.CannotRun;
import dev.rolewright.core.model.ApiCatalog;
import dev.rolewright.core.model.ApiResource;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A resource as rules spell it.
 *
 * @param known its entry in the catalogue; null for {@code *}, and for a type whose CRD is not at hand
 */
public record ResourceType(
        String group, String resource, @Nullable ApiResource known) {
    private static final List<String> FOR_NO_ONE_OBJECT =
            List.of("create", "list", "watch", "deletecollection", Rule.ALL);

    /** What is authorized under a resource's name, although discovery does not list it, or no longer does. */
    private static final ApiCatalog UNSERVED = new ApiCatalog(List.of(
            unserved("", "users", "User"),
            unserved("", "groups", "Group"),
            unserved("authentication.k8s.io", "uids", "UID"),
            unserved("authentication.k8s.io", "userextras", "UserExtra"),
            unserved("certificates.k8s.io", "signers", "Signer"),
            unserved("policy", "podsecuritypolicies", "PodSecurityPolicy", "psp"),
            unserved("security.openshift.io", "securitycontextconstraints", "SecurityContextConstraints", "scc")));

    static ResourceType of(ApiResource resource) {
        return new ResourceType(resource.group(), resource.name(), resource);
    }

    /**
     * Looks up {@code TYPE[.VERSION][.GROUP]} as kubectl does: by plural, singular, kind or short name. A star is taken
     * as it stands, and so, as for kubectl, a lone one is in the core group.
     */
    static Optional<ResourceType> find(String typed, ApiCatalog catalog) {
        String word = word(typed);
        String group = group(typed);
        if (word.equals(Rule.ALL)) {
            return Optional.of(new ResourceType(group == null ? "" : group, word, null));
        }
        // OpenShift serves users and groups, but impersonation is checked against those of the core group.
        List<ApiResource> candidates = new ArrayList<>(catalog.spelled(word));
        candidates.addAll(
                word.equals("users") || word.equals("groups") ? 0 : candidates.size(), UNSERVED.spelled(word));
        for (ApiResource candidate : candidates) {
            if (group == null || candidate.group().equals(group)) {
                return Optional.of(of(candidate));
            }
        }
        for (ApiResource candidate : candidates) {
            if (Rule.ALL.equals(group)) {
                return Optional.of(new ResourceType(Rule.ALL, candidate.name(), candidate));
            }
            if (candidate.group().startsWith(group + ".")) {
                return Optional.of(of(candidate));
            }
        }
        return Optional.empty();
    }

    /**
     * Like {@link #find}, but a type that the catalogue lacks is taken as the snapshot's rules spell it, or else as typed.
     *
     * @throws CannotRun if no group was typed and the rules have that resource in several
     */
    public static ResourceType resolve(String typed, Snapshot snapshot) {
        Optional<ResourceType> found = find(typed, snapshot.catalog());
        if (found.isPresent()) {
            return found.get();
        }
        String word = word(typed);
        String resource = word.toLowerCase(Locale.ROOT);
        String plural = ApiCatalog.conventionalPlural(word);
        if (groupsInRules(resource, snapshot).isEmpty()
                && (!groupsInRules(plural, snapshot).isEmpty()
                        || (!word.equals(resource) && !resource.endsWith("s")))) {
            resource = plural;
        }
        String group = group(typed);
        return new ResourceType(
                group != null ? group : onlyGroup(resource, groupsInRules(resource, snapshot)), resource, null);
    }

    /** The type to which an entry of a rule belongs. */
    public static ResourceType inRule(String group, String entry, ApiCatalog catalog) {
        ApiResource known =
                catalog.find(group, entry).or(() -> UNSERVED.find(group, entry)).orElse(null);
        return new ResourceType(group, Rule.parentOf(entry), known);
    }

    /** Whether a RoleBinding can put any part of the permission into effect. */
    public static boolean worksInANamespace(Permission permission, ApiCatalog catalog) {
        ResourceType type = inRule(permission.group(), permission.resource(), catalog);
        for (String verb : permission.verb().equals(Rule.ALL) ? List.of("get", "bind") : List.of(permission.verb())) {
            if (type.reach(verb, permission.resource().contains("/")) != Query.Reach.CLUSTER_ONLY) {
                return !permission.isUrl();
            }
        }
        return false;
    }

    /** Which RoleBindings can allow a request that does not name its object. */
    public Query.Reach reach(String verb, boolean onSubresource) {
        // Binding a ClusterRole and using a pod policy are checked in the namespace of the binding or the pod.
        if (!isClusterScoped() || verb.equals("use") || (verb.equals("bind") && resource.equals("clusterroles"))) {
            return Query.Reach.ANY_NAMESPACE;
        }
        // A request for one Namespace counts as a request inside it.
        boolean forOne = onSubresource || !FOR_NO_ONE_OBJECT.contains(verb);
        return isNamespaces() && forOne ? Query.Reach.OWN_NAMESPACE : Query.Reach.CLUSTER_ONLY;
    }

    /** False also where the scope is not known. */
    boolean isClusterScoped() {
        return known != null && !known.namespaced();
    }

    private boolean isNamespaces() {
        return group.isEmpty() && resource.equals("namespaces");
    }

    @Override
    public String toString() {
        return group.isEmpty() ? resource : resource + "." + group;
    }

    private static String onlyGroup(String resource, SortedSet<String> groups) {
        if (groups.size() > 1 && !groups.contains("")) {
            throw new CannotRun(
                    "ambiguous-type",
                    "the type " + resource + " is not known, and rules name it in " + String.join(" and in ", groups),
                    "Add its group, as in " + resource + "." + groups.first() + ".");
        }
        return groups.isEmpty() ? "" : groups.first();
    }

    private static SortedSet<String> groupsInRules(String resource, Snapshot snapshot) {
        SortedSet<String> groups = new TreeSet<>();
        for (Role role : snapshot.roles()) {
            for (Rule rule : role.rules()) {
                if (rule.resources().contains(resource)) {
                    groups.addAll(rule.apiGroups());
                }
            }
        }
        groups.remove(Rule.ALL);
        return groups;
    }

    private static String word(String typed) {
        int dot = typed.indexOf('.');
        return dot < 0 ? typed : typed.substring(0, dot);
    }

    /** Null if none was typed. The version, which plays no part in authorization, is dropped. */
    private static @Nullable String group(String typed) {
        int dot = typed.indexOf('.');
        return dot < 0
                ? null
                : typed.substring(dot + 1)
                        .toLowerCase(Locale.ROOT)
                        .replaceFirst("^v\\d+((alpha|beta)\\d+)?(\\.|$)", "");
    }

    private static ApiResource unserved(String group, String name, String kind, String... shortNames) {
        return new ApiResource(
                group, name, kind.toLowerCase(Locale.ROOT), kind, List.of(shortNames), false, List.of(), Map.of());
    }
}
