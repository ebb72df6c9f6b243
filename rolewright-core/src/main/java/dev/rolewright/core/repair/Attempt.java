package dev.rolewright.core.repair;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.change.Changes;
import dev.rolewright.core.diagnosis.Diagnoser;
import dev.rolewright.core.diagnosis.Diagnosis;
import dev.rolewright.core.diagnosis.Remedy;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.need.Evidence;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.need.Needs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** One try at some needs: first repair what was meant, then add the least for the rest. */
final class Attempt {
    private static final int MISTAKES_OF_A_REQUEST = 3;

    private final Policy written;
    private final RepairedPolicy repairing;
    private final Predicate<Metadata> mayEdit;
    private final boolean trustLog;
    private final List<Need> needs;
    private final List<Repair.Left> left = new ArrayList<>();
    private final Map<Identity, Set<Identity>> actors = new HashMap<>();
    private final SideAttempts sideAttempts;

    /** The policy that is diagnosed. It may lack edits of roles that only the users in {@link #waiting} hold. */
    private Policy seen;

    private Diagnoser diagnoser;
    private final Set<String> waiting = new HashSet<>();

    /** Without {@code trustLog}, a need that rests on a log gets only what the manifests spell out. */
    Attempt(Policy policy, List<Need> wanted, List<Change> agreed, Predicate<Metadata> mayEdit, boolean trustLog) {
        this.mayEdit = mayEdit;
        this.trustLog = trustLog;
        written = policy;
        repairing = new RepairedPolicy(policy);
        agreed.forEach(repairing::add);
        seen = repairing.policy();
        diagnoser = new Diagnoser(seen, written);
        sideAttempts = new SideAttempts(policy, wanted);
        needs = new ArrayList<>(wanted);
        // A binding made for a cluster-wide need serves the namespaced ones too, but not the reverse.
        needs.sort(Comparator.comparing(need -> !need.scope().isCluster()));
        repairWhatWasMeant();
        needs.replaceAll(need -> actorsFor(need.identity()).stream()
                .findFirst()
                .map(need::withIdentity)
                .orElse(need));
        List<Need> rest = Needs.unmet(
                repairing.policy(), needs.stream().filter(this::isTrusted).toList());
        LeastGrants.meeting(repairing.policy(), rest, mayEdit, sideAttempts).forEach(repairing::add);
    }

    Policy policy() {
        return repairing.policy();
    }

    List<Change> changes() {
        return repairing.changes();
    }

    /** The needs as they ended up: with the account that will make the request, and with what was meant beside them. */
    List<Need> granted() {
        return needs.stream().distinct().toList();
    }

    /** The accounts that should be making an identity's requests, where those are others. */
    Set<Identity> actorsFor(Identity identity) {
        return actors.getOrDefault(identity, Set.of());
    }

    List<Repair.Left> left() {
        return left;
    }

    /**
     * A pass repairs one mistake of each user, as looking at the repaired policy costs as much as loading it. A request
     * can suffer from several, each hidden by the one before.
     */
    private void repairWhatWasMeant() {
        int[] repairs = new int[needs.size()];
        List<Integer> open = IntStream.range(0, needs.size()).boxed().toList();
        while (!open.isEmpty()) {
            List<Integer> later = new ArrayList<>();
            for (int index : open) {
                String user = needs.get(index).identity().user();
                if (waiting.contains(user) || (repair(index) && ++repairs[index] < MISTAKES_OF_A_REQUEST)) {
                    later.add(index);
                }
            }
            waiting.clear();
            refresh();
            open = later;
        }
    }

    /** Returns whether the need, or the policy, has changed. */
    private boolean repair(int index) {
        Need need = needs.get(index);
        if (Needs.isMet(seen, need)) {
            return false;
        }
        Diagnosis diagnosis = diagnoser.diagnose(need.identity(), need.request());
        Remedy remedy = diagnosis.remedy();
        if ((!remedy.spelledOut() && !isTrusted(need))
                || !sideAttempts.excess(need, diagnosis, seen).isEmpty()) {
            return false;
        }
        Identity actor = remedy.actor();
        if (actor != null) {
            moveTo(actor, need, diagnosis);
            needs.set(index, need.withIdentity(actor));
        }
        boolean changed = actor != null || apply(need, diagnosis);
        if (changed) {
            waiting.add(need.identity().user());
        }
        return changed;
    }

