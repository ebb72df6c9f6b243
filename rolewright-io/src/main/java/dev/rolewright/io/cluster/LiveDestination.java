package dev.rolewright.io.cluster;

import dev.rolewright.core.engine.Escalation;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Manifest;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Snapshot;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.plan.Destination;
import dev.rolewright.core.plan.Installation;
import dev.rolewright.core.plan.ObjectSet;
import dev.rolewright.core.plan.Preflight;
import dev.rolewright.core.plan.Presence;
import dev.rolewright.core.query.Verdict;
import dev.rolewright.io.document.Node;
import dev.rolewright.io.manifest.Manifests;
import dev.rolewright.io.render.Json;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks a cluster about an installation: first what is cheap, then only what the answer still hangs on. */
final class LiveDestination {
    /** Each collects the one before it. */
    private static final List<String> NESTED_ROLES = List.of("view", "edit", "admin");

    private final LiveCluster cluster;
    private final Kubectl kubectl;
    private final Installation installation;
    private final Map<ObjectId, Presence> presence = new HashMap<>();

    LiveDestination(LiveCluster cluster, Kubectl kubectl, Installation installation) {
        this.cluster = cluster;
        this.kubectl = kubectl;
        this.installation = installation;
    }

    Destination read(Optional<Manifests> overlay) {
        installation.objects().requireKnownKinds();
        Set<Scope> scopes = scopes();
        Snapshot readable = cluster.read(Extent.rbacAt(scopes), boundRoles());
        Snapshot rbac = cluster.reviews().completedFor(installation.installer(), scopes, readable);
        Policy policy = Policy.of(overlay.map(files -> files.over(rbac)).orElse(rbac));
        policy.snapshot().manifests().forEach(object -> presence.put(object.id(), Presence.PRESENT));
        List<Manifest> namespaces = scopes.stream()
                .filter(scope -> !scope.isCluster())
                .map(scope -> ObjectSet.namespace(scope.field()))
                .toList();
        noteInhabited(overlay.map(files -> files.over(readable)).orElse(readable));
        lookUp(Stream.concat(namespaces.stream(), objectsThat(ObjectSet::isPrerequisite)));
        Preflight first = installation.check(new Destination(policy, this::presenceOf, Map.of()));
        Map<Request, Verdict> reviewed = cluster.reviews().review(installation.installer(), openRequests(first));
        if (overlay.isPresent()) {
            // The server has not seen the files, so its no settles nothing.
            reviewed.values().removeIf(verdict -> !verdict.allowed());
        }
        ownRolesHandedOn(readable)
                .forEach(bind -> reviewed.put(bind, new Verdict(true, "it is bound to that role itself")));
        Set<String> absent = namespaces.stream()
                .filter(namespace -> presenceOf(namespace) == Presence.ABSENT)
                .map(namespace -> namespace.metadata().name())
                .collect(Collectors.toSet());
        Destination destination = new Destination(policy, this::presenceOf, reviewed, absent);
        Set<String> inDoubt = installation.check(destination).missing(Need.Purpose.USE).stream()
                .map(need -> need.permission().resource())
                .collect(Collectors.toSet());
        lookUp(objectsThat(object -> installation.dependsOnPresenceOf(object)
                && inDoubt.contains(installation.objects().resourceOf(object).name())));
        return destination;
    }

    private Set<Scope> scopes() {
        Set<Scope> scopes = installation.objects().namespaces().stream()
                .map(Scope::of)
                .collect(Collectors.toCollection(TreeSet::new));
        if (installation.method().isHelm()) {
            scopes.add(installation.release());
        }
        return scopes;
    }

    /** Those that the set binds and does not bring. */
    private Set<ObjectId> boundRoles() {
        ObjectSet objects = installation.objects();
        Set<ObjectId> bound =
                objects.bindings().stream().map(Binding::roleId).collect(Collectors.toCollection(LinkedHashSet::new));
        objects.roles().forEach(role -> bound.remove(role.id()));
        return bound;
    }

    /**
     * Whoever is bound to a role, or to one that collects it, holds all of it, whatever the cluster has added to it.
     * For a built-in role that cannot be read, that is as good as {@code bind}.
     */
    private List<Request> ownRolesHandedOn(Snapshot readable) {
        if (readable.gaps().stream().noneMatch(gap -> gap.hides("ClusterRole", null))) {
            return List.of();
        }
        Policy policy = Policy.of(readable);
        List<Binding> own = policy.bindings(installation.installer());
        return installation.objects().bindings().stream()
                .filter(wanted -> policy.role(wanted.roleId()).isPresent())
                .filter(wanted -> own.stream()
                        .anyMatch(held ->
                                held.scope().includes(wanted.scope()) && collects(held.roleId(), wanted.roleId())))
                .map(Escalation::bindRequest)
                .toList();
    }

