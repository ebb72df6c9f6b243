package dev.rolewright.cli.chart;

import static dev.rolewright.cli.chart.ChartProject.BINDING;
import static dev.rolewright.cli.chart.ChartProject.GET_PODS;
import static dev.rolewright.cli.chart.ChartProject.ROLE;
import static dev.rolewright.cli.chart.ChartProject.denial;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.testkit.Requires;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Requires("helm")
class ChartHooksTest {
    private static final String GET_POD = denial("get", "pods", "x", "web");

    @TempDir
    Path folder;

    /** A hook is its events, and "!" if it is deleted when it succeeds; "-" is no hook, and nothing is no workload. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pre-install!              | pre-install! | -                       | false
            -                         | pre-install! | -                       | false
            test                      | -            | -                       | false
            pre-upgrade               | pre-upgrade  | -                       | false
            pre-install!              | pre-install! |                         | false
            pre-install!              | pre-install! | post-install            | false
            pre-install!              | pre-install! | pre-install,pre-upgrade | false
            pre-install               | pre-install  | -                       | true
            pre-install, pre-upgrade! | pre-install! | pre-install!            | true
            test                      | test!        | test-success            | true
            pre-upgrade               | pre-upgrade  | post-upgrade            | true
            """)
    void aGrantCountsOnlyIfItIsThereWhenTheWorkloadRuns(String role, String binding, String workload, boolean allowed) {
        ChartProject chart = chart(role, binding)
                .with("templates/job.yaml", workload == null ? "" : hook(job("run", "app"), workload));

        assertThat(canGetPods(chart)).isEqualTo(allowed);
        assertThat(chart.run("", "who-can", "get", "pods").out()).contains("shop-app");
        if (!allowed) {
            assertThat(chart.run(GET_POD, "explain", "-").out()).contains("is a Helm hook for");
            assertThat(chart.run(GET_POD, "check", "-").status()).isEqualTo(1);
            assertThat(chart.run(GET_POD, "fix", "-", "--write").status()).isZero();
            assertThat(canGetPods(chart)).isTrue();
        }
    }

    @Test
    void aHooksOwnNeedsAreMetThoughItSharesItsAccount() {
        ChartProject chart = chart("pre-install!", "pre-install!")
                .with("../needs.yaml", """
                        workloads:
                        - name: reader
                          when: ["image:reader"]
                          rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
                        """)
                .with("templates/job.yaml", hook(job("setup", "reader"), "pre-install!"))
                .with("templates/web.yaml", job("web", "app"));
        assertThat(chart.run("", "check", "--needs", "needs.yaml")).matches(run -> run.status() == 0);

        chart.with("templates/web.yaml", job("web", "reader"));
        assertThat(chart.run("", "check", "--needs", "needs.yaml").out()).contains("missing-permission", "Helm hook");
    }

    @Test
    void aGrantThatNoHookCanBeMeantByFailsTheCheckWithNoNeedKnown() {
        ChartProject chart = chart("-", "pre-install!").with("templates/web.yaml", job("web", "app"));
        assertThat(chart.run("", "check"))
                .matches(run -> run.status() == 1 && run.out().contains("fleeting-grant"));

        chart.run(denial("get", "pods", "x", "web"), "fix", "-", "--write");
        assertThat(chart.run("", "check").status()).isZero();
    }

    @Test
    void aSlipInAFleetingBindingIsNotRepairedForWhatKeepsRunning() throws IOException {
        String binding = hook(BINDING.replace("{{ .Release.Namespace }}", "default"), "pre-install!");
        ChartProject chart =
                chart("-", "-").with("templates/binding.yaml", binding).with("templates/web.yaml", job("web", "app"));

        assertThat(chart.run(GET_POD, "fix", "-", "--write").status()).isZero();

        assertThat(canGetPods(chart)).isTrue();
        assertThat(chart.text("templates/binding.yaml")).isEqualTo(binding);
    }

    private ChartProject chart(String role, String binding) {
        return ChartProject.in(folder)
                .with("templates/role.yaml", hook(ROLE + GET_PODS, role))
                .with("templates/binding.yaml", hook(BINDING, binding));
    }

    private static boolean canGetPods(ChartProject chart) {
        return chart.run("", "can-i", "get", "pods", "--serviceaccount", "web:shop-app")
                        .status()
                == 0;
    }

    private static String job(String name, String image) {
        return "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: %s\nspec: {template: {spec: {serviceAccountName: shop-app, containers: [{name: c, image: %s}]}}}\n"
                .formatted(name, image);
    }

    private static String hook(String object, String events) {
        String annotations = "  annotations:\n    helm.sh/hook: "
                + events.replace("!", "\n    helm.sh/hook-delete-policy: hook-succeeded") + "\n";
        return events.equals("-") ? object : object.replace("metadata:\n", "metadata:\n" + annotations);
    }
}
