package dev.rolewright.core.diagnosis;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Permission;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the author of a mistake plainly meant. Where nothing was, it is empty, and the least rule is the fix.
 *
 * @param changes the repair of the mistake, whole
 * @param alsoMeant permissions meant at the request's scope that no edit in place can grant
 * @param spelledOut whether the manifests themselves give these rights to this identity, however mistakenly
 * @param actor the account that should be making the request, where that is another
 */
public record Remedy(
        List<Change> changes,
        List<Permission> alsoMeant,
        boolean spelledOut,
        @Nullable Identity actor) {
    static final Remedy NONE = new Remedy(List.of(), List.of(), false, null);

    public static Remedy spelledOut(List<Change> changes) {
        return new Remedy(changes, List.of(), true, null);
    }

    static Remedy surmised(List<Change> changes) {
        return new Remedy(changes, List.of(), false, null);
    }
}
