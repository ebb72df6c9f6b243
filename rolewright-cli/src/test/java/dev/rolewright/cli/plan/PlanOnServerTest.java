package dev.rolewright.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.cli.Run;
import dev.rolewright.cli.query.Rbac;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Scope;
import dev.rolewright.io.document.TextFile;
import dev.rolewright.testkit.ApiClient;
import dev.rolewright.testkit.Command;
import dev.rolewright.testkit.ControlPlane;
import dev.rolewright.testkit.Eventually;
import dev.rolewright.testkit.Folders;
import dev.rolewright.testkit.Login;
import dev.rolewright.testkit.RequiresControlPlane;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Acts as the workspace operator on a real server, under each strategy. Each test has the example under names of its own. */
@RequiresControlPlane
class PlanOnServerTest {
    private static final String ONE = "single-namespace";
    private static final String TEAMS = "precreated-namespaces";
    private static final String EVERYWHERE = "create-namespaces";
    private static final List<String> SCENARIOS = List.of(ONE, "user-oauth", TEAMS, EVERYWHERE);

    private final ControlPlane cluster = ControlPlane.shared();
    private final String prefix = cluster.newName("ws");
    private final String home = prefix + "s";
    private final String team = prefix + "-team-a-ws";
    private final Identity operatorId = Identity.serviceAccount(home, prefix + "-operator");
    private final Identity server = Identity.serviceAccount(home, prefix + "-server");

    @TempDir
    Path folder;

    private Login operator;

    @BeforeEach
    void install() {
        List<String> names = new ArrayList<>(List.of("manifests/operator.yaml", "team-namespaces.yaml"));
        SCENARIOS.forEach(scenario -> names.add("grants/" + scenario + ".yaml"));
        for (String name : names) {
            String text = read(Folders.example("workspace-operator").resolve(name));
            Folders.write(
                    folder.resolve(name), text.replace("workspace", prefix).replace("team-", prefix + "-team-"));
        }
        cluster.apply(text("manifests/operator.yaml") + "---\n" + text("team-namespaces.yaml"));
        operator = cluster.serviceAccount(home, prefix + "-operator");
    }

    @Test
    void perScenarioAddsJustWhatEachScenarioNeeds() {
        plan("per-scenario");
        assertThat(text("out/" + ONE + ".yaml")).doesNotContain("kind:");
        reconcile(text("grants/" + ONE + ".yaml")).orFail();
        assertThat(reconcile(text("grants/" + TEAMS + ".yaml")).err()).contains("forbidden");

        cluster.apply(text("out/" + TEAMS + ".yaml"));
        reconcile(text("grants/" + TEAMS + ".yaml")).orFail();
        assertThat(readsSecrets(operatorId, "kube-system")).isFalse();
        assertThat(reconcile(text("grants/" + EVERYWHERE + ".yaml")).err()).contains("forbidden");

        cluster.apply(text("out/" + EVERYWHERE + ".yaml"));
        reconcile(text("grants/" + EVERYWHERE + ".yaml")).orFail();
        kubectl(text("grants/" + EVERYWHERE + ".yaml"), "replace").orFail();
        assertThat(cluster.allows(
                        operatorId,
                        Request.of("update", Role.API_GROUP, "clusterroles", Scope.CLUSTER)
                                .withName("admin")))
                .isFalse();
        operator.kubectl("delete", "clusterrolebinding,clusterrole", prefix + "-server", "--wait=false")
                .orFail();
    }

    @Test
    void holdAllWorksEverywhereAndCanBeReduced() {
        plan("hold-all");
        cluster.apply(text("out/install.yaml"));
        SCENARIOS.forEach(
                scenario -> reconcile(text("grants/" + scenario + ".yaml")).orFail());

        cluster.apply(text("out/reduced/" + TEAMS + ".yaml"));
        assertThat(readsSecrets(operatorId, "kube-system")).isFalse();
        kubectl(text("grants/" + TEAMS + ".yaml"), "replace").orFail();
    }

    @Test
    void theOperatorDropsItsOwnRightsForGood() {
        plan("hold-then-drop");
        cluster.apply(text("out/install.yaml"));
        assertThat(readsSecrets(operatorId, "kube-system")).isTrue();

        replaceOwnRoles("reduced");
        assertThat(readsSecrets(operatorId, "kube-system")).isFalse();
        reconcile(text("grants/" + TEAMS + ".yaml")).orFail();
        assertThat(reconcile(text("grants/" + EVERYWHERE + ".yaml")).err()).contains("forbidden");
        assertThat(kubectl(text("out/install.yaml"), "replace").err()).contains("not currently held");

        replaceOwnRoles("granted");
        assertThat(List.of(readsSecrets(operatorId, team), readsSecrets(server, team)))
                .containsExactly(false, true);
        assertThat(kubectl(text("grants/" + TEAMS + ".yaml"), "replace").err()).contains("not currently held");
        operator.kubectl("delete", "rolebinding,role", prefix + "-server", "-n", team, "--wait=false")
                .orFail();
    }

