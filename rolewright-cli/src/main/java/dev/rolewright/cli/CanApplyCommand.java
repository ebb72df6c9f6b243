package dev.rolewright.cli;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.plan.ApplyMethod;
import dev.rolewright.core.plan.Destination;
import dev.rolewright.core.plan.Installation;
import dev.rolewright.core.query.Answer;
import dev.rolewright.io.answer.InstallCheck;
import dev.rolewright.io.cluster.LiveCluster;
import dev.rolewright.io.load.Inputs;
import dev.rolewright.io.load.Installations;
import dev.rolewright.io.load.Loaded;
import dev.rolewright.io.load.Loader;
import dev.rolewright.io.load.Source;
import dev.rolewright.io.render.Findings;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** {@code can-apply}: whether an identity may install some manifests, and exactly what it lacks. */
final class CanApplyCommand implements Command {
    private final Syntax.Argument paths;
    private final UsingOption using;
    private final Map<Installation.Extra, Syntax.Argument> extras = new EnumMap<>(Installation.Extra.class);
    private final IdentityOptions identity;
    private final InputOptions input;
    private final Syntax.Argument output;

    CanApplyCommand(Syntax syntax) {
        paths = syntax.remaining("PATH", "What is to be installed, in any form that -f takes.", true);
        using = new UsingOption(syntax, ApplyMethod.KUBECTL);
        extras.put(
                Installation.Extra.UPDATES,
                syntax.flag("Also what it takes to apply later changes to the same objects.", "--updates"));
        extras.put(Installation.Extra.WAIT, syntax.flag("Also what helm --wait takes.", "--wait"));
        extras.put(
                Installation.Extra.CREATE_NAMESPACE,
                syntax.flag("Also what helm --create-namespace takes.", "--create-namespace"));
        identity = new IdentityOptions(syntax);
        input = new InputOptions(syntax);
        output = syntax.output("text", "yaml", "json");
        syntax.examples(
                "can-apply deploy/",
                "can-apply ./chart --using helm4 -n shop --serviceaccount ci:deployer --offline -o yaml",
                "can-apply roles.yaml --using server-side --as dana -f cluster.yaml");
    }

    @Override
    public ExitStatus run(Console console) {
        String format = output.oneOf("text", "yaml", "json");
        ApplyMethod method = using.method();
        Set<Installation.Extra> asked = extras(method);
        // What an account with no rights would need can be told without a cluster.
        if (format.equals("yaml") && input.isLive() && identity.identity().isPresent()) {
            input.giveUpOnAbsentCluster(console)
                    .ifPresent(
                            why -> console.note("there is no cluster" + why + ", so this is for a new and empty one."));
        }
        Identity installer = input.identityOrSelf(identity, console);
        Optional<LiveCluster> cluster = input.cluster(console);
        cluster.ifPresent(LiveCluster::discover);
        Loader loader = new Loader(console.host());
        Loaded files = input.loadFilesBesideOthers(loader, console);
        Inputs inputs = files.inputs().withPaths(paths.values());
        Loaded wanted = method == ApplyMethod.RECONCILE
                ? loader.loadPatterns(inputs, files.snapshot())
                : loader.load(inputs, files.snapshot());
        Findings.printProblems(wanted.files().findings(), console.err());
        input.noteIdleChartOptions(List.of(files, wanted), console);
        if (!using.isSet() && !wanted.roots(Source.Kind.CHART).isEmpty()) {
            console.note(
                    "this is for applying the rendered chart with kubectl; for Helm itself, add --using helm3 or helm4.");
        }
        Installation installation = Installations.of(console.host(), installer, wanted, method, asked);
        Destination destination = cluster.map(live -> live.destination(
                        installation, Optional.of(files.files()).filter(any -> input.hasFiles())))
                .orElseGet(() -> Destination.of(Policy.of(files.snapshot())));
        InstallCheck check = InstallCheck.of(installation, destination);
        print(check, format, console);
        return ExitStatus.of(check.answer());
    }

    private Set<Installation.Extra> extras(ApplyMethod method) {
        Set<Installation.Extra> asked = extras.entrySet().stream()
                .filter(flag -> flag.getValue().isSet())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        if (!method.isHelm() && asked.stream().anyMatch(extra -> extra != Installation.Extra.UPDATES)) {
            throw Syntax.misuse("--wait and --create-namespace go with --using helm3 or helm4");
        }
        if (asked.contains(Installation.Extra.UPDATES) && method == ApplyMethod.CREATE) {
            throw Syntax.misuse("--using create cannot update");
        }
        return asked;
    }

    private static void print(InstallCheck check, String format, Console console) {
        boolean lacksRights = !check.provision().roles().isEmpty();
        if (format.equals("json")) {
            check.toJson().print(console.out());
        } else if (format.equals("text")) {
            check.print(console.out());
            console.out().flush();
            if (lacksRights) {
                console.note("-o yaml prints what an administrator should apply.");
            }
        } else {
            console.out().verbatim(check.manifests());
            Findings.print(check.preflight().obstacles(), console.err());
            check.preflight().gaps().forEach(gap -> console.note("not known: " + gap.message()));
            if (check.answer() == Answer.YES) {
                console.note(check.installation().installer() + " lacks nothing.");
            }
        }
    }
}
