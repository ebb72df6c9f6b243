package dev.rolewright.io.edit.chart;

import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Manifest;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Snapshot;
import dev.rolewright.core.model.Subject;
import java.util.Map;
import java.util.TreeMap;

/** Hooks come and go, so a grant must be there in time for them, and must outlast them for anything else. */
final class Hooks {
    private static final String EVENTS = "helm.sh/hook";
    private static final String WEIGHT = "helm.sh/hook-weight";
    private static final String DELETE_POLICY = "helm.sh/hook-delete-policy";

    private final Snapshot snapshot;

    Hooks(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    /** Whether what that role grants would be gone while an account that it is bound to still runs. */
    boolean outlive(Role role) {
        for (Binding binding : snapshot.bindings()) {
            if (binding.roleId().equals(role.id())
                    && (isFleeting(role.metadata()) || isFleeting(binding.metadata()))
                    && binding.subjects().stream().anyMatch(this::keepsRunning)) {
                return true;
            }
        }
        return false;
    }

    /** The annotations of a new role or binding for that account, which is written beside that object. */
    Map<String, String> like(Manifest neighbour, Subject account) {
        Map<String, String> hooks = new TreeMap<>(neighbour.metadata().annotations());
        hooks.keySet().removeIf(key -> !key.startsWith(EVENTS));
        if (isFleeting(neighbour.metadata()) && keepsRunning(account)) {
            if (!isInstalled(neighbour.metadata())) {
                return Map.of();
            }
            hooks.remove(DELETE_POLICY);
        }
        if (hooks.containsKey(EVENTS) && !neighbour.group().equals(Role.API_GROUP)) {
            String weight = hooks.getOrDefault(WEIGHT, "0");
            hooks.put(WEIGHT, String.valueOf((weight.matches("[-+]?\\d{1,9}") ? Integer.parseInt(weight) : 0) - 1));
        }
        return hooks;
    }

    private boolean keepsRunning(Subject account) {
        return snapshot.workloads().stream()
                .anyMatch(workload -> workload.identity().subject().equals(account)
                        && !workload.metadata().annotations().containsKey(EVENTS));
    }

    private static boolean isFleeting(Metadata object) {
        return object.annotations().containsKey(EVENTS)
                && (!isInstalled(object)
                        || object.annotations().getOrDefault(DELETE_POLICY, "").contains("hook-succeeded"));
    }

    private static boolean isInstalled(Metadata hook) {
        return hook.annotations().getOrDefault(EVENTS, "").contains("-install");
    }
}
