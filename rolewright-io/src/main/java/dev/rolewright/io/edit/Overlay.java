package dev.rolewright.io.edit;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.source.Origin;
import dev.rolewright.io.document.Documents;
import dev.rolewright.io.edit.draft.Draft;
import dev.rolewright.io.edit.draft.NewObjects;
import dev.rolewright.io.load.FileTexts;
import dev.rolewright.io.load.Inputs;
import dev.rolewright.io.load.Loaded;
import dev.rolewright.io.load.Loader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A file of roles and bindings that is applied on top of the input. It may or may not be part of that input. */
final class Overlay {
    private final String name;
    private final Inputs inputs;
    private final Loaded input;
    private final Loaded loaded;
    private final Map<ObjectId, Role> roles = new HashMap<>();
    private final Map<ObjectId, Binding> bindings = new HashMap<>();

    Overlay(Loader loader, Loaded input, String name) {
        this.name = name;
        this.input = input;
        FileTexts files = loader.files();
        inputs = input.inputs().withPaths(List.of(name));
        boolean hasObjects =
                files.exists(name) && !Documents.parse(files.read(name)).isEmpty();
        loaded = hasObjects ? loader.load(inputs, input.snapshot()) : input;
        if (hasObjects) {
            loaded.files().roles().forEach(role -> roles.put(role.id(), role));
            loaded.files().bindings().forEach(binding -> bindings.put(binding.id(), binding));
        }
    }

    Inputs inputs() {
        return inputs;
    }

    /** The input with the overlay, as it is now, on top. */
    Loaded loaded() {
        return loaded;
    }

    /** Drafts the changes, and returns them as they apply to what the overlay already holds. */
    List<Change> edit(List<Change> changes, Draft draft) {
        List<Change> made =
                changes.stream().flatMap(change -> fitted(change).stream()).toList();
        List<Change> additions = made.stream().filter(NewObjects::isAddition).toList();
        new PlainEditor()
                .edit(
                        made.stream()
                                .filter(change -> !NewObjects.isAddition(change))
                                .toList(),
                        draft);
        if (!additions.isEmpty()) {
            new NewObjects(draft).addToFile(additions, name, AssumedRelease.heading(input, additions));
        }
        return made;
    }

    private List<Change> fitted(Change change) {
        Role role = roles.get(change.target());
        Binding binding = bindings.get(change.target());
        if (change instanceof Change.AddRole added && role != null) {
            List<Rule> missing = PermissionSet.ofRules(added.role().rules())
                    .minus(PermissionSet.ofRules(role.rules()))
                    .toRules();
            return missing.isEmpty() ? List.of() : List.of(new Change.AddRules(role, missing));
        }
        if (change instanceof Change.AddBinding added && binding != null) {
            // Sharing a name with another identity's binding would give each the other's rules.
            if (!binding.roleRef().equals(added.binding().roleRef())
                    || !binding.subjects().equals(added.binding().subjects())) {
                throw Draft.cannot(
                        change, name + " holds another binding of that name", "Give " + name + " with -f too.");
            }
            return List.of();
        }
        boolean inOverlay = (role != null || binding != null) && change.place() instanceof Origin.InFile;
        if (!NewObjects.isAddition(change) && !inOverlay) {
            throw Draft.cannot(
                    change, "an overlay can only add roles and bindings", "Leave out --overlay to edit the source.");
        }
        return List.of(change);
    }
}
