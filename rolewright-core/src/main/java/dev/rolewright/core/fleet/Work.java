package dev.rolewright.core.fleet;

import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.source.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A ManifestWork, and what its agent last reported.
 *
 * @param isExact false if its spec holds more than its contents, such as a delete option or a foreign object
 * @param applied the agent's verdict on the whole work, perhaps on an earlier generation of it
 * @param results the agent's verdict on each object of that generation
 */
public record Work(
        String cluster,
        String name,
        long generation,
        Owner owner,
        boolean isDeleting,
        Contents contents,
        boolean isExact,
        @Nullable Condition applied,
        Map<ObjectId, Result> results,
        Origin origin) {
    public static final String GROUP = "work.open-cluster-management.io";
    public static final String KIND = "ManifestWork";

    /** The owner reference that controls a work; all empty if there is none. */
    public record Owner(String kind, String name, String uid) {
        static Owner read(Tree metadata) {
            for (Tree owner : metadata.get("ownerReferences").items()) {
                if (owner.text("controller").equals("true")) {
                    return new Owner(owner.text("kind"), owner.text("name"), owner.text("uid"));
                }
            }
            return new Owner("", "", "");
        }
    }

    /**
     * The agent's verdict on one object.
     *
     * @param available "True" or "False" once the agent has looked for it, which it does only after applying the work
     */
    public record Result(@Nullable Condition applied, String available) {
        boolean refusesRoleRef() {
            return applied != null && !applied.isTrue() && applied.message().contains("cannot change roleRef");
        }
    }

    public static Work read(String cluster, Tree object) {
        Tree metadata = object.get("metadata");
        Tree status = object.get("status");
        WorkSpec.Reading spec = WorkSpec.read(object.get("spec"));
        return new Work(
                cluster,
                metadata.text("name"),
                metadata.number("generation"),
                Owner.read(metadata),
                metadata.get("deletionTimestamp").isPresent(),
                spec.contents(),
                spec.isExact(),
                Condition.find("Applied", status.get("conditions")),
                results(status),
                object.origin());
    }

    private static Map<ObjectId, Result> results(Tree status) {
        Map<ObjectId, Result> results = new HashMap<>();
        for (Tree manifest : status.get("resourceStatus").get("manifests").items()) {
            Tree resource = manifest.get("resourceMeta");
            Condition available = Condition.find("Available", manifest.get("conditions"));
            results.put(
                    WorkSpec.id(resource.text("kind"), resource),
                    new Result(
                            Condition.find("Applied", manifest.get("conditions")),
                            available == null ? "" : available.status()));
        }
        return Map.copyOf(results);
    }

    /** Whether the agent's report is about the present spec. An agent that names no generation is taken at its word. */
    public boolean isReported() {
        return applied != null && (applied.observedGeneration() == generation || applied.observedGeneration() == 0);
    }

    public boolean hasRefusedRoleRef() {
        return results.values().stream().anyMatch(Result::refusesRoleRef);
    }

    /** If not, it {@link #belongsTo} no permission. */
    public boolean mayBeAPermissions() {
        return owner.kind().isEmpty() ? isExact : owner.kind().equals(ClusterPermission.KIND);
    }

    /** Whether that permission may write it: it is the owner, or this is its work with the owner reference lost. */
    public boolean belongsTo(ClusterPermission permission) {
        if (permission.uid().isEmpty()) {
            return permissionName().equals(permission.name());
        }
        return owner.kind().isEmpty()
                ? isExact && name.equals(permission.workName())
                : owner.kind().equals(ClusterPermission.KIND) && owner.uid().equals(permission.uid());
    }

    /** The name of the permission that it is for, as far as its owner or else its own name tells. */
    String permissionName() {
        if (owner.kind().isEmpty()) {
            return isExact ? name.substring(0, Math.max(0, name.lastIndexOf('-'))) : "";
        }
        return owner.kind().equals(ClusterPermission.KIND) ? owner.name() : "";
    }

    /** Whether writing those contents would change nothing. */
    boolean holds(Contents wanted) {
        return isExact && !owner.kind().isEmpty() && contents.means(wanted);
    }

    /** The objects that it writes, as keys of an index. */
    public List<Claim> claims() {
        return contents.written().stream().map(id -> Claim.on(cluster, id)).toList();
    }
}
