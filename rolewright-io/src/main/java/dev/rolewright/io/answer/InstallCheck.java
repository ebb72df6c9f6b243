package dev.rolewright.io.answer;

import dev.rolewright.core.model.Rule;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.plan.ApplyMethod;
import dev.rolewright.core.plan.Destination;
import dev.rolewright.core.plan.Installation;
import dev.rolewright.core.plan.Preflight;
import dev.rolewright.core.plan.Provision;
import dev.rolewright.core.query.Answer;
import dev.rolewright.io.cluster.Kubeconfig;
import dev.rolewright.io.cluster.LiveCluster;
import dev.rolewright.io.load.Inputs;
import dev.rolewright.io.load.Installations;
import dev.rolewright.io.load.Loaded;
import dev.rolewright.io.load.Loader;
import dev.rolewright.io.process.Host;
import dev.rolewright.io.render.Findings;
import dev.rolewright.io.render.Json;
import dev.rolewright.io.render.RbacYaml;
import dev.rolewright.io.render.Terminal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Whether an identity may install some manifests, what it lacks, and what an administrator should apply.
 *
 * <pre>{@code
 * InstallCheck check = InstallCheck.onCluster(Host.current(), Inputs.of("deploy/"), ApplyMethod.SERVER_SIDE);
 * if (check.answer() != Answer.YES) {
 *     throw new IllegalStateException(check.message() + "Ask an administrator to apply:\n" + check.manifests());
 * }
 * }</pre>
 */
public record InstallCheck(Installation installation, Preflight preflight, Provision provision) {
    public static InstallCheck of(Installation installation, Destination destination) {
        return new InstallCheck(installation, installation.check(destination), installation.provision(destination));
    }

    /**
     * For kubectl's own login, which needs no right to read roles or bindings.
     *
     * @throws dev.rolewright.core.finding.CannotRun if the input is bad, or no cluster answers
     */
    public static InstallCheck onCluster(Host host, Inputs manifests, ApplyMethod method) {
        LiveCluster cluster = LiveCluster.connect(host, Kubeconfig.DEFAULT);
        String namespace = Objects.requireNonNullElse(manifests.namespace(), cluster.namespace());
        Loaded wanted = new Loader(host)
                .load(manifests.withNamespace(namespace), cluster.outline().withCatalog(cluster.discover()));
        Installation installation = Installations.of(host, cluster.reviews().self(), wanted, method, Set.of());
        return of(installation, cluster.destination(installation, Optional.empty()));
    }

    public Answer answer() {
        return preflight.answer();
    }

    /** What {@link #print} prints. */
    public String message() {
        return Terminal.textOf(this::print);
    }

    public void print(Terminal out) {
        CanIReport.printAnswer(answer(), out);
        int count = installation.objects().manifests().size();
        String action = installation.method().isHelm() ? "install, upgrade and uninstall " : "install ";
        out.line(installation.installer() + CanIReport.may(answer()) + action
                + (count == 1 ? "this object" : "these " + count + " objects") + " with "
                + installation.method().label() + ".");
        String lacks = answer() == Answer.UNKNOWN ? "It may lack" : "It lacks";
        printMissing(lacks + ", to make the requests:", Need.Purpose.USE, out);
        printMissing(lacks + ", only to grant:", Need.Purpose.GRANT, out);
        preflight.obstacles().forEach(obstacle -> Findings.print(obstacle, out.line()));
        if (!preflight.gaps().isEmpty()) {
            out.line().line(Terminal.Style.STRONG, "Not known:");
            preflight.gaps().forEach(gap -> out.line("  " + gap.message()));
        }
    }

    /** The least roles and bindings that make it succeed; empty if none is lacking. */
    public String manifests() {
        RbacYaml yaml = new RbacYaml();
        warnings().forEach(yaml::comment);
        for (String namespace : provision.namespaces()) {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("apiVersion", "v1");
            fields.put("kind", "Namespace");
            fields.put("metadata", Map.of("name", namespace));
            yaml.comment("Made first, so that the rights in it need not be cluster-wide.")
                    .add(fields);
        }
        Function<Rule, List<String>> comments = NeedRules.comments(provision.toUse());
        provision.roles().forEach(bound -> yaml.add(bound, comments));
        return yaml.text();
    }

    public Json toJson() {
        return Json.object()
                .put("answer", answer().label())
                .put("allowed", answer() == Answer.UNKNOWN ? null : answer() == Answer.YES)
                .put("identity", Chains.of(installation.installer()))
                .put("using", installation.method().word())
                .put(
                        "missing",
                        Json.object()
                                .put("use", new NeedRules(preflight.missing(Need.Purpose.USE)).toJson())
                                .put("grant", new NeedRules(preflight.missing(Need.Purpose.GRANT)).toJson()))
                .put("findings", Findings.toJson(preflight.obstacles()))
                .put("gaps", Chains.messages(preflight.gaps()))
                .put("warnings", warnings())
                .put("manifests", manifests());
    }

    private List<String> warnings() {
        return provision.takeovers().stream()
                .limit(1)
                .map(risk -> "These rights amount to control of the cluster: their holder " + risk.phrase() + ".")
                .toList();
    }

    private void printMissing(String heading, Need.Purpose purpose, Terminal out) {
        NeedRules rules = new NeedRules(preflight.missing(purpose));
        if (!rules.isEmpty()) {
            out.line().line(Terminal.Style.STRONG, heading);
            rules.print("  ", true, out);
        }
    }
}