    private void refresh() {
        if (!seen.equals(repairing.policy())) {
            seen = repairing.policy();
            diagnoser = new Diagnoser(seen, written);
        }
    }

    private void moveTo(Identity actor, Need need, Diagnosis diagnosis) {
        List<Change> changes = diagnosis.remedy().changes();
        if (!changes.isEmpty() && changes.stream().allMatch(change -> change.isAllowedBy(mayEdit))) {
            make(changes);
        } else if (!actors.containsKey(need.identity())) {
            left.add(new Repair.Left(need, diagnosis.message() + " " + diagnosis.help()));
        }
        actors.computeIfAbsent(need.identity(), absent -> new LinkedHashSet<>()).add(actor);
    }

    /** Returns whether the policy changed. A repair that may not be made becomes the needs that it would have met. */
    private boolean apply(Need need, Diagnosis diagnosis) {
        Remedy remedy = diagnosis.remedy();
        addMeant(need, diagnosis, need.scope(), remedy.alsoMeant());
        if (remedy.changes().isEmpty()) {
            return false;
        }
        boolean permitted = remedy.changes().stream()
                .allMatch(change -> mayMake(change, need.identity().subject()));
        // Such an edit reaches nobody else, so there is nothing to weigh, and no other user's turn need wait for it.
        if (permitted
                && remedy.spelledOut()
                && remedy.changes().stream().allMatch(Change.ReplaceRule.class::isInstance)) {
            remedy.changes().forEach(repairing::add);
            return true;
        }
        Policy repaired = Policy.of(Changes.apply(repairing.policy().snapshot(), remedy.changes()));
        // A guess at what was meant is never worth the cluster, whoever would get it; the least rule will do.
        if (!remedy.spelledOut()
                && !new Baseline(repairing.policy()).to(repaired).takeovers().isEmpty()) {
            return false;
        }
        List<Gain> gains = Gain.between(repairing.policy(), repaired);
        if (permitted && gains.stream().noneMatch(gain -> gain.subject().isCatchAll())) {
            make(remedy.changes());
            return true;
        }
        for (Gain gain : gains) {
            if (gain.subject().matches(need.identity()) && gain.scope().includes(need.scope())) {
                addMeant(
                        need,
                        diagnosis,
                        gain.subject().isGroup() ? need.scope() : gain.scope(),
                        gain.permissions().toList());
            }
        }
        return false;
    }

    /** A new rule never holds a wildcard, even where the one that it stands in for does. */
    private void addMeant(Need need, Diagnosis diagnosis, Scope scope, List<Permission> permissions) {
        Identity identity = need.identity();
        // What the manifests spell out for a group is this user's only if the log is right about the groups.
        boolean claimsGroups = !Identity.of(identity.user()).groups().containsAll(identity.groups());
        boolean fromLog = need.evidence().fromLog() && (!diagnosis.remedy().spelledOut() || claimsGroups);
        Evidence meant = new Evidence(Evidence.Basis.INFERRED, "meant by the manifests", diagnosis.origin(), fromLog);
        permissions.stream()
                .filter(permission -> !permission.hasWildcard())
                .forEach(permission -> needs.add(Need.toUse(identity, scope, permission, meant)));
    }

    private boolean mayMake(Change change, Subject subject) {
        return change.isAllowedBy(mayEdit)
                && (!(change instanceof Change.ReplaceRule edit)
                        || new Ownership(seen).reachesOnly(edit.role(), subject));
    }

    private void make(List<Change> changes) {
        changes.forEach(repairing::add);
        refresh();
    }

    private boolean isTrusted(Need need) {
        return trustLog || !need.evidence().fromLog();
    }
}
