package dev.rolewright.core.risk;

import dev.rolewright.core.finding.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The ways to steer or disrupt what others do: admission, the API itself, configuration, traffic and deletion. */
final class ControlRisks {
    private static final String AWS_AUTH = "aws-auth";
    private static final List<String> SYSTEM_MAPS =
            List.of("coredns", "kube-proxy", "extension-apiserver-authentication");

    private ControlRisks() {}

    static void inspect(Inspection found) {
        admission(found);
        apiExtension(found);
        systemConfig(found);
        disruption(found);
    }

    private static void admission(Inspection found) {
        Rights rights = found.rights;
        Held mutating = rights.of(Right.WRITE_MUTATING_WEBHOOKS)
                .or(rights.of(Right.WRITE_MUTATING_POLICIES).and(rights.of(Right.WRITE_MUTATING_BINDINGS)));
        if (mutating.any()) {
            found.takesOver(
                    RiskKind.MUTATING_ADMISSION,
                    mutating,
                    "can rewrite objects as they are admitted" + through(mutating),
                    List.of(Target.CLUSTER_ADMIN));
        }
        Held validating = rights.of(Right.CHANGE_VALIDATION);
        if (validating.any()) {
            found.exposes(
                    RiskKind.VALIDATING_ADMISSION,
                    Severity.HIGH,
                    validating,
                    "can change what admission sees and refuses" + through(validating));
        }
    }

    private static String through(Held held) {
        return held.all() ? "" : ", by editing " + Inspection.some(held.names());
    }

    private static void apiExtension(Inspection found) {
        Held change = found.rights.ofAny(Right.CHANGE_API_SERVICES, Right.CHANGE_DEFINITIONS);
        if (change.any()) {
            found.exposes(
                    RiskKind.API_EXTENSION,
                    change.all() ? Severity.HIGH : Severity.LOW,
                    change,
                    "can change which APIs the cluster serves" + through(change));
        }
    }

    private static void systemConfig(Inspection found) {
        Held edit = found.scope.includes(Terrain.KUBE_SYSTEM) ? found.rights.of(Right.EDIT_CONFIG_MAPS) : Held.NOT;
        if (edit.names().contains(AWS_AUTH) || (edit.all() && found.terrain.isEks())) {
            found.takesOver(
                    RiskKind.SYSTEM_CONFIG,
                    edit,
                    "can map itself to any group in ConfigMap kube-system/aws-auth",
                    List.of(Target.CLUSTER_ADMIN));
            return;
        }
        Held system = edit.all() ? edit : edit.limitedTo(SYSTEM_MAPS);
        if (system.any()) {
            // Nothing here proves that the cluster is not EKS, where every ConfigMap includes aws-auth.
            found.add(
                    RiskKind.SYSTEM_CONFIG,
                    Severity.HIGH,
                    system,
                    "can edit "
                            + (system.all()
                                    ? "the cluster's own ConfigMaps, such as coredns,"
                                    : Inspection.objects("ConfigMap", system))
                            + " in namespace kube-system",
                    system.all(),
                    List.of());
        }
    }

    private static void disruption(Inspection found) {
        Rights rights = found.rights;
        medium(
                found,
                RiskKind.TRAFFIC_REDIRECT,
                rights.ofAny(Right.WRITE_SERVICES, Right.EDIT_ADDRESSES, Right.WRITE_SLICES, Right.WRITE_INGRESSES),
                "can redirect traffic");
        medium(
                found,
                RiskKind.NETWORK_BYPASS,
                rights.ofAny(Right.TUNNEL, Right.CHANGE_NETWORK_POLICIES),
                "can reach closed ports");
        if (found.scope.isCluster() && rights.of(Right.CREATE_VOLUMES).all()) {
            found.exposes(
                    RiskKind.DORMANT_VERB,
                    Severity.LOW,
                    rights.of(Right.CREATE_VOLUMES),
                    "can create a volume that points at a node's disk, for any pod that claims it");
        }
        medium(
                found,
                RiskKind.CONFIG_WRITE,
                rights.ofAny(Right.EDIT_CONFIG_MAPS, Right.EDIT_SECRETS),
                "can change the configuration that pods read");
        massDelete(found);
    }

    private static void massDelete(Inspection found) {
        Held data = (found.scope.isCluster()
                        ? found.rights.ofAny(Right.DELETE_NAMESPACES, Right.DELETE_INFRASTRUCTURE)
                        : found.rights.of(Right.DELETE_NAMESPACES))
                .ifAll();
        Held events = found.rights.of(Right.DELETE_EVENTS).ifAll();
        List<String> kinds = !data.any() ? List.of() : found.scope.isCluster() ? kindsIn(data) : List.of("namespaces");
        if (data.any() || events.any()) {
            String what = !data.any() ? "events" : found.scope.isCluster() ? String.join(", ", kinds) : "everything";
            List<String> reached = new ArrayList<>(kinds);
            // A namespace takes its events with it.
            if (events.any() || kinds.contains("namespaces")) {
                reached.add("events");
            }
            found.exposes(
                    RiskKind.MASS_DELETE,
                    Severity.MEDIUM,
                    new Held(data.or(events).grants(), reached),
                    "can delete " + what + " " + found.scope);
        }
    }

    private static List<String> kindsIn(Held held) {
        return Stream.of("namespaces", "nodes", "persistentvolumes")
                .filter(resource ->
                        held.grants().stream().anyMatch(grant -> grant.rule().hasResource(resource, "")))
                .toList();
    }

    private static void medium(Inspection found, RiskKind kind, Held held, String action) {
        if (held.all()) {
            found.exposes(kind, Severity.MEDIUM, held, action + " " + found.scope);
        }
    }
}
