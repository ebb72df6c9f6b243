package dev.rolewright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.testkit.Folders;
import dev.rolewright.testkit.Requires;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commands that are given a hub's objects. */
class ManagedClusterTest {
    private static final Path EXAMPLE = Folders.example("fleet");
    private static final String OLD = "--serviceaccount open-cluster-management-agent-addon:deployer";
    private static final String NEW = "--serviceaccount agents:deployer";

    @TempDir
    Path folder;

    @BeforeEach
    void copyExample() {
        Folders.copy(EXAMPLE, folder.resolve("hub"));
    }

    @Test
    void aPermissionGrantsWhatTheControllerWouldWriteUnlessItsWorkIsShown() {
        String desired = "can-i update deployments -n shop -f hub/permission.yaml -f hub/agent.yaml ";
        String inForce = "can-i update deployments -n shop -f hub ";

        assertThat(Stream.of(desired + NEW, desired + OLD, inForce + NEW, inForce + OLD)
                        .map(line -> run(line).status()))
                .containsExactly(0, 1, 1, 0);
        assertThat(run(inForce + OLD).out()).contains("--> hub/permission.yaml:11");
    }

    @Test
    void anAgentNamespaceThatIsNotShownLeavesOnlyThatAccountInDoubt() {
        String question = "can-i update deployments -n shop -f hub/permission.yaml ";

        assertThat(Stream.of(OLD, NEW, "--as ann", "--serviceaccount agents:other")
                        .map(who -> run(question + who).status()))
                .containsExactly(3, 3, 1, 1);
    }

    @Test
    void onlyTheNamedClusterCounts() {
        permit(
                "cluster2",
                "{clusterRoleBinding: {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subject: {kind: User, name: ann}}}");
        String question = "can-i list pods --as ann -f hub";

        assertThat(Stream.of(" --cluster cluster2", " --cluster cluster1", " --cluster typo")
                        .map(flag -> run(question + flag).status()))
                .containsExactly(0, 1, 2);
        for (String line : List.of(question, "risks -f hub", "diff hub hub")) {
            Run unnamed = run(line);
            assertThat(unnamed.status()).as(line).isEqualTo(3);
            assertThat(unnamed.out() + unnamed.err()).contains("--cluster", "cluster1, cluster2");
        }
        assertThat(run("diff hub/agent.yaml hub/more.yaml -f hub/permission.yaml --cluster cluster1")
                        .out())
                .doesNotContain("ann");
        assertThat(run("check -f hub -o json").json().get("findings").items())
                .extracting(finding -> finding.get("code").text() + " "
                        + finding.get("severity").text() + " "
                        + finding.get("line").text())
                .filteredOn(finding -> !finding.startsWith("unresolved note"))
                .containsExactly("stale-subject error 26");
    }

    @Test
    void besideOtherGrantsThoseThatAPermissionNamesAreInDoubt() {
        Folders.write(
                folder.resolve("role.yaml"),
                "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}}");
        String question = "can-i update deployments -n shop -f hub/permission.yaml -f hub/agent.yaml -f role.yaml ";

        assertThat(Stream.of(NEW, "--as ann", NEW + " --cluster cluster1", NEW + " --cluster hub")
                        .map(rest -> run(question + rest).status()))
                .containsExactly(3, 1, 0, 1);
    }

    @Test
    void aPermissionForUsersAndGroupsLeavesOthersInNoDoubt() {
        permit(
                "hub",
                "{clusterRoleBinding: {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: User, name: ann}, {kind: Group, name: ops}]}}");
        Folders.write(
                folder.resolve("role.yaml"),
                "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}}");
        String question = "can-i list pods -f hub/more.yaml -f role.yaml ";

        assertThat(Stream.of("--as ann", "--as bob --as-group ops", "--as bob", NEW, "--as ann --cluster hub")
                        .map(rest -> run(question + rest).status()))
                .containsExactly(3, 3, 1, 1, 0);
        assertThat(run(question + "--as ann").out()).contains("--cluster").doesNotContain("the hub itself");
        assertThat(run("risks -f hub -f role.yaml").err()).containsOnlyOnce("--cluster");
        assertThat(run("check -f hub -f role.yaml").out()).containsOnlyOnce("--cluster");
    }

