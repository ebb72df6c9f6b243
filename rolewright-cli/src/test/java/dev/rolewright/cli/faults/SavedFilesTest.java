package dev.rolewright.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.cli.Run;
import dev.rolewright.testkit.Folders;
import dev.rolewright.testkit.Requires;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as people save, paste and break them. */
class SavedFilesTest {
    private static final List<String> NOISE = List.of(
            "\"", "\\", "\n", "\r", "\0", "\033[", "{", "}", "[", "]", ":", ",", "*", "/", " ", "😀", "null", "\\u",
            "%");

    @TempDir
    Path folder;

    @Test
    void aManifestWithAnAccidentalNameIsReadWithAWarning() throws IOException {
        Path file = example("first-denial").resolve("manifests.yaml");
        Folders.write(folder.resolve("other.yaml"), "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
        for (String name : List.of("a.yaml.txt", "a.YAML", "a", "a.yaml.bak")) {
            file = Files.move(file, folder.resolve(name));
            Run run = run("can-i get pods -n shop --serviceaccount shop:autoscaler -f .");
            boolean isBackup = name.endsWith(".bak");
            assertThat(run.status()).as(name).isEqualTo(isBackup ? 1 : 0);
            assertThat(run.err().lines().filter(line -> line.contains("[odd-name]")))
                    .hasSize(isBackup ? 0 : 1);
        }
    }

    @Test
    void aRecordingOfATerminalReadsLikeTheCleanFile() throws IOException {
        Path examples = Folders.project().resolve("examples");
        String prompt = "\033[?2004h\033]0;dev@box: ~\007\033[01;32mdev@box\033(B\033[m:~$ ";
        Map<String, String> commands = Map.of(
                "first-denial/log.txt", "fix - -f first-denial/manifests.yaml",
                "audit-log/audit.log", "learn -",
                "queries/reviews.jsonl", "can-i --batch - -f queries/cluster.yaml",
                "queries/cluster.yaml", "can-i --batch queries/reviews.jsonl -f -");
        for (Map.Entry<String, String> job : commands.entrySet()) {
            String clean = Files.readString(examples.resolve(job.getKey()));
            String coloured = clean.replaceAll(
                    "pods|secrets|deployments|shop",
                    "\033[38:5:1m\033]8;;file:///a\033\\\\$0\033]8;;\033\\\\\033(B\033[m");
            String recording = "Script started on 2025-03-01 10:00:00+00:00 [TERM=\"xterm\"]\n"
                    + (prompt + "cat file\n\033[?2004l\r" + coloured + prompt + "exit\n\033[?2004l\rexit\n")
                            .replace("\n", "\r\n")
                    + "\nScript done on 2025-03-01 10:00:09+00:00 [COMMAND_EXIT_CODE=\"0\"]\n";
            String[] command = job.getValue().split(" ");
            Run expected = Run.with(examples, Map.of(), "\n\n" + clean, command);
            Run run = Run.with(examples, Map.of(), recording, command);
            assertThat(run.out()).as(run.err()).isNotEmpty().isEqualTo(expected.out());
            assertThat(run.status()).isEqualTo(expected.status());
            if (!job.getKey().endsWith(".yaml")) {
                assertThat(run.err()).isEqualTo(expected.err());
            }
        }
    }

    @Test
    void aFloodOfErrorsIsCounted() {
        Folders.write(
                folder.resolve("broken.yaml"),
                "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: a}\nrules: 3\n---\n"
                        .repeat(300));
        Run run = run("risks -f broken.yaml");
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err().lines().filter(line -> line.startsWith("error["))).hasSize(50);
        assertThat(run.err()).contains("broken.yaml:4\n", "Not shown: 250 errors");
        Run check = run("check -f broken.yaml");
        assertThat(check.out().lines().filter(line -> line.startsWith("error[")))
                .hasSize(50);
        assertThat(check.out()).contains("Not shown: 250 errors", "\n300 errors");
        assertThat(run("check -f broken.yaml -o json").json().get("findings").items())
                .hasSize(300);
    }

    @Test
    void aLinkToNothingInAFolderIsNotPassedOver() throws IOException {
        Path link = Files.createSymbolicLink(example("first-denial").resolve("more.yaml"), Path.of("gone.yaml"));
        assertThat(run("risks -f .").err()).contains("cannot read more.yaml: no such file");
        Files.createSymbolicLink(folder.resolve("gone.yaml"), link.getFileName());
        assertThat(run("risks -f .").err()).contains("cannot read more.yaml: Too many levels");
    }

    @Test
    void aQuotedManifestIsRefusedWithItsCause() throws IOException {
        Path file = example("first-denial").resolve("manifests.yaml");
        Folders.write(file, Files.readString(file).replaceAll("(?m)^", "> "));
        assertThat(run("check -f .").err()).contains("the > of a quotation").doesNotContain("wrapped");
    }