    private static boolean collects(ObjectId outer, ObjectId inner) {
        int rank = NESTED_ROLES.indexOf(inner.name());
        return outer.scope().isCluster()
                && inner.scope().isCluster()
                && (outer.equals(inner) || (rank >= 0 && NESTED_ROLES.indexOf(outer.name()) > rank));
    }

    /** Another authorizer may allow what RBAC does not, {@code bind} and {@code escalate} included. */
    private static Set<Request> openRequests(Preflight preflight) {
        return Stream.concat(preflight.missing(Need.Purpose.USE).stream(), preflight.waivers().values().stream())
                .map(Need::request)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private Presence presenceOf(Manifest object) {
        ObjectId namespace = new ObjectId(
                "Namespace", Scope.CLUSTER, object.metadata().scope().field());
        return presence.getOrDefault(
                object.id(), presence.get(namespace) == Presence.ABSENT ? Presence.ABSENT : Presence.UNKNOWN);
    }

    /** A namespace with a binding in it need not be asked for. */
    private void noteInhabited(Snapshot read) {
        read.bindings().stream()
                .map(Binding::scope)
                .filter(scope -> !scope.isCluster())
                .distinct()
                .forEach(
                        scope -> presence.put(ObjectSet.namespace(scope.field()).id(), Presence.PRESENT));
    }

    private Stream<Manifest> objectsThat(Predicate<Manifest> wanted) {
        return Stream.concat(installation.releaseNamespace().stream(), installation.objects().manifests().stream())
                .filter(wanted);
    }

    private void lookUp(Stream<Manifest> objects) {
        Map<ObjectId, Manifest> open = new LinkedHashMap<>();
        objects.filter(object -> !presence.containsKey(object.id())
                        && presenceOf(object) == Presence.UNKNOWN
                        && mayAskFor(object))
                .forEach(object -> open.putIfAbsent(object.id(), object));
        List<Manifest> askable = List.copyOf(open.values());
        if (askable.size() == 1 || (askable.size() > 1 && !askAtOnce(askable))) {
            Iterator<Manifest> object = askable.iterator();
            Kubectl.each(askable, this::ask)
                    .forEach(found -> presence.put(object.next().id(), found));
        }
    }

    /** One run of kubectl for all, which tells nothing if any is refused. */
    private boolean askAtOnce(List<Manifest> objects) {
        Reply reply = kubectl.find(objects.stream()
                .map(object -> Json.object()
                        .put("apiVersion", (object.group().isEmpty() ? "" : object.group() + "/") + object.version())
                        .put("kind", object.kind())
                        .put(
                                "metadata",
                                Json.object()
                                        .put("name", object.metadata().name())
                                        .put(
                                                "namespace",
                                                object.metadata().scope().namespace())))
                .toList());
        if (!reply.isOk()) {
            return false;
        }
        objects.forEach(object -> presence.put(object.id(), Presence.ABSENT));
        for (Node answer : reply.documents()) {
            for (Node found : answer.entry("items") == null
                    ? List.of(answer)
                    : answer.get("items").items()) {
                Node metadata = found.get("metadata");
                presence.put(
                        new ObjectId(
                                found.get("kind").text(),
                                Scope.of(metadata.get("namespace").text()),
                                metadata.get("name").text()),
                        Presence.PRESENT);
            }
        }
        return true;
    }

    /** A Secret is never asked for, as the answer would hold its data. */
    private boolean mayAskFor(Manifest object) {
        return !installation.objects().resourceOf(object).name().equals("secrets")
                && !ObjectSet.isPlaceholder(object.metadata().name())
                && (object.metadata().scope().isCluster()
                        || !ObjectSet.isPlaceholder(object.metadata().scope().field()));
    }

    private Presence ask(Manifest object) {
        String resource = installation.objects().resourceOf(object).name();
        Metadata metadata = object.metadata();
        return switch (kubectl.get(
                        Kubectl.path(object.group(), object.version(), metadata.scope(), resource, metadata.name()))
                .status()) {
            case OK -> Presence.PRESENT;
            case NOT_FOUND -> Presence.ABSENT;
            case FORBIDDEN, FAILED -> Presence.UNKNOWN;
        };
    }
}
