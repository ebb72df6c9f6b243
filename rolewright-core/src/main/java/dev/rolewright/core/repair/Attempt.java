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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** One pass over some needs: first repair what was meant, then add the least for the rest. */
final class Attempt {
    private final Policy written;
    private final RepairedPolicy repairing;
    private final Predicate<Metadata> mayEdit;
    private final boolean trustLog;
    private final List<Need> needs;
    private final List<Repair.Left> left = new ArrayList<>();
    private final Map<Identity, Set<Identity>> actors = new HashMap<>();
    private final SideAttempts sideAttempts;
    private Diagnoser diagnoser;

    /** Without {@code trustLog}, a need that rests on a log gets only what the manifests spell out. */
    Attempt(Policy policy, List<Need> wanted, List<Change> agreed, Predicate<Metadata> mayEdit, boolean trustLog) {
        this.mayEdit = mayEdit;
        this.trustLog = trustLog;
        written = policy;
        repairing = new RepairedPolicy(policy);
        agreed.forEach(repairing::add);
        diagnoser = new Diagnoser(repairing.policy(), written);
        sideAttempts = new SideAttempts(policy, wanted);
        needs = new ArrayList<>(wanted);
        // A binding made for a cluster-wide need serves the namespaced ones too, but not the reverse.
        needs.sort(Comparator.comparing(need -> !need.scope().isCluster()));
        for (int i = 0; i < wanted.size(); i++) {
            repairWhatWasMeant(i);
        }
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

    /** A request can suffer from several mistakes, each hidden by the one before; three rounds find those that occur. */
    private void repairWhatWasMeant(int index) {
        for (int round = 0; round < 3 && !Needs.isMet(repairing.policy(), needs.get(index)); round++) {
            Need need = needs.get(index);
            Diagnosis diagnosis = diagnoser.diagnose(need.identity(), need.request());
            Remedy remedy = diagnosis.remedy();
            if ((!remedy.spelledOut() && !isTrusted(need))
                    || !sideAttempts.excess(need, diagnosis, repairing.policy()).isEmpty()) {
                return;
            }
            Identity actor = remedy.actor();
            if (actor != null) {
                moveTo(actor, need, diagnosis);
                needs.set(index, need.withIdentity(actor));
            } else if (!apply(need, diagnosis)) {
                return;
            }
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
        Policy repaired = Policy.of(Changes.apply(repairing.policy().snapshot(), remedy.changes()));
        // A guess at what was meant is never worth the cluster, whoever would get it; the least rule will do.
        if (!remedy.spelledOut()
                && !new Baseline(repairing.policy()).to(repaired).takeovers().isEmpty()) {
            return false;
        }
        List<Gain> gains = Gain.between(repairing.policy(), repaired);
        if (remedy.changes().stream()
                        .allMatch(change -> mayMake(change, need.identity().subject()))
                && gains.stream().noneMatch(gain -> gain.subject().isCatchAll())) {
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
                        || new Ownership(repairing.policy()).reachesOnly(edit.role(), subject));
    }

    private void make(List<Change> changes) {
        changes.forEach(repairing::add);
        diagnoser = new Diagnoser(repairing.policy(), written);
    }

    private boolean isTrusted(Need need) {
        return trustLog || !need.evidence().fromLog();
    }
}
