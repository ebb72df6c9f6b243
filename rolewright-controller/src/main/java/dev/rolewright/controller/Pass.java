package dev.rolewright.controller;

import dev.rolewright.controller.hub.HubCaches;
import dev.rolewright.controller.hub.HubWriter;
import dev.rolewright.controller.hub.PermissionResource;
import dev.rolewright.controller.hub.WorkResource;
import dev.rolewright.core.fleet.ClusterPermission;
import dev.rolewright.core.fleet.Desired;
import dev.rolewright.core.fleet.PermissionStatus;
import dev.rolewright.core.fleet.Problem;
import dev.rolewright.core.fleet.Rollout;
import dev.rolewright.core.fleet.Work;
import dev.rolewright.core.fleet.WorkLimit;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reconcile of one permission. It writes the work if that is not right, and otherwise the status if that is not. */
final class Pass {
    private static final Logger LOG = LoggerFactory.getLogger(Pass.class);

    // An agent mostly answers at once, and saying "not complete" first would double the writes of a large change. So
    // that status waits until works have stopped changing, but not for long.
    private static final Duration LULL = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** A rival may step aside without any work changing, as when it is deleted before it has one. */
    private static final Duration RIVAL_CHECK = Duration.ofSeconds(3);

    private final PermissionResource resource;
    private final ClusterPermission permission;
    private final HubCaches hub;
    private final HubWriter writer;
    private final WorkLimit limit;
    private final Progress progress;
    private final @Nullable WorkResource present;
    private final @Nullable Work work;
    private final String workVersion;
    private @Nullable Duration again;

    Pass(PermissionResource resource, HubCaches hub, HubWriter writer, WorkLimit limit, Progress progress) {
        this.resource = resource;
        this.hub = hub;
        this.writer = writer;
        this.limit = limit;
        this.progress = progress;
        permission = resource.permission();
        Optional<WorkResource> cached = hub.workResource(permission);
        workVersion = hub.versionOf(cached.orElse(null));
        present = cached.filter(candidate -> candidate.work().belongsTo(permission))
                .orElse(null);
        work = present == null ? null : present.work();
    }

    /** Returns when to look again if nothing happens meanwhile. */
    Optional<Duration> run() {
        if (hub.hasRetired(permission)) {
            return Optional.empty();
        }
        if (progress.workEcho.isAwaited(workVersion)) {
            return Optional.of(Progress.Echo.LIMIT);
        }
        Desired asked = Desired.of(permission, hub, limit);
        Optional<String> rejection = progress.rejectionOf(asked.contents());
        Desired desired = rejection
                .map(why -> asked.rejected(why, hub.held(permission), limit))
                .orElse(asked);
        Rollout step = Rollout.next(
                desired.contents(),
                work,
                limit,
                progress.roleRefRetries.remaining().isZero());
        boolean changes = step.changes(work);
        // A work that is being deleted waits for its agent's finalizer, and is made again once it is gone.
        boolean isDeleting = work != null && work.isDeleting();
        if (changes && !isDeleting) {
            Optional<String> refusal = write(step);
            if (refusal.isEmpty()) {
                return Optional.of(Progress.Echo.LIMIT);
            }
            if (rejection.isEmpty()) {
                progress.noteRejection(asked.contents(), refusal.get());
                return Optional.of(Duration.ZERO);
            }
        }
        boolean isSettled = work != null && !changes && !isDeleting && step.isFinal() && work.isReported();
        planRetries(desired, rejection.isPresent(), isSettled);
        report(desired, isSettled ? work : null);
        return Optional.ofNullable(again);
    }

    private Optional<String> write(Rollout step) {
        Optional<String> refusal = writer.writeWork(permission, present, step.contents());
        if (refusal.isEmpty()) {
            progress.workEcho.expect(workVersion);
            progress.endWaiting();
            if (step.retriesRefusal()) {
                progress.roleRefRetries.tried();
            }
            LOG.info(
                    "{}: {} ManifestWork {}",
                    permission,
                    step.contents().isEmpty() ? "deleting" : "writing",
                    permission.workName());
        }
        return refusal;
    }

    private void planRetries(Desired desired, boolean isRejected, boolean isSettled) {
        if (isRejected) {
            lookAgainWithin(progress.rejections.remaining());
        } else {
            progress.rejections.reset();
        }
        if (work != null && isSettled) {
            if (work.hasRefusedRoleRef()) {
                lookAgainWithin(progress.roleRefRetries.remaining());
            } else {
                progress.roleRefRetries.reset();
            }
        }
        if (desired.problems().stream().anyMatch(problem -> problem.cause() == Problem.Cause.COLLISION)) {
            lookAgainWithin(RIVAL_CHECK);
        }
    }

    private void report(Desired desired, @Nullable Work settled) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        PermissionStatus status = PermissionStatus.of(permission, desired, settled, now);
        if (progress.statusEcho.isAwaited(resource.version())) {
            lookAgainWithin(Progress.Echo.LIMIT);
        } else if (status.equals(permission.status())) {
            progress.endWaiting();
        } else if (status.isWaiting()
                && progress.waited().compareTo(PATIENCE) < 0
                && hub.sinceWorkChange().compareTo(LULL) < 0) {
            lookAgainWithin(LULL);
        } else {
            desired.gravest().ifPresent(cause -> warn(cause, desired.summary(), now));
            writer.writeStatus(resource, status);
            progress.statusEcho.expect(resource.version());
            progress.endWaiting();
            LOG.debug("{}: writing its status", permission);
        }
    }

    /** Before the status, which is the only record of its having been told. A failure here must not hold that up. */
    private void warn(Problem.Cause cause, String summary, String now) {
        if (permission.status().tells(summary)) {
            return;
        }
        LOG.warn("{}: {}", permission, Printable.of(summary));
        try {
            writer.warn(permission, cause.reason(), summary, now);
        } catch (KubernetesClientException e) {
            LOG.warn("{}: no Event was recorded: {}", permission, e.getMessage());
        }
    }

    private void lookAgainWithin(Duration delay) {
        again = again == null || delay.compareTo(again) < 0 ? delay : again;
    }
}
