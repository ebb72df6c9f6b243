package dev.rolewright.core.repair;

import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.model.Workload;
import dev.rolewright.core.risk.Exposure;
import dev.rolewright.core.risk.Risk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy that repairs of it are held against. What it exposes is worked out once for them all. */
final class Baseline {
    private final Policy before;
    private @Nullable Exposure exposure;

    private final @Nullable Baseline widest;

    Baseline(Promotion.Installs installs) {
        before = installs.asRead();
        widest = installs.widest().equals(before)
                ? null
                : new Baseline(new Promotion.Installs(installs.widest(), installs.widest()));
    }

    /** {@code ifPromoted} says that it takes an install mode that is wider than the one that was read. */
    record Takeover(Risk risk, boolean ifPromoted) {}

    /** All that a repair opens. */
    record Opening(
            List<Gain> gains,
            List<Repair.Exposed> exposed,
            Repair.Promoted promoted,
            Map<Subject, Takeover> takeovers) {
        /** How the identity would come to control the cluster, through its name or one of its groups. */
        Optional<Takeover> takeoverBy(Identity identity) {
            return identity.subjects()
                    .flatMap(subject -> Stream.ofNullable(takeovers.get(subject)))
                    .findFirst();
        }
    }

    Opening to(Promotion.Installs after) {
        Opening plain = to(after.asRead());
        if (widest == null) {
            return plain;
        }
        Opening wide = widest.to(after.widest());
        Map<Subject, Takeover> takeovers = new HashMap<>(plain.takeovers);
        wide.takeovers.forEach(
                (subject, takeover) -> takeovers.putIfAbsent(subject, new Takeover(takeover.risk, true)));
        List<Gain> gains = new ArrayList<>();
        for (Gain gain : wide.gains) {
            PermissionSet further =
                    gain.permissions().minus(after.asRead().permissions(Identity.alone(gain.subject()), gain.scope()));
            if (!further.isEmpty()) {
                gains.add(new Gain(gain.subject(), gain.scope(), further));
            }
        }
        List<Repair.Exposed> exposed = new ArrayList<>(wide.exposed);
        exposed.removeIf(each -> plain.exposed.stream()
                .anyMatch(shown -> shown.subject().equals(each.subject())
                        && shown.risk().phrase().equals(each.risk().phrase())));
        return new Opening(plain.gains, plain.exposed, new Repair.Promoted(gains, exposed), takeovers);
    }

    private Opening to(Policy after) {
        List<Gain> gains = Gain.between(before, after);
        List<Repair.Exposed> exposed = exposed(gains, after);
        Map<Subject, Takeover> takeovers = new HashMap<>();
        for (Repair.Exposed each : exposed) {
            if (each.risk().takesOverCluster()) {
                takeovers.putIfAbsent(each.subject().canonical(), new Takeover(each.risk(), false));
            }
        }
        // A workload that moves to another account gains all that the account holds.
        for (Identity account : assumed(after)) {
            Exposure.of(after, account).stream()
                    .filter(Risk::takesOverCluster)
                    .findFirst()
                    .ifPresent(risk -> takeovers.putIfAbsent(account.subject(), new Takeover(risk, false)));
        }
        return new Opening(gains, exposed, Repair.Promoted.NOTHING, takeovers);
    }

    private List<Repair.Exposed> exposed(List<Gain> gains, Policy after) {
        List<Repair.Exposed> exposed = new ArrayList<>();
        if (gains.isEmpty()) {
            return exposed;
        }
        if (exposure == null) {
            exposure = new Exposure(before);
        }
        Exposure afterwards = new Exposure(after);
        for (Subject subject : gains.stream().map(Gain::subject).distinct().toList()) {
            afterwards
                    .beyond(exposure, Identity.alone(subject))
                    .forEach(risk -> exposed.add(new Repair.Exposed(subject, risk)));
        }
        return exposed;
    }

    /** The accounts that workloads have moved to. No change adds, drops or reorders a workload. */
    private Set<Identity> assumed(Policy after) {
        List<Workload> old = before.snapshot().workloads();
        Set<Identity> accounts = new HashSet<>();
        for (int i = 0; i < old.size(); i++) {
            Workload now = after.snapshot().workloads().get(i);
            if (!now.account().equals(old.get(i).account())) {
                accounts.add(now.identity());
            }
        }
        return accounts;
    }
}
