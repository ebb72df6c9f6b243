package dev.rolewright.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.cli.Run;
import dev.rolewright.testkit.Folders;
import dev.rolewright.testkit.Requires;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pasted file gives the clean file's result, is named by {@code check}, and is fixed in its own form. */
class PastedFilesTest {
    @TempDir
    Path folder;

    @Test
    void aManifest() throws IOException {
        for (UnaryOperator<String> form : List.<UnaryOperator<String>>of(
                PastedFilesTest::prompted,
                text -> "```yaml\n" + text + "```\n",
                text -> text.replaceAll("(?m)^kind", "\033[36m$0\033[0m"),
                text -> text.replace("kind: ", "kind:\u00a0"),
                text -> text.indent(2))) {
            copy("first-denial");
            fixesAsIfClean(form, "kubectl", "fix log.txt -f manifests.yaml", "manifests.yaml");
        }
    }

    @Test
    @Requires("kustomize")
    void aKustomization() throws IOException {
        copy("kustomization");
        fixesAsIfClean(
                PastedFilesTest::prompted,
                "kustomize",
                "fix log.txt -f .",
                "base/rbac.yaml",
                "base/kustomization.yaml");
    }

    @Test
    @Requires("helm")
    void values() throws IOException {
        for (String values : List.of("app/values.yaml", "more.yaml")) {
            copy("first-denial");
            write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n");
            write("more.yaml", "other: 1\n");
            write(values, "rules:\n- apiGroups: [apps]\n  resources: [deployment]\n  verbs: [list]\n");
            write("app/templates/rbac.yaml", """
                    apiVersion: rbac.authorization.k8s.io/v1
                    kind: Role
                    metadata: {name: r}
                    rules:
                    {{ toYaml .Values.rules | indent 2 }}
                    ---
                    apiVersion: rbac.authorization.k8s.io/v1
                    kind: RoleBinding
                    metadata: {name: r}
                    roleRef: {kind: Role, name: r}
                    subjects: [{kind: ServiceAccount, name: autoscaler}]
                    """);
            fixesAsIfClean(PastedFilesTest::prompted, "helm", "fix log.txt -n shop -f app --values more.yaml", values);
        }
    }

    @Test
    void aDiffShowsNoSecretThatColoursHide() throws IOException {
        copy("first-denial");
        String secret =
                "---\n{apiVersion: v1, kind: \033[32mSecret\033[0m, metadata: {name: s}, data: {a: hunter22}}\n";
        write("manifests.yaml", read("manifests.yaml").replace("---\n", secret + "---\n"));
        assertThat(run("fix log.txt -f manifests.yaml").out()).contains("@@").doesNotContain("hunter22");
    }

    /** The fix must change the first of the files. */
    private void fixesAsIfClean(UnaryOperator<String> form, String program, String fix, String... files)
            throws IOException {
        String before = read(files[0]);
        Run clean = run(fix + " --write");
        String after = read(files[0]);
        assertThat(after).as(clean.toString()).isNotEqualTo(before);
        write(files[0], before);
        for (String file : files) {
            write(file, form.apply(read(file)));
        }
        assertThat(run(fix.replace("fix", "check")).out())
                .contains("warning[pasted-text]: " + program + " would refuse")
                .contains(files);
        Run pasted = run(fix + " --write");
        assertThat(pasted.status()).as(pasted.toString()).isEqualTo(clean.status());
        assertThat(read(files[0])).isEqualTo(form.apply(after));
    }

    private static String prompted(String text) {
        return "PS C:\\app> cat a.yaml\n" + text + "PS C:\\app> ";
    }

    private void copy(String example) {
        folder = folder.resolve(example);
        Folders.copy(Folders.example(example), folder);
    }

    private String read(String name) throws IOException {
        return Files.readString(folder.resolve(name));
    }

    private void write(String name, String text) {
        Folders.write(folder.resolve(name), text);
    }

    private Run run(String command) {
        return Run.in(folder, command.split(" "));
    }
}
