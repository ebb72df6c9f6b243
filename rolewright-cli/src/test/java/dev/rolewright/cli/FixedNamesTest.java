package dev.rolewright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.io.load.BuiltIns;
import dev.rolewright.io.load.Inputs;
import dev.rolewright.io.load.Loader;
import dev.rolewright.io.process.Host;
import dev.rolewright.testkit.Folders;
import dev.rolewright.testkit.Programs;
import dev.rolewright.testkit.Requires;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A name that looks generated is kept where the input settles it. */
class FixedNamesTest {
    private static final String APP = """
            apiVersion: v1
            kind: ServiceAccount
            metadata: {name: app, namespace: web}
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: Role
            metadata: {name: app, namespace: web}
            rules:
            - {apiGroups: [""], resources: [configmaps], resourceNames: [ruled-5f7d9c2b4g], verbs: [get]}
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: RoleBinding
            metadata: {name: app, namespace: web}
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: app}
            subjects: [{kind: ServiceAccount, name: app, namespace: web}]
            ---
            apiVersion: v1
            kind: Pod
            metadata: {name: app, namespace: web}
            spec:
              serviceAccountName: app
              containers: [{name: app, image: app, args: [--state=web/told-5f7d9c2b4g]}]
            ---
            apiVersion: v1
            kind: Pod
            metadata: {name: agent-xkzpq, namespace: web, labels: {controller-revision-hash: x}}
            spec: {containers: []}
            ---
            apiVersion: v1
            kind: ConfigMap
            metadata: {name: written-5f7d9c2b4g, namespace: web}
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "configmaps, written-5f7d9c2b4g, true",
        "configmaps, told-5f7d9c2b4g, true",
        "configmaps, ruled-5f7d9c2b4g, true",
        "pods, app, true",
        "configmaps, other-5f7d9c2b4g, false",
        "pods, agent-xkzpq, false"
    })
    void onlyANameThatTheInputLeavesOpenIsWidened(String resource, String name, boolean fixed) {
        Folders.write(folder.resolve("app.yaml"), APP);

        assertThat(run(denial("app", resource, name), "fix", "-", "--write").status())
                .isZero();

        assertThat(mayUpdate("app", resource + "/" + name)).isTrue();
        assertThat(mayUpdate("app", resource + "/another")).isEqualTo(!fixed);
    }

    @ParameterizedTest
    @CsvSource({"configMap, configmaps, false", "configMap, configmaps, true", "secret, secrets, true"})
    @Requires("kustomize")
    void aGeneratorsObjectIsGrantedByItsBaseName(String generator, String resource, boolean logIsOlder)
            throws IOException {
        String kustomization = "namespace: web\nnamePrefix: x-\nresources: [app.yaml]\n" + generator
                + "Generator: [{name: state, literals: [a=1]}]\n";
        Folders.write(folder.resolve("app.yaml"), APP);
        Folders.write(folder.resolve("kustomization.yaml"), kustomization);
        String log = denial("x-app", resource, logIsOlder ? "x-state-5f7d9c2b4g" : renderedName());

        assertThat(run(log, "fix", "-", "--write").status()).isZero();

        assertThat(run(log, "fix", "-").err()).contains("nothing to fix");
        assertThat(Files.readString(folder.resolve("app.yaml"))).contains("resourceNames: [state]");
        Folders.write(folder.resolve("kustomization.yaml"), kustomization.replace("a=1", "a=2"));
        assertThat(mayUpdate("x-app", resource + "/" + renderedName())).isTrue();
        assertThat(mayUpdate("x-app", resource + "/another")).isFalse();
    }

    private String renderedName() {
        Host host = new Host(folder, Map.of("PATH", Programs.searchPath()), System.in);
        return new Loader(host)
                .load(Inputs.of("."), BuiltIns.of("1.34")).files().manifests().stream()
                        .map(object -> object.metadata().name())
                        .filter(name -> name.startsWith("x-state-"))
                        .findFirst()
                        .orElseThrow();
    }

    private boolean mayUpdate(String account, String object) {
        return run("", "can-i", "update", object, "-n", "web", "--serviceaccount", "web:" + account)
                        .status()
                == 0;
    }

    private Run run(String stdin, String... arguments) {
        return Run.with(
                folder,
                Map.of(),
                stdin,
                Stream.concat(Stream.of(arguments), Stream.of("-f", ".")).toArray(String[]::new));
    }

    private static String denial(String account, String resource, String name) {
        return "%s \"%s\" is forbidden: User \"system:serviceaccount:web:%s\" cannot update resource \"%1$s\" in API group \"\" in the namespace \"web\"\n"
                .formatted(resource, name, account);
    }
}
