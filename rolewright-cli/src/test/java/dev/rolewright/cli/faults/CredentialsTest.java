package dev.rolewright.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.cli.Run;
import dev.rolewright.testkit.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Credentials that lie near what is shown stay out of it. */
class CredentialsTest {
    @TempDir
    Path folder;

    @Test
    void anObjectOfAnUnknownKindIsNotQuotedIfItMayBeSecret() {
        for (String object : List.of(
                "apiVersion: v1\nkind: Config\nusers:\n- user: {token: hunter2}\n",
                "apiVersion: v1\nkind: Secrte\nmetadata: {name: s}\nstringData: {a: hunter2}\n")) {
            Folders.write(folder.resolve("a.yaml"), object);
            assertThat(run("can-apply a.yaml --as dana --offline").err())
                    .contains("unknown-kind", "a.yaml:1")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void aContainersCredentialIsNoContextOfADiff() throws IOException {
        Path example = Folders.example("first-denial");
        Files.copy(example.resolve("log.txt"), folder.resolve("log.txt"));
        String[] objects = Files.readString(example.resolve("manifests.yaml")).split("---\n", -1);
        for (String credential : List.of(
                "env:\n  - name: DB_PASSWORD\n    value: hunter2\n",
                "env: [{name: API_KEY, value: hunter2}]\n",
                "args: [--token=hunter2]\n")) {
            String workload = objects[3] + (credential + "workingDir: /app\n").indent(10);
            Folders.write(folder.resolve("a.yaml"), workload);
            assertThat(run("fix log.txt -f a.yaml").out())
                    .contains("+kind: RoleBinding", "workingDir")
                    .doesNotContain("hunter2");
        }
    }

    private Run run(String command) {
        return Run.with(folder, Map.of(), "", command.split(" "));
    }
}
