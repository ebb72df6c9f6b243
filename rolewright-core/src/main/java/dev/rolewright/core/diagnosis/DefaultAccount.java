package dev.rolewright.core.diagnosis;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.model.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A workload runs as {@code default}, although another account was made for it. */
final class DefaultAccount {
    private record Pairing(Workload workload, Subject account, int fit) {}

    private DefaultAccount() {}

    static Optional<Diagnosis> diagnose(Refusal refusal) {
        Subject subject = refusal.subject();
        if (!subject.isDefaultAccount()) {
            return Optional.empty();
        }
        Surroundings around = refusal.around();
        List<Workload> asDefault = around.workloadsOf(subject);
        Optional<Diagnosis> forgotten = forgottenAccount(refusal, asDefault);
        boolean othersShown = asDefault.isEmpty()
                && !around.workloadsIn(Scope.of(subject.namespace())).isEmpty();
        return forgotten.isPresent() || refusal.isBound() || othersShown
                ? forgotten
                : workloadNotKnown(refusal, asDefault);
    }

    private static Optional<Diagnosis> forgottenAccount(Refusal refusal, List<Workload> asDefault) {
        List<Pairing> pairings = new ArrayList<>();
        for (Subject account : candidates(refusal)) {
            for (Workload workload : asDefault) {
                pairings.add(new Pairing(workload, account, fit(refusal, workload, account, asDefault.size() == 1)));
            }
        }
        return pairings.stream()
                .filter(pairing -> pairing.fit > 0)
                .max(Comparator.comparingInt(Pairing::fit))
                .map(pairing -> diagnosis(refusal, pairing.workload, pairing.account, asDefault));
    }

    private static Diagnosis diagnosis(Refusal refusal, Workload workload, Subject account, List<Workload> asDefault) {
        // The log does not tell such workloads apart, so they move together.
        List<Change> changes = asDefault.stream()
                .filter(each -> each.equals(workload)
                        || isCompanion(each, account, List.of(workload))
                        || isCompanion(each, account, refusal.around().workloadsOf(account)))
                .<Change>map(each -> new Change.SetAccount(each, account.name()))
                .toList();
        String has = isAllowed(refusal, account) ? " has the grant" : " was made for it";
        return Diagnosis.of(
                        Cause.DEFAULT_SERVICE_ACCOUNT,
                        workload + " runs as \"default\", but " + account + has + ".",
                        workload.accountOrigin())
                .withRelated("the account", account.origin())
                .withHelp(advice(account))
                .withRemedy(new Remedy(
                        changes, List.of(), ties(refusal, workload, account) > 0, Identity.of(account.principal())));
    }

    /** Zero where the account is more likely someone else's. */
    private static int fit(Refusal refusal, Workload workload, Subject account, boolean onlyWorkload) {
        boolean allowed = isAllowed(refusal, account);
        List<Workload> users = refusal.around().workloadsOf(account);
        int ties = ties(refusal, workload, account);
        boolean plain;
        if (!users.isEmpty()) {
            plain = allowed && isCompanion(workload, account, users);
        } else if (allowed) {
            plain = ties > 0 || (onlyWorkload && !refusal.isBound());
        } else {
            plain = Names.areVariants(workload.metadata().name(), account.name()) && !refusal.isBound();
        }
        return plain ? (allowed ? 100 : 0) + (users.isEmpty() ? 50 : 0) + 1 + ties : 0;
    }

    /** How much the workload's name has of the account's, or of those of the account's bindings. */
    private static int ties(Refusal refusal, Workload workload, Subject account) {
        String name = workload.metadata().name();
        boolean inBinding = refusal.around().policy.bindings(Identity.standingFor(account)).stream()
                .anyMatch(binding ->
                        binding.subjects().equals(List.of(account)) && Names.kinship(name, binding.name()) > 0);
        return (name.equals(account.name()) ? 20 : 0)
                + (Names.areVariants(name, account.name()) ? 10 : 0)
                + Names.kinship(name, account.name())
                + (inBinding ? 1 : 0);
    }

    /** An account in use is shared with its namesake, its jobs and the same program, not with shop-redis beside shop. */
    private static boolean isCompanion(Workload workload, Subject account, List<Workload> users) {
        String name = workload.metadata().name();
        boolean sameProgram = users.stream().anyMatch(user -> !Collections.disjoint(images(user), images(workload)));
        return name.equals(account.name())
                || (sameProgram && Names.kinship(name, account.name()) > 0)
                || (workload.kind().endsWith("Job") && Names.areVariants(name, account.name()));
    }

    private static List<String> images(Workload workload) {
        return workload.containers().stream().map(Workload.Container::image).toList();
    }

    private static Optional<Diagnosis> workloadNotKnown(Refusal refusal, List<Workload> asDefault) {
        String which = asDefault.isEmpty()
                ? " Its workload is not in the input."
                : " The log does not say which workload it is from.";
        return candidates(refusal).stream()
                .filter(account -> isAllowed(refusal, account)
                        && refusal.around().workloadsOf(account).isEmpty())
                .findFirst()
                .map(account -> Diagnosis.of(
                                Cause.DEFAULT_SERVICE_ACCOUNT,
                                "The pod runs as \"default\", but " + account + " has the grant.",
                                account.origin())
                        .withHelp(advice(account) + which)
                        .withRemedy(new Remedy(List.of(), List.of(), true, Identity.of(account.principal()))));
    }

    private static List<Subject> candidates(Refusal refusal) {
        return refusal.around().accountsIn(refusal.subject().namespace()).stream()
                .filter(account -> !account.equals(refusal.subject()))
                .toList();
    }

    private static boolean isAllowed(Refusal refusal, Subject account) {
        return refusal.around().policy.allows(Identity.of(account.principal()), refusal.request());
    }

    private static String advice(Subject account) {
        return "Set serviceAccountName: " + account.name()
                + ". A grant to \"default\" would reach every pod that names no account.";
    }
}
