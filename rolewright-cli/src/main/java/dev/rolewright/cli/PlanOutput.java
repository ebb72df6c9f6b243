package dev.rolewright.cli;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.finding.CannotRun;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.plan.Arrangement;
import dev.rolewright.core.plan.Plan;
import dev.rolewright.core.plan.Strategy;
import dev.rolewright.core.source.Origin;
import dev.rolewright.io.answer.PlanFiles;
import dev.rolewright.io.edit.Editor;
import dev.rolewright.io.edit.Enclosure;
import dev.rolewright.io.edit.GeneratedFiles;
import dev.rolewright.io.edit.Proposal;
import dev.rolewright.io.load.FileTexts;
import dev.rolewright.io.load.Loaded;
import dev.rolewright.io.load.Loader;
import dev.rolewright.io.load.Source;
import dev.rolewright.io.manifest.ServiceVersion;
import dev.rolewright.io.process.Host;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options of {@code plan} that put one strategy into files. */
final class PlanOutput {
    private static final String[] STRATEGIES =
            Stream.of(Strategy.values()).map(Strategy::word).toArray(String[]::new);

    private final Syntax.Argument strategy;
    private final Syntax.Argument out;
    private final Syntax.Argument write;
    private final List<String> notes = new ArrayList<>();

    PlanOutput(Syntax syntax) {
        strategy = syntax.option(
                "NAME", "One of: " + String.join(", ", STRATEGIES) + ". Default: the recommended one.", "--strategy");
        out = syntax.option("DIR", "Write the strategy's manifests there, with a page for administrators.", "--out");
        write = syntax.flag("Put what the strategy adds to the install into its source.", "--write");
    }

    void validate(boolean hasFiles) {
        strategy.oneOf(STRATEGIES);
        if (write.isSet() && !hasFiles) {
            throw Syntax.misuse("--write edits the files given with -f; a cluster is never written to");
        }
    }

    /** Writes what the options ask for, all or none. */
    Proposal write(Plan plan, Loader loader, Loaded install) {
        try {
            Proposal proposal = propose(plan, loader, install);
            proposal.write();
            return proposal;
        } catch (CannotRun e) {
            // The editor's way out is an option of fix.
            throw new CannotRun(e.findings().stream()
                    .map(finding -> finding.withHelp(finding.help().replace("--overlay FILE", "--out DIR alone")))
                    .toList());
        }
    }

    private Proposal propose(Plan plan, Loader loader, Loaded install) {
        Arrangement arrangement = chosen(plan);
        String folder =
                out.isSet() ? out.value() : write.isSet() ? folderBeside(install, arrangement, loader.files()) : null;
        List<Change> changes = write.isSet() ? changes(arrangement, install) : List.of();
        Proposal edits = Editor.propose(loader, install, changes);
        if (!changes.isEmpty()) {
            requireUnchanged(arrangement.namedByRules(), Policy.of(edits.after()));
            if (out.isSet() && arrangement.strategy() == Strategy.HOLD_ALL && renames(edits, arrangement)) {
                notes.add(
                        "the source gives the new roles other names: put those into the files under reduced/ before you apply one.");
            }
            if (!arrangement.limits().isEmpty()) {
                edits = guarded(edits, plan, loader.files(), install);
            }
        }
        return GeneratedFiles.addedTo(edits, generated(plan, arrangement, folder), loader.files());
    }

    private Map<String, String> generated(Plan plan, Arrangement arrangement, @Nullable String folder) {
        Map<String, String> texts = new LinkedHashMap<>();
        // After an earlier --write nothing is left to add, and the files of that run must not be emptied.
        if (write.isSet() && arrangement.changes().isEmpty() && arrangement.strategy() != Strategy.PER_SCENARIO) {
            notes.add("the install needs nothing more, so nothing was written.");
        } else if (folder != null) {
            PlanFiles.of(plan, arrangement)
                    .forEach((name, text) -> texts.put(Path.of(folder, name).toString(), text));
        } else if (strategy.isSet() && !write.isSet()) {
            notes.add("add --out DIR to write the manifests of "
                    + arrangement.strategy().word() + ".");
        }
        return texts;
    }

    List<String> notes() {
        return notes;
    }

    private Arrangement chosen(Plan plan) {
        // An edit that nobody chose must not depend on a change to the operator's code.
        boolean plain = write.isSet() && plan.recommended() == Strategy.BIND;
        String word = strategy.valueOr((plain ? Strategy.HOLD_ALL : plan.recommended()).word());
        if (plain && !strategy.isSet()) {
            notes.add(
                    "this is hold-all; bind takes a change to the operator, so it is written only with --strategy bind.");
        }
        Arrangement arrangement = plan.arrangements().stream()
                .filter(each -> each.strategy().word().equals(word))
                .findFirst()
                .orElseThrow();
        if (arrangement.obstacle() != null && (out.isSet() || write.isSet())) {
            throw new CannotRun(
                    "impossible-strategy",
                    arrangement.strategy().word() + " cannot be used: " + arrangement.obstacle(),
                    "Without --out and --write, plan compares the strategies.");
        }
        return arrangement;
    }