    @Test
    void aHiddenManifestCountsAsItDoesForKubectl() throws IOException {
        Files.move(example("first-denial").resolve("manifests.yaml"), folder.resolve(".rbac.yaml"));
        Folders.write(folder.resolve("._rbac.yaml"), "\0\5\26\7");
        assertThat(run("can-i get pods -n shop --serviceaccount shop:autoscaler -f .")
                        .status())
                .isZero();
    }

    @Test
    @Requires("kustomize")
    void whatKustomizeDropsOfUtf16IsNamed() throws IOException {
        asPowerShellSaves(example("kustomization").resolve("base/deployment.yaml"));
        Run clean = run("explain log.txt -f .");
        assertThat(clean.err()).doesNotContain("utf-16");
        asPowerShellSaves(folder.resolve("base/rbac.yaml"));
        Run run = run("explain log.txt -f .");
        assertThat(run.out()).contains("wrong-resource-name").isEqualTo(clean.out());
        assertThat(run.err()).contains("warning[utf-16]", "all but the first object", "base/rbac.yaml:7");
        assertThat(run("fix log.txt -f . --write").status()).isZero();
        assertThat(Files.readString(folder.resolve("base/rbac.yaml"), UTF_16LE))
                .startsWith("\uFEFF")
                .contains("[configmaps]\r\n");
    }

    @Test
    @Requires("helm")
    void valuesInUtf16GiveTheCleanResult() throws IOException {
        Path values = Folders.write(example("nfs-provisioner").resolve("more.yaml"), "rbac:\n  create: false\n");
        String command = "who-can get endpoints -f chart --values more.yaml";
        String clean = run(command).out();
        asPowerShellSaves(values);
        asPowerShellSaves(folder.resolve("chart/values.yaml"));
        Run run = run(command);
        assertThat(run.out()).isNotEmpty().isEqualTo(clean);
        assertThat(run.err()).contains("[utf-16]", "more.yaml", "chart/values.yaml");
    }

    @Test
    @Requires("helm")
    void brokenValuesAreNamedByLineAndNotQuoted() {
        Folders.write(example("nfs-provisioner").resolve("more.yaml"), "db:\n  password: *hunter2\n");
        assertThat(run("check -f chart --values more.yaml").err())
                .contains("more.yaml:2")
                .doesNotContain("hunter2");
        Folders.write(folder.resolve("chart/values.yaml"), "password: *hunter2\n");
        assertThat(run("check -f chart").err()).contains("unknown anchor").doesNotContain("hunter2");
    }

    /** A crash comes out of the run as an exception. */
    @Test
    void damagedLogsNeverCrashARun() throws IOException {
        Path examples = Folders.project().resolve("examples");
        Random random = new Random(8);
        List<List<String>> jobs = List.of(
                List.of("first-denial/log.txt", "fix", "-", "-f", "first-denial/manifests.yaml"),
                List.of("nfs-provisioner/log.txt", "explain", "-", "--offline", "-o", "json"),
                List.of("ansible-operator/log.txt", "explain", "-", "--offline"),
                List.of("audit-log/audit.log", "learn", "-"),
                List.of("audit-log/audit.log", "trim", "-", "-f", "audit-log/rbac.yaml"),
                List.of("queries/reviews.jsonl", "can-i", "--batch", "-", "--offline"),
                List.of("declared-needs/needs.yaml", "check", "-f", "declared-needs/app.yaml", "--needs", "-"),
                List.of("first-denial/manifests.yaml", "fix", "first-denial/log.txt", "-f", "-"));
        for (List<String> job : jobs) {
            String sound = Files.readString(examples.resolve(job.get(0)));
            for (int round = 0; round < Integer.getInteger("rounds", 500) / 25; round++) {
                String text = damaged(sound, random);
                Run run =
                        Run.with(examples, Map.of(), text, job.stream().skip(1).toArray(String[]::new));
                assertThat(run.out() + run.err()).as(text).doesNotContain("\033", "\0", "[internal]");
            }
        }
    }

    private static String damaged(String sound, Random random) {
        StringBuilder text = new StringBuilder(sound);
        for (int cuts = 1 + random.nextInt(1 + sound.length() / 200); cuts > 0; cuts--) {
            int at = random.nextInt(text.length());
            text.replace(
                    at, at + random.nextInt(8), random.nextBoolean() ? "" : NOISE.get(random.nextInt(NOISE.size())));
        }
        return text.toString();
    }

    private Path example(String name) {
        Folders.copy(Folders.example(name), folder.resolve(name));
        folder = folder.resolve(name);
        return folder;
    }

    private Run run(String command) {
        return Run.in(folder, command.split(" "));
    }

    private static void asPowerShellSaves(Path file) throws IOException {
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"), UTF_16LE);
    }
}
