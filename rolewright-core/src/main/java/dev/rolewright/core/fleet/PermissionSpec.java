package dev.rolewright.core.fleet;

import dev.rolewright.core.model.LabelSelector;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.source.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** A ClusterPermission's spec, with names filled in and the singular and plural spellings folded together. */
public final class PermissionSpec {
    /** One item of the spec, which yields an object in each of its places. */
    sealed interface Entry {
        /** As the spec spells it, such as {@code roleBindings[2]}. */
        String path();

        String kind();

        String name();

        Place place();

        Origin origin();
    }

    record RoleEntry(String path, String kind, String name, Place place, List<Rule> rules, Origin origin)
            implements Entry {}

    record BindingEntry(
            String path,
            String kind,
            String name,
            Place place,
            Reference roleRef,
            List<Reference> subjects,
            Origin origin)
            implements Entry {}

    private final List<RoleEntry> roles;
    private final List<BindingEntry> bindings;
    private final boolean validate;

    private PermissionSpec(List<RoleEntry> roles, List<BindingEntry> bindings, boolean validate) {
        this.roles = List.copyOf(roles);
        this.bindings = List.copyOf(bindings);
        this.validate = validate;
    }

    static PermissionSpec read(String name, Tree spec) {
        List<RoleEntry> roles = new ArrayList<>();
        List<BindingEntry> bindings = new ArrayList<>();
        if (spec.get("clusterRole").isPresent()) {
            roles.add(role("clusterRole", "ClusterRole", name, Place.CLUSTER, spec.get("clusterRole")));
        }
        each(spec, "roles", (path, entry) -> roles.add(role(path, "Role", name, Place.read(entry), entry)));
        each(spec, "clusterRoleBindings", (path, entry) -> bindings.add(clusterBinding(path, name, entry)));
        if (bindings.isEmpty() && spec.get("clusterRoleBinding").isPresent()) {
            bindings.add(clusterBinding("clusterRoleBinding", name, spec.get("clusterRoleBinding")));
        }
        each(
                spec,
                "roleBindings",
                (path, entry) -> bindings.add(binding(path, "RoleBinding", name, Place.read(entry), entry)));
        return new PermissionSpec(roles, bindings, spec.text("validate").equals("true"));
    }

    private static void each(Tree spec, String field, BiConsumer<String, Tree> action) {
        List<Tree> items = spec.get(field).items();
        for (int i = 0; i < items.size(); i++) {
            action.accept(field + "[" + i + "]", items.get(i));
        }
    }

    private static RoleEntry role(String path, String kind, String name, Place place, Tree entry) {
        return new RoleEntry(path, kind, name, place, WorkSpec.rules(entry), entry.origin());
    }

    private static BindingEntry clusterBinding(String path, String permission, Tree entry) {
        return binding(path, "ClusterRoleBinding", permission, Place.CLUSTER, entry);
    }

    private static BindingEntry binding(String path, String kind, String permission, Place place, Tree entry) {
        List<Reference> subjects = entry.list("subjects", Reference::read);
        if (subjects.isEmpty() && entry.get("subject").isPresent()) {
            subjects = List.of(Reference.read(entry.get("subject")));
        }
        Reference roleRef = entry.get("roleRef").isPresent()
                ? Reference.read(entry.get("roleRef"))
                : new Reference("", kind.equals("RoleBinding") ? "" : "ClusterRole", "", "", entry.origin());
        String name = entry.text("name").isEmpty() ? permission : entry.text("name");
        return new BindingEntry(path, kind, name, place, roleRef, subjects, entry.origin());
    }

    List<RoleEntry> roles() {
        return roles;
    }

    List<BindingEntry> bindings() {
        return bindings;
    }

    List<Entry> entries() {
        List<Entry> entries = new ArrayList<>(roles);
        entries.addAll(bindings);
        return entries;
    }

    /** Whether the roles that its bindings name are to be looked for on the managed cluster. */
    boolean validates() {
        return validate;
    }

    /** The names of the ManagedServiceAccounts among its subjects. */
    public List<String> managedAccounts() {
        List<String> names = new ArrayList<>();
        for (BindingEntry binding : bindings) {
            for (Reference subject : binding.subjects()) {
                if (subject.isManagedAccount()) {
                    names.add(subject.name());
                }
            }
        }
        return names;
    }

    public List<LabelSelector> selectors() {
        List<LabelSelector> selectors = new ArrayList<>();
        for (Entry entry : entries()) {
            LabelSelector selector = entry.place().selector();
            if (selector != null) {
                selectors.add(selector);
            }
        }
        return selectors;
    }
}
