package dev.rolewright.core.trim;

import dev.rolewright.core.engine.Overlap;
import dev.rolewright.core.learn.Usage;
import dev.rolewright.core.learn.Usage.Activity;
import dev.rolewright.core.learn.Usage.Call;
import dev.rolewright.core.learn.Usage.Manner;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Verbs;
import dev.rolewright.core.need.Evidence;
import dev.rolewright.core.need.Need;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** What can be in use though this log does not show it: checks that are no requests, and requests that it leaves out. */
final class BlindSpots {
    /** A permission that silence says nothing about, and why. */
    record Spot(Permission permission, String reason) {}

    private static final String ADMISSION = "admission checks it, and no audit log shows that";
    private static final String ELSEWHERE = "kubelets and metrics endpoints check it, and no audit log shows that";
    private static final Set<String> CONTROL_PLANE =
            Set.of("system:apiserver", "system:kube-controller-manager", "system:kube-scheduler");

    /** The control plane alone works with dozens. */
    private static final int FEW_RESOURCES = 8;

    private final List<Spot> spots = new ArrayList<>();
    private final Set<String> verbs = new HashSet<>();
    private final Set<String> resources = new TreeSet<>();
    private boolean showsServersWatch;

    BlindSpots(Usage usage) {
        spots.add(new Spot(Permission.of("update", Rule.ALL, "*/finalizers"), ADMISSION));
        for (String resource : List.of("securitycontextconstraints", "podsecuritypolicies")) {
            spots.add(new Spot(Permission.of("use", Rule.ALL, resource), ADMISSION));
        }
        for (String verb : List.of("sign", "attest")) {
            spots.add(new Spot(Permission.of(verb, "certificates.k8s.io", "signers"), ADMISSION));
        }
        spots.add(new Spot(Permission.of("approve", "cert-manager.io", "signers"), ADMISSION));
        for (String part : List.of("proxy", "metrics", "stats", "log", "spec", "pods", "healthz", "configz")) {
            spots.add(new Spot(Permission.of(Rule.ALL, "", "nodes/" + part), ELSEWHERE));
        }
        spots.add(new Spot(Permission.ofUrl("get", "/metrics*"), ELSEWHERE));
        spots.add(new Spot(
                Permission.of("impersonate", "", "groups").withName(Identity.AUTHENTICATED),
                "the log shows this group whether or not it was asked for"));
        addOmittedResources(usage);
    }

    /** Audit policies often drop the two busiest resources. A cluster's own components are never done with either. */
    private void addOmittedResources(Usage usage) {
        boolean showsServer = false;
        boolean showsNodes = false;
        for (Activity activity : usage.activities()) {
            boolean isServer = CONTROL_PLANE.contains(activity.identity().user());
            showsServer |= isServer;
            showsNodes |= activity.identity().user().startsWith("system:node:");
            for (Call call : activity.calls()) {
                resources.add(call.request().isUrl() ? "URLs" : call.request().resource());
                showsServersWatch |= isServer && call.request().verb().equals("watch");
                verbs.add(call.manner() == Manner.REFUSED ? "" : call.request().verb());
            }
        }
        if (showsNodes && !resources.contains("events")) {
            for (String verb : List.of("create", "patch")) {
                spots.add(new Spot(Permission.of(verb, Rule.ALL, "events"), "the log's policy leaves events out"));
            }
        }
        if ((showsNodes || showsServer) && !resources.contains("leases")) {
            for (String verb : List.of("get", "create", "update")) {
                spots.add(new Spot(
                        Permission.of(verb, "coordination.k8s.io", "leases"), "the log's policy leaves leases out"));
            }
        }
    }

    /** The parts of a granted permission that are to stay. A wildcard for all resources means none of them. */
    List<Spot> within(Permission granted) {
        List<Spot> found = new ArrayList<>();
        for (Spot spot : spots) {
            Permission common = Overlap.of(granted, spot.permission());
            boolean meant = !granted.resource().equals(Rule.ALL)
                    || granted.verb().equals("use")
                    || !(spot.reason().equals(ADMISSION) || spot.reason().equals(ELSEWHERE));
            boolean byName = spot.permission().name() == null || granted.name() != null;
            if (common != null && meant && byName) {
                found.add(new Spot(common, spot.reason()));
            }
        }
        return found;
    }

    /** Why the log cannot be all that the identity did, if that is plain. */
    Optional<String> omission(Activity activity) {
        if (verbs.stream().allMatch(String::isEmpty)) {
            return Optional.of("the log holds only refused requests");
        }
        if (verbs.stream().noneMatch(Verbs.READS::contains)) {
            return Optional.of("the log holds no get, list or watch, so its policy leaves reads out");
        }
        if (showsServersWatch && !resources.contains("leases") && resources.size() < FEW_RESOURCES) {
            return Optional.of("even of the control plane's requests, the log's policy lets through only those for "
                    + String.join(", ", resources));
        }
        Set<String> own = new HashSet<>();
        for (Call call : activity.calls()) {
            own.add(call.request().verb());
        }
        return own.contains("update") && own.stream().noneMatch(Verbs.READS::contains) && !own.contains("create")
                ? Optional.of(activity.identity()
                        + " updates objects that it is never seen to read, so the log's policy leaves its reads out")
                : Optional.empty();
    }

    /** Whoever writes an object's status is its controller, and may make it the owner of others. */
    static List<Need> ofAController(Activity activity) {
        List<Need> needs = new ArrayList<>();
        if (activity.calls().stream()
                .noneMatch(call -> call.request().verb().equals("create") || call.manner() == Manner.CREATED)) {
            return needs;
        }
        for (Call call : activity.calls()) {
            Request request = call.request();
            if (request.subresource().equals("status")
                    && !Verbs.READS.contains(request.verb())
                    && call.manner() != Manner.REFUSED) {
                Permission finalizers = Permission.of("update", request.group(), request.resource() + "/finalizers");
                needs.add(Need.toUse(
                        activity.identity(), request.scope(), finalizers, Evidence.inferred(ADMISSION, call.first())));
            }
        }
        return needs;
    }
}