    @Test
    void aDiffMayAddOrRemoveAClustersOnlyPermission() {
        permit(
                "cluster2",
                "{clusterRoleBinding: {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subject: {kind: User, name: ann}}}");

        assertThat(run("diff hub/permission.yaml hub --cluster cluster2").out()).contains("1 subject gains");
        assertThat(run("diff hub hub/permission.yaml --cluster cluster2").out()).contains("1 subject loses");
        assertThat(run("diff hub/permission.yaml hub --cluster typo").status()).isEqualTo(2);
        assertThat(run("diff /dev/null hub --cluster typo").status()).isEqualTo(2);
    }

    @Test
    void aWorkThatLagsBehindItsPermissionIsReported() throws IOException {
        Path work = folder.resolve("hub/stale-work.yaml");
        Files.writeString(work, Files.readString(work).replace("open-cluster-management-agent-addon", "agents"));
        assertThat(run("check -f hub").out()).contains("No problems");

        Files.writeString(work, Files.readString(work).replace("get, update", "get, update, delete"));
        assertThat(run("check -f hub").out()).contains("warning[outdated-work]");
    }

    @Test
    void aBindingWhoseSubjectIsNotKnownIsNotCalledEmpty() {
        assertThat(run("check -f hub/permission.yaml --fail-on note").out())
                .contains("status.namespace")
                .doesNotContain("unbound-role");
    }

    @Test
    void staleIsTheReasonOnlyForWhatTheStaleBindingWouldAllow() throws IOException {
        String denial = Files.readString(EXAMPLE.resolve("denial.txt"));
        Files.writeString(folder.resolve("log"), denial + denial.replace("cannot update", "cannot delete"));

        assertThat(run("explain log -f hub -o json").json().get("denials").items())
                .extracting(each -> each.get("cause").text().equals("wrong-subject"))
                .containsExactly(true, false);
    }

    @Test
    void aRefusedPermissionGrantsNothingAndFailsTheCheck() {
        permit(
                "cluster2",
                "{clusterRole: {rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}, clusterRoleBinding: {name: cluster-admin, subject: {kind: User, name: ann}}}");

        assertThat(run("can-i get pods --as ann -f hub/more.yaml").status()).isEqualTo(1);
        assertThat(run("check -f hub/more.yaml"))
                .matches(run -> run.status() == 1 && run.out().contains("unmet-permission"));
    }

    @Test
    void aFieldThatTheHubWouldRefuseIsNotTakenAsAbsent() {
        permit(
                "cluster2",
                "{clusterRole: {rules: [{apiGroups: [''], resources: [pods], verbs: [get], resourceNames: one}]}, clusterRoleBinding: {subjct: {}}}");

        Run run = run("can-i get pods --as ann -f hub/more.yaml");

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("resourceNames must be a list", "Did you mean subject?", "hub/more.yaml:4");
    }

    @Test
    void fixNeverEditsAPermissionAsIfItWereARole() throws IOException {
        Files.writeString(
                folder.resolve("log"),
                Files.readString(EXAMPLE.resolve("denial.txt")).replace("cannot update", "cannot delete"));

        Run run = run("fix log -f hub/permission.yaml -f hub/agent.yaml --write");

        assertThat(run.err()).doesNotContain("bug");
        assertThat(folder.resolve("hub/permission.yaml")).hasSameTextualContentAs(EXAMPLE.resolve("permission.yaml"));
        assertThat(folder.resolve("hub/agent.yaml")).hasSameTextualContentAs(EXAMPLE.resolve("agent.yaml"));
    }

    @Test
    @Requires("helm")
    void theControllersChartPassesTheCheck() {
        Run run = Run.in(
                Folders.project(), "check", "-f", "charts/rolewright-controller", "-n", "hub", "--fail-on", "note");

        assertThat(run.status()).as(run.out() + run.err()).isZero();
    }

    private void permit(String cluster, String spec) {
        Folders.write(folder.resolve("hub/more.yaml"), """
                apiVersion: rbac.open-cluster-management.io/v1alpha1
                kind: ClusterPermission
                metadata: {name: more, namespace: %s}
                spec: %s
                """.formatted(cluster, spec));
    }

    private Run run(String line) {
        return Run.in(folder, line.split(" "));
    }
}
