package dev.rolewright.cli.plan;

import static dev.rolewright.cli.query.Rbac.binding;
import static dev.rolewright.cli.query.Rbac.grant;
import static dev.rolewright.cli.query.Rbac.object;
import static dev.rolewright.cli.query.Rbac.role;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.cli.Run;
import dev.rolewright.testkit.ApiClient;
import dev.rolewright.testkit.Command;
import dev.rolewright.testkit.ControlPlane;
import dev.rolewright.testkit.Folders;
import dev.rolewright.testkit.Login;
import dev.rolewright.testkit.Requires;
import dev.rolewright.testkit.RequiresControlPlane;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real kubectl and helm, holding just what {@code can-apply} was told or has printed. {@code ROLEWRIGHT_SEED} picks other cases. */
@RequiresControlPlane
class CanApplyOnServerTest {
    private static final List<String> GRANTED =
            List.of("get core pods", "list core secrets", "get core configmaps settings", "* apps deployments");
    private static final List<String> WRITE_VERBS = List.of("get", "create", "patch");

    private final Random random = new Random(Long.parseLong(System.getenv().getOrDefault("ROLEWRIGHT_SEED", "1")));
    private final ControlPlane cluster = ControlPlane.shared();

    @TempDir
    Path folder;

    /** Each user holds some of what it takes to create or change a role and a binding, under names or without. */
    @ParameterizedTest
    @CsvSource({"create, create", "kubectl, apply", "server-side, apply --server-side --force-conflicts"})
    void everyAnswerIsTheServers(String using, String command) {
        String namespace = cluster.newNamespace("apply");
        Map<String, String> sets = new LinkedHashMap<>();
        StringBuilder state = new StringBuilder();
        for (int i = 0; i < 24; i++) {
            String user = namespace + "-user" + i;
            String name = "app" + i;
            state.append(grant(user, namespace, held(name)));
            if (!using.equals("create") && random.nextBoolean()) {
                state.append(role(namespace, name, "get core events"))
                        .append(binding(namespace, name, "Role/" + name, "earlier"));
            }
            sets.put(
                    user,
                    role(namespace, name, GRANTED.get(random.nextInt(GRANTED.size())))
                            + binding(namespace, name, "Role/" + name, "later"));
        }
        cluster.apply(state.toString());
        Folders.write(folder.resolve("state.yaml"), state.toString());

        List<Integer> statuses = new ArrayList<>();
        sets.forEach((user, set) -> {
            Run answer = Run.with(
                    folder, Map.of(), set, "can-apply", "-", "--using", using, "--as", user, "-f", "state.yaml");
            Command.Result real = cluster.user(user)
                    .command("kubectl", (command + " --validate=false -f -").split(" "))
                    .input(set)
                    .run();
            assertThat(answer.status())
                    .as("%s%s%s", answer.out(), answer.err(), real)
                    .isEqualTo(real.status());
            statuses.add(answer.status());
        });
        assertThat(statuses).contains(0, 1);
    }

    private String[] held(String name) {
        List<String> rules = new ArrayList<>(List.of("get core events"));
        for (String resource : List.of("roles", "rolebindings")) {
            for (String verb : WRITE_VERBS) {
                int draw = random.nextInt(12);
                if (draw > 0) {
                    rules.add(verb + " rbac " + resource + (draw < 3 ? " " + name : ""));
                }
            }
        }
        GRANTED.stream().filter(rule -> random.nextInt(3) > 0).forEach(rules::add);
        for (String verb : List.of("escalate", "bind")) {
            if (random.nextBoolean()) {
                rules.add(verb + " rbac roles" + (random.nextBoolean() ? " " + name : ""));
            }
        }
        return rules.toArray(String[]::new);
    }

    @Test
    @Requires("helm")
    void theOutputCarriesAReleaseThroughHelm4() {
        releaseWith("helm", "helm4");
    }

