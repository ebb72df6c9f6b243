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
import java.util.stream.Stream;

/** One try at some needs: first repair what was meant, then add the least for the rest. */
final class Attempt {
    private static final int MISTAKES_OF_A_REQUEST = 3;
    private static final int CAREFUL_ROUNDS = 4;
    private static final int MOST_ROUNDS = 24;

    private enum Outcome {
        SETTLED,
        REPAIRED,
        DEFERRED,
        /** Nothing was meant to allow it, so far as shows yet. */
        UNEXPLAINED
    }

    private final Policy written;
    private final RepairedPolicy repairing;
    private final Predicate<Metadata> mayEdit;
    private final Promotion promotion;
    private final boolean trustLog;
    private final List<Need> needs;
    private final List<Repair.Left> left = new ArrayList<>();
    private final Map<Identity, Set<Identity>> actors = new HashMap<>();
    private final Set<List<Change>> tooRisky = new HashSet<>();
    private final SideAttempts sideAttempts;

    /** The policy as the last round left it. */
    private Policy seen;

    private Diagnoser diagnoser;
    private Prospect prospect;

    /** Without {@code trustLog}, a need that rests on a log gets only what the manifests spell out. */
    Attempt(
            Policy policy,
            List<Need> wanted,
            List<Change> agreed,
            Predicate<Metadata> mayEdit,
            Promotion promotion,
            boolean trustLog) {
        this.promotion = promotion;
        this.mayEdit = mayEdit;
        this.trustLog = trustLog;
        written = policy;
        repairing = new RepairedPolicy(policy);
        agreed.forEach(repairing::add);
        repairing.settle();
        seen = repairing.policy();
        diagnoser = new Diagnoser(seen, written);
        prospect = new Prospect(seen);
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

    Promotion.Installs installs() {
        return promotion.of(repairing.policy(), changes());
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
     * Looking at the repaired policy costs as much as loading it, so repairs are made in rounds. One mistake can hide or
     * explain another, so a user gets one repair a round; only one with very many gets more, twice as many each time.
     * Repairs of the very same rule or subject take a round each, so past the last round the least rule will do.
     */
    private void repairWhatWasMeant() {
        int[] repairs = new int[needs.size()];
        List<Integer> open = IntStream.range(0, needs.size()).boxed().toList();
        Set<Integer> unexplained = new HashSet<>();
        for (int number = 0; !open.isEmpty() && number < MOST_ROUNDS; number++) {
            Round round = new Round(seen, (int) Math.pow(2, Math.max(0, number - CAREFUL_ROUNDS)));
            List<Integer> later = new ArrayList<>();
            for (int index : open) {
                Outcome outcome = repair(index, round);
                if (outcome == Outcome.DEFERRED
                        || (outcome == Outcome.REPAIRED && ++repairs[index] < MISTAKES_OF_A_REQUEST)) {
                    later.add(index);
                } else if (outcome == Outcome.UNEXPLAINED) {
                    unexplained.add(index);
                }
            }
            make(round);
            // A role that has just been bound may hold a misspelt rule for one of these.
            unexplained.stream()
                    .filter(index -> round.affects(needs.get(index).identity()))
                    .forEach(later::add);
            later.forEach(unexplained::remove);
            open = later.stream().sorted().toList();
        }
    }

    private Outcome repair(int index, Round round) {
        Need need = needs.get(index);
        if (round.isMet(need)) {
            return Outcome.SETTLED;
        }
        if (round.defers(need)) {
            return Outcome.DEFERRED;
        }
        Diagnosis diagnosis = diagnoser.diagnose(need.identity(), need.request());
        Remedy remedy = diagnosis.remedy();
        if (!round.fits(remedy.changes()) || (remedy.changes().isEmpty() && round.affects(need.identity()))) {
            return Outcome.DEFERRED;
        }
        if (remedy.changes().isEmpty() && remedy.alsoMeant().isEmpty() && remedy.actor() == null) {
            return Outcome.UNEXPLAINED;
        }
        if ((!remedy.spelledOut() && !isTrusted(need))
                || !sideAttempts.excess(need, diagnosis, prospect).isEmpty()) {
            return Outcome.SETTLED;
        }
        Identity actor = remedy.actor();
        if (actor == null) {
            return apply(need, diagnosis, round);
        }
        moveTo(actor, need, diagnosis, round);
        needs.set(index, need.withIdentity(actor));
        return Outcome.REPAIRED;
    }

    private void moveTo(Identity actor, Need need, Diagnosis diagnosis, Round round) {
        List<Change> changes = diagnosis.remedy().changes();
        if (!changes.isEmpty() && changes.stream().allMatch(change -> change.isAllowedBy(mayEdit))) {
            round.claim(need.identity(), changes, List.of());
            changes.forEach(repairing::add);
        } else if (!actors.containsKey(need.identity())) {
            left.add(new Repair.Left(need, diagnosis.message() + " " + diagnosis.help()));
        }
        actors.computeIfAbsent(need.identity(), absent -> new LinkedHashSet<>()).add(actor);
    }

    /** A repair that may not be made becomes the needs that it would have met. */
    private Outcome apply(Need need, Diagnosis diagnosis, Round round) {
        Remedy remedy = diagnosis.remedy();
        addMeant(need, diagnosis, need.scope(), remedy.alsoMeant());
        if (remedy.changes().isEmpty() || (!remedy.spelledOut() && tooRisky.contains(remedy.changes()))) {
            return Outcome.SETTLED;
        }
        List<Gain> gains = prospect.of(remedy.changes());
        if (gains.isEmpty() && !seen.fleetingBindings().isEmpty()) {
            // It would mend a hook, which is gone when the request is made.
            return Outcome.SETTLED;
        }
        boolean permitted = remedy.changes().stream()
                        .allMatch(change -> mayMake(change, need.identity().subject()))
                && gains.stream().noneMatch(gain -> gain.subject().isCatchAll());
        Runnable making =
                permitted ? () -> remedy.changes().forEach(repairing::add) : () -> addMeant(need, diagnosis, gains);
        if (permitted) {
            round.claim(need.identity(), remedy.changes(), gains);
        }
        if (remedy.spelledOut()) {
            making.run();
        } else {
            round.add(new Round.Guess(remedy.changes(), gains, making));
        }
        return permitted ? Outcome.REPAIRED : Outcome.SETTLED;
    }

    /**
     * Ends a round. A guess at what was meant is never worth the cluster, whoever would get it; the least rule will do.
     */
    private void make(Round round) {

        if (!round.guesses().isEmpty()) {
            List<Change> all = round.guesses().stream()
                    .flatMap(guess -> guess.changes().stream())
                    .distinct()
                    .toList();
            Policy before = repairing.policy();
            Set<Subject> inControl = new Baseline(installs())
                    .to(promotion.of(
                            before.with(Changes.apply(before.snapshot(), all)),
                            Stream.concat(changes().stream(), all.stream()).toList()))
                    .takeovers()
                    .keySet();
            for (Round.Guess guess : round.guesses()) {
                if (guess.gains().stream()
                        .anyMatch(gain -> inControl.contains(gain.subject().canonical()))) {
                    tooRisky.add(guess.changes());
                } else {
                    guess.making().run();
                }
            }
        }
        repairing.settle();
        if (!seen.equals(repairing.policy())) {
            seen = repairing.policy();
            diagnoser = new Diagnoser(seen, written);
            prospect = new Prospect(seen);
        }
    }

    private void addMeant(Need need, Diagnosis diagnosis, List<Gain> gains) {
        for (Gain gain : gains) {
            if (gain.subject().matches(need.identity()) && gain.scope().includes(need.scope())) {
                addMeant(
                        need,
                        diagnosis,
                        gain.subject().isGroup() ? need.scope() : gain.scope(),
                        gain.permissions().toList());
            }
        }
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

    private boolean isTrusted(Need need) {
        return trustLog || !need.evidence().fromLog();
    }
}
