package dev.rolewright.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.cli.Run;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Snapshot;
import dev.rolewright.io.load.Inputs;
import dev.rolewright.io.load.Loader;
import dev.rolewright.io.process.Host;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** All that some manifests grant, a line for each permission. */
final class Granted {
    private Granted() {}

    static List<String> by(Run run) {
        assertThat(run.status()).as(run.err()).isZero();
        return run.out().isEmpty() ? List.of() : by(run.out());
    }

    /** Each line starts with the subject's name, unless that is the usual account's. */
    static List<String> by(String manifests) {
        Host host =
                new Host(Path.of("."), Map.of(), new ByteArrayInputStream(manifests.getBytes(StandardCharsets.UTF_8)));
        Policy policy = Policy.of(new Loader(host)
                .load(Inputs.of("-"), Snapshot.of(List.of(), List.of()))
                .snapshot());
        return policy.snapshot().bindings().stream()
                .flatMap(binding -> binding.subjects().stream())
                .distinct()
                .flatMap(subject -> policy.grants(Identity.alone(subject)).stream())
                .flatMap(grant -> grant.rule().permissions().stream()
                        .map(permission -> (grant.subject().principal().equals(Event.APP)
                                        ? ""
                                        : grant.subject().name() + ": ")
                                + permission
                                + (grant.scope().isCluster()
                                        ? ""
                                        : " in " + grant.scope().field())))
                .toList();
    }
}
