package dev.rolewright.core.diagnosis;

import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.model.Workload;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A log shows {@code default} being refused what a workload's own account may do, so it may date from before that
 * workload got the account. Granting to {@code default} would then help every pod but the one meant.
 */
final class MovedWorkload {
    private MovedWorkload() {}

    static Optional<Diagnosis> diagnose(Surroundings around, Identity identity, List<Request> logged) {
        Subject subject = identity.subject();
        if (!subject.isDefaultAccount()) {
            return Optional.empty();
        }
        List<Refusal> refusals = logged.stream()
                .filter(request -> !around.policy.allows(identity, request))
                .map(request -> Refusal.of(around, identity, request))
                .toList();
        Optional<Workload> stayed =
                around.workloadsOf(subject).stream().filter(around::hasToken).findFirst();
        // One that still runs as default is the log's author if default was given rights, or it forgot its account.
        if (refusals.isEmpty()
                || (stayed.isPresent() && refusals.get(0).isBound())
                || refusals.stream()
                        .anyMatch(refusal -> DefaultAccount.diagnose(refusal).isPresent())) {
            return Optional.empty();
        }
        // So it is if no other account is allowed even half of what was refused.
        int enough = stayed.isPresent() ? (refusals.size() + 1) / 2 : 1;
        return around.workloadsIn(Scope.of(subject.namespace())).stream()
                .max(Comparator.comparingLong(workload -> countAllowed(workload, refusals)))
                .filter(workload -> countAllowed(workload, refusals) >= enough)
                .map(moved -> stayed.map(other -> eitherOf(moved, other)).orElseGet(() -> olderLog(moved)));
    }

    private static long countAllowed(Workload workload, List<Refusal> refusals) {
        Identity account = workload.identity();
        return refusals.stream()
                .filter(refusal -> refusal.around().policy.allows(account, refusal.request()))
                .count();
    }

    private static Diagnosis olderLog(Workload moved) {
        return Diagnosis.of(Cause.ALREADY_ALLOWED, runsAs(moved) + ", and is allowed.", moved.accountOrigin())
                .withRemedy(new Remedy(List.of(), List.of(), true, moved.identity()));
    }

    private static Diagnosis eitherOf(Workload moved, Workload stayed) {
        return Diagnosis.of(
                        Cause.UNKNOWN,
                        "The log does not say which pod it is from: " + stayed
                                + " runs as \"default\", but it may be an older log of " + moved
                                + ", whose account has such rights.",
                        stayed.accountOrigin())
                .withRelated(runsAs(moved), moved.accountOrigin())
                .withHelp(
                        "If it is from " + stayed
                                + ", give that an account of its own, and fix its new log. If that makes no requests, say so with automountServiceAccountToken: false.");
    }

    private static String runsAs(Workload moved) {
        return moved + " runs as \"" + moved.account() + "\" and not as \"default\"";
    }
}
