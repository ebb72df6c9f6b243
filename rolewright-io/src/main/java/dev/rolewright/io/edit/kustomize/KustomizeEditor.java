package dev.rolewright.io.edit.kustomize;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.source.Origin;
import dev.rolewright.io.edit.draft.Draft;
import dev.rolewright.io.edit.draft.NewObjects;
import dev.rolewright.io.edit.draft.SourceEditor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Edits a kustomization's objects in their own files. What is not the user's to edit, or does not come out as meant
 * when edited there, is patched from the kustomization that was rendered.
 */
public final class KustomizeEditor implements SourceEditor {
    @Override
    public List<Change> edit(List<Change> changes, Draft draft) {
        List<Change> left = new ArrayList<>();
        Map<String, List<Change>> byRoot = new LinkedHashMap<>();
        for (Change change : changes) {
            if (change.place() instanceof Origin.Rendered place && place.tool().equals(Origin.Rendered.KUSTOMIZE)) {
                byRoot.computeIfAbsent(place.root(), absent -> new ArrayList<>())
                        .add(change);
            } else {
                left.add(change);
            }
        }
        // Two overlays of one base may call for the same edit in it.
        Set<String> made = new HashSet<>();
        byRoot.forEach((root, own) -> edit(new Build(root, draft), own, made));
        return left;
    }

    /** Lists a file among the resources of the kustomization at that root, unless it is there. */
    public static void addResource(String root, Draft draft, String file) {
        Build build = new Build(root, draft);
        if (!build.root().field("resources").texts().contains(file)) {
            build.list(build.root(), "resources", file);
        }
    }

    private static void edit(Build build, List<Change> changes, Set<String> made) {
        build.draft().proveByAccess();
        new Additions(build).add(changes.stream().filter(NewObjects::isAddition).toList());
        InPlace inPlace = new InPlace(build, made);
        RootPatches patches = new RootPatches(build);
        for (Change change : changes) {
            if (!NewObjects.isAddition(change) && !change.accept(inPlace)) {
                change.accept(patches);
            }
        }
        patches.write();
    }
}
