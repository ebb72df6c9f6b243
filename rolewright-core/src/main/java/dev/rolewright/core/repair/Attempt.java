package dev.rolewright.core.repair;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.change.Changes;
import dev.rolewright.core.diagnosis.Cause;
import dev.rolewright.core.diagnosis.Diagnoser;
import dev.rolewright.core.diagnosis.Diagnosis;
import dev.rolewright.core.diagnosis.Remedy;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.need.Evidence;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.need.Needs;
import dev.rolewright.core.risk.Exposure;
import dev.rolewright.core.risk.Risk;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One pass over some needs: first repair what was meant, then add the least for the rest. */
final class Attempt {
    private final Policy written;
    private final RepairedPolicy draft;
    private final Predicate<Metadata> mayEdit;
    private final boolean trustLog;
    private final List<Need> needs;
    private final List<Repair.Left> left = new ArrayList<>();
    private final Map<Identity, Identity> standIns = new HashMap<>();
    private final SideAttempts sideAttempts;
    private Diagnoser diagnoser;

    /** Without {@code trustLog}, a need that rests on a log gets only what the manifests spell out. */
    Attempt(Policy policy, List<Need> wanted, List<Change> agreed, Predicate<Metadata> mayEdit, boolean trustLog) {
        this.mayEdit = mayEdit;
        this.trustLog = trustLog;
        written = policy;
        draft = new RepairedPolicy(policy);
        agreed.forEach(draft::add);
        diagnoser = new Diagnoser(draft.policy(), written);
        sideAttempts = new SideAttempts(policy, wanted);
        needs = new ArrayList<>(wanted);
        // A binding made for a cluster-wide need serves the namespaced ones too, but not the reverse.
        needs.sort(Comparator.comparing(need -> !need.scope().isCluster()));
        for (int i = 0; i < wanted.size(); i++) {
            repairWhatWasMeant(i);
        }
        needs.replaceAll(need -> need.withIdentity(standIns.getOrDefault(need.identity(), need.identity())));
        List<Need> rest = Needs.unmet(
                draft.policy(), needs.stream().filter(this::isTrusted).toList());
        LeastGrants.meeting(draft.policy(), rest, mayEdit, sideAttempts).forEach(draft::add);
    }

    Policy policy() {
        return draft.policy();
    }

    List<Change> changes() {
        return draft.changes();
    }

    /** The needs as they ended up: with the account that will make the request, and with what was meant beside them. */
    List<Need> granted() {
        return needs.stream().distinct().toList();
    }

    List<Repair.Left> left() {
        return left;
    }

    /** A request can suffer from several mistakes, each hidden by the one before; three rounds find those that occur. */
    private void repairWhatWasMeant(int index) {
        for (int round = 0; round < 3 && !Needs.isMet(draft.policy(), needs.get(index)); round++) {
            Need need = needs.get(index);
            Diagnosis diagnosis = diagnoser.diagnose(need.identity(), need.request());
            Remedy remedy = diagnosis.remedy();
            if ((!remedy.spelledOut() && !isTrusted(need))
                    || !sideAttempts.excess(need, diagnosis, draft.policy()).isEmpty()) {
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
        if (!changes.isEmpty() && changes.stream().allMatch(this::mayMake)) {
            make(changes);
        } else if (diagnosis.cause() == Cause.DEFAULT_SERVICE_ACCOUNT && !standIns.containsKey(need.identity())) {
            left.add(new Repair.Left(need, diagnosis.message() + " " + diagnosis.help()));
        }
        standIns.putIfAbsent(need.identity(), actor);
    }

    /** Returns whether the policy changed. A repair that may not be made becomes the needs that it would have met. */
    private boolean apply(Need need, Diagnosis diagnosis) {
        Remedy remedy = diagnosis.remedy();
        // What the manifests spell out for a group is this user's only if the log is right about the groups.
        boolean claimsGroups = !Identity.of(need.identity().user())
                .groups()
                .containsAll(need.identity().groups());
        boolean fromLog = need.evidence().fromLog() && (!remedy.spelledOut() || claimsGroups);
        Evidence meant = new Evidence(Evidence.Basis.INFERRED, "meant by the manifests", diagnosis.origin(), fromLog);
        remedy.alsoMeant()
                .forEach(permission -> needs.add(Need.toUse(need.identity(), need.scope(), permission, meant)));
        if (remedy.changes().isEmpty()) {
            return false;
        }
        Policy repaired = Policy.of(Changes.apply(draft.policy().snapshot(), remedy.changes()));
        // A guess at what was meant is never worth the cluster; the least rule will do.
        if (!remedy.spelledOut()
                && Exposure.gained(draft.policy(), repaired, need.identity()).stream()
                        .anyMatch(Risk::takesOverCluster)) {
            return false;
        }
        List<Gain> gains = Gain.between(draft.policy(), repaired);
        Subject subject = need.identity().subject();
        Ownership ownership = new Ownership(draft.policy());
        boolean permitted = remedy.changes().stream()
                        .allMatch(change -> mayMake(change)
                                && (!(change instanceof Change.ReplaceRule edit)
                                        || ownership.reachesOnly(edit.role(), subject)))
                && gains.stream().noneMatch(gain -> gain.subject().isCatchAll());
        if (permitted) {
            make(remedy.changes());
            return true;
        }
        for (Gain gain : gains) {
            if (gain.subject().matches(need.identity()) && gain.scope().includes(need.scope())) {
                Scope scope = gain.subject().isGroup() ? need.scope() : gain.scope();
                // A new rule never holds a wildcard, even where the one that it stands in for does.
                gain.permissions().toList().stream()
                        .filter(permission -> !permission.hasWildcard())
                        .forEach(permission -> needs.add(Need.toUse(need.identity(), scope, permission, meant)));
            }
        }
        return false;
    }

    private boolean mayMake(Change change) {
        return change instanceof Change.AddRole
                || change instanceof Change.AddBinding
                || change.edited().filter(mayEdit).isPresent();
    }

    private void make(List<Change> changes) {
        changes.forEach(draft::add);
        diagnoser = new Diagnoser(draft.policy(), written);
    }

    private boolean isTrusted(Need need) {
        return trustLog || !need.evidence().fromLog();
    }
}