    @Test
    void bindHandsOnShippedRolesToTheIntendedSubjectAlone() {
        plan("bind");
        assertThat(text("out/install.yaml")).doesNotContain("escalate");
        cluster.apply(text("out/install.yaml") + "---\n" + text("out/admission-policy.yaml"));
        String binding = documents(EVERYWHERE)
                .filter(text -> text.contains("kind: ClusterRoleBinding"))
                .findFirst()
                .orElseThrow();
        String toItself =
                binding.replace("name: " + prefix + "-server, namespace", "name: " + prefix + "-operator, namespace");
        Eventually.holds(
                "the admission policy is in force",
                () -> operator.api()
                        .post(ApiClient.RBAC + "/clusterrolebindings?dryRun=All", toItself)
                        .message()
                        .contains("may be bound only to"));

        for (String scenario : List.of(TEAMS, EVERYWHERE)) {
            reconcile(documents(scenario)
                            .filter(text -> !text.contains("pods/exec"))
                            .collect(Collectors.joining("---\n")))
                    .orFail();
        }
        cluster.awaitRbac();
        assertThat(List.of(readsSecrets(operatorId, team), readsSecrets(server, "kube-system")))
                .containsExactly(false, true);
        assertThat(kubectl(toItself, "replace").err()).contains("may be bound only to");
    }

    @Test
    void bindServesNamespacesThatAreMadeAtRunTime() {
        String pattern = Rbac.role("NS", prefix + "-tenant", "get core secrets")
                + Rbac.binding("NS", "tenant", "Role/" + prefix + "-tenant", "USER");
        Folders.write(
                folder.resolve("tenants.yaml"),
                pattern.replace("NS", "<username>-ws").replace("USER", "<username>"));
        plan("bind", List.of("tenants.yaml"));
        cluster.apply(text("out/install.yaml") + "---\n" + text("out/admission-policy.yaml"));
        String later = cluster.newNamespace("later");
        Function<String, String> to = user -> Rbac.binding(later, "tenant", "ClusterRole/" + prefix + "-tenant", user);
        Eventually.holds(
                "the operator cannot name itself",
                () -> kubectl(to.apply(operatorId.user()), "create", "--dry-run=server")
                        .err()
                        .contains("may be bound only to"));

        kubectl(to.apply("dana"), "create").orFail();
        assertThat(cluster.allows(operatorId, Request.of("get", "", "secrets", Scope.of(later))))
                .isFalse();
    }

    private void replaceOwnRoles(String stage) {
        kubectl(text("out/" + stage + "/" + TEAMS + ".yaml"), "replace").orFail();
        cluster.awaitRbac();
    }

    private void plan(String strategy) {
        plan(
                strategy,
                SCENARIOS.stream()
                        .map(scenario -> "grants/" + scenario + ".yaml")
                        .toList());
    }

    private void plan(String strategy, List<String> scenarios) {
        List<String> args = new ArrayList<>(List.of(
                "plan",
                "-f",
                "manifests",
                "--as",
                operatorId.user(),
                "--strategy",
                strategy,
                "--out",
                "out",
                "--scenario"));
        args.addAll(scenarios);
        Run run = Run.in(folder, args.toArray(String[]::new));
        assertThat(run.status()).as(run.err()).isZero();
    }

    /** Gets each object by name, and creates those that are absent. Those that are there are the same, and are left. */
    private Command.Result reconcile(String manifests) {
        Command.Result read = kubectl(manifests, "get", "--ignore-not-found");
        Command.Result made = read.succeeded() ? kubectl(manifests, "create") : read;
        boolean allThere = made.err().lines().allMatch(line -> line.contains("(AlreadyExists)"));
        return new Command.Result(made.command(), allThere ? 0 : made.status(), made.out(), made.err());
    }

    private Command.Result kubectl(String manifests, String... args) {
        return operator.command("kubectl", args)
                .arguments(List.of("-f", "-"))
                .input(manifests)
                .run();
    }

    private boolean readsSecrets(Identity identity, String namespace) {
        return cluster.allows(identity, Request.of("list", "", "secrets", Scope.of(namespace)));
    }

    private Stream<String> documents(String scenario) {
        return Stream.of(text("grants/" + scenario + ".yaml").split("---\n"));
    }

    private String text(String name) {
        return read(folder.resolve(name));
    }

    private static String read(Path file) {
        return TextFile.read(file.toString(), file).source().text();
    }
}