    @Test
    void aNamespaceThatNobodyCreatesIsAnObstacle() {
        String present = cluster.newNamespace("present");
        String absent = present + "-not";
        String settings = object("v1", "ConfigMap", absent, "settings");
        Login admin = cluster.admin();
        assertThat(canApply(admin, settings).out()).startsWith("no").contains("no-namespace", absent);
        assertThat(admin.command("kubectl", "apply", "-f", "-")
                        .input(settings)
                        .run()
                        .err())
                .contains("not found");

        String elsewhere = object("v1", "ConfigMap", present, "settings");
        assertThat(canApply(admin, elsewhere).status()).isZero();
        assertThat(canApply(admin, object("v1", "Namespace", "", absent) + settings)
                        .status())
                .isZero();
        assertThat(canApply(admin, elsewhere, "--using", "helm4", "-n", absent).out())
                .contains("no-namespace", "the release's record");
        assertThat(canApply(admin, settings, "--using", "helm4", "-n", absent, "--create-namespace")
                        .status())
                .isZero();

        // Whoever may not get namespaces cannot know.
        cluster.apply(grant(present + "-writer", "", "get,create,patch core configmaps"));
        assertThat(canApply(cluster.user(present + "-writer"), elsewhere).status())
                .isZero();
    }

    private Run canApply(Login login, String set, String... options) {
        return Run.with(
                folder,
                Map.of("KUBECONFIG", login.kubeconfig().toString()),
                set,
                Stream.concat(Stream.of("can-apply", "-"), Stream.of(options)).toArray(String[]::new));
    }

    @Test
    @Requires({"helm", "helm3"})
    void theOutputCarriesAReleaseThroughHelm3() {
        releaseWith("helm3", "helm3");
    }

    private void releaseWith(String helm, String using) {
        String home = cluster.newNamespace(using);
        String namespace = home + "-release";
        writeChart(namespace);
        Run run = Run.in(
                folder,
                "can-apply",
                "chart",
                "--using",
                using,
                "-n",
                namespace,
                "--serviceaccount",
                home + ":installer",
                "--create-namespace",
                "--wait",
                "--offline",
                "-o",
                "yaml");
        assertThat(run.out()).as(run.err()).doesNotContain("escalate", "'*'", "\"*\"", "[pods]");
        Login installer = cluster.serviceAccount(home, "installer");
        assertThat(installer
                        .command(helm, "install", "app", "chart", "-n", namespace)
                        .in(folder)
                        .run()
                        .err())
                .contains("forbidden");

        cluster.apply(run.out());
        for (String step : List.of(
                "install app chart --create-namespace --wait",
                "upgrade app chart --set verb=list",
                "rollback app 1",
                "uninstall app")) {
            installer
                    .command(helm, (step + " -n " + namespace).split(" "))
                    .in(folder)
                    .run()
                    .orFail();
        }
        assertThat(cluster.api()
                        .get(ApiClient.RBAC + "/clusterroles/" + namespace)
                        .status())
                .isEqualTo(404);
    }

    /** With a CRD and its object, a lookup, a hook, a test that installing never runs, and a role that an upgrade changes. */
    private void writeChart(String name) {
        Folders.write(folder.resolve("chart/Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n");
        Folders.write(
                folder.resolve("chart/crds/crd.yaml"),
                object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "things." + name + ".example.com")
                        + """
                spec:
                  group: %s.example.com
                  scope: Namespaced
                  names: {kind: Thing, plural: things}
                  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
                """.formatted(name));
        Folders.write(
                folder.resolve("chart/templates/all.yaml"),
                binding("", name, "ClusterRole/" + name, name)
                        + role("", name, "get,list core nodes")
                                .replace("'get', 'list'", "{{ .Values.verb | default \"get, list\" }}")
                        + object("v1", "ServiceAccount", "", "app")
                        + object(name + ".example.com/v1", "Thing", "", "one")
                        + "# {{ lookup \"v1\" \"Namespace\" \"\" \"kube-system\" | len }}\n"
                        + object("v1", "ConfigMap", "", "hook")
                                .replace("'hook'", "hook, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}")
                        + object("v1", "Pod", "", "test").replace("'test'", "test, annotations: {helm.sh/hook: test}"));
    }
}