    /** Where files go that must stay out of the install; null if the strategy has none. */
    private static @Nullable String folderBeside(Loaded install, Arrangement arrangement, FileTexts files) {
        Strategy chosen = arrangement.strategy();
        boolean hasAdditions = chosen == Strategy.PER_SCENARIO
                && arrangement.choices().stream()
                        .anyMatch(choice -> !choice.roles().isEmpty());
        if (!hasAdditions && chosen != Strategy.HOLD_THEN_DROP) {
            return null;
        }
        List<String> given = install.inputs().paths();
        Path first = Path.of(given.get(0)).normalize();
        String folder = first.toString().replaceFirst("(?i)\\.(ya?ml|json)$", "") + "-" + chosen.word();
        if (given.contains(Host.STDIN)
                || first.endsWith("..")
                || given.stream().anyMatch(path -> files.key(folder).startsWith(files.key(path)))) {
            throw Syntax.misuse(chosen.word() + " has files that must stay out of the install: add --out DIR");
        }
        return folder;
    }

    private List<Change> changes(Arrangement arrangement, Loaded install) {
        Strategy chosen = arrangement.strategy();
        if (chosen == Strategy.HOLD_THEN_DROP
                && !install.roots(Source.Kind.BUNDLE).isEmpty()) {
            notes.add("the ClusterServiceVersion is left alone, as OLM fails one whose permissions have gone; apply "
                    + PlanFiles.INSTALL + " beside it.");
            return List.of();
        }
        Set<Scope> own = install.files().manifests().stream()
                .map(object -> object.metadata().scope())
                .collect(Collectors.toSet());
        arrangement.changes().stream()
                .map(change -> change.target().scope())
                .filter(scope -> !scope.isCluster() && !own.contains(scope))
                .distinct()
                .forEach(scope -> notes.add(
                        "namespace " + scope.field() + " must now exist before the roles in it are applied."));
        return arrangement.changes();
    }

    /** A kustomization may put a prefix on every name, and would not put it into the rules. */
    private static void requireUnchanged(List<Role> roles, Policy edited) {
        for (Role role : roles) {
            if (!edited.role(role.id()).map(Role::rules).equals(Optional.of(role.rules()))) {
                throw new CannotRun(
                        "unproved-edit",
                        "the source would rename or change " + role + ", and a rule names it; no file was changed",
                        "Leave out --write, and ship what --out DIR writes beside the install.");
            }
        }
    }

    private static boolean renames(Proposal edits, Arrangement arrangement) {
        Policy edited = Policy.of(edits.after());
        return arrangement.choices().stream()
                        .anyMatch(choice -> !choice.removed().isEmpty())
                && arrangement.install().stream()
                        .anyMatch(bound -> edited.role(bound.role().id()).isEmpty());
    }

    /** The right to bind ships with the policy that limits it. OLM alone installs no such policy, and refuses a bundle that holds one. */
    private Proposal guarded(Proposal edits, Plan plan, FileTexts files, Loaded install) {
        Subject operator = plan.operator().subject();
        String name = operator.name().replaceAll("[^\\w.-]", "-") + "-" + PlanFiles.ADMISSION_POLICY;
        Optional<String> csv = install.files().manifests().stream()
                .filter(object -> object.kind().equals(ServiceVersion.KIND)
                        && object.metadata().origin().isRenderedBy(Origin.Rendered.OLM))
                .flatMap(object -> object.metadata().origin().file().stream())
                .filter(file -> edits.files().stream()
                        .anyMatch(edit -> edit.path()
                                .resolveSibling("")
                                .equals(files.key(file).resolveSibling(""))))
                .findFirst();
        if (csv.isEmpty()) {
            notes.add("the install now holds a ValidatingAdmissionPolicy, which takes Kubernetes 1.30 or later.");
            return new Enclosure(edits, files, install, operator, written -> PlanFiles.admissionPolicy(plan, written))
                    .addedAs(name);
        }
        if (out.isSet()) {
            notes.add(unguarded(Path.of(out.value(), PlanFiles.ADMISSION_POLICY).toString()));
            return edits;
        }
        boolean inBundle = files.key(csv.get()).resolveSibling("").endsWith("manifests");
        String file = Path.of(csv.get())
                .resolveSibling(inBundle ? "../" + name : name)
                .normalize()
                .toString();
        notes.add(unguarded(file));
        return GeneratedFiles.addedTo(edits, Map.of(file, PlanFiles.admissionPolicy(plan, operator)), files);
    }

    private static String unguarded(String file) {
        return "OLM cannot install " + file
                + ", so apply it first: without it the operator can bind the roles to anyone.";
    }
}
