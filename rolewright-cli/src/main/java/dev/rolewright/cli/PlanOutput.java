package dev.rolewright.cli;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.finding.CannotRun;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.plan.Arrangement;
import dev.rolewright.core.plan.Plan;
import dev.rolewright.core.plan.Strategy;
import dev.rolewright.io.answer.PlanFiles;
import dev.rolewright.io.edit.Editor;
import dev.rolewright.io.edit.GeneratedFiles;
import dev.rolewright.io.edit.Proposal;
import dev.rolewright.io.load.FileTexts;
import dev.rolewright.io.load.Loaded;
import dev.rolewright.io.load.Loader;
import dev.rolewright.io.load.Source;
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
        }
        if (out.isSet()
                && !changes.isEmpty()
                && arrangement.strategy() == Strategy.HOLD_ALL
                && renames(edits, arrangement)) {
            notes.add(
                    "the source gives the new roles other names: put those into the files under reduced/ before you apply one.");
        }
        Map<String, String> generated = PlanFiles.of(plan, arrangement);
        Map<String, String> texts = new LinkedHashMap<>();
        // After an earlier --write nothing is left to add, and the files of that run must not be emptied.
        if (write.isSet() && arrangement.changes().isEmpty() && arrangement.strategy() != Strategy.PER_SCENARIO) {
            notes.add("the install needs nothing more, so nothing was written.");
        } else if (folder != null) {
            generated.forEach((name, text) -> texts.put(Path.of(folder, name).toString(), text));
        } else if (strategy.isSet() && !write.isSet()) {
            notes.add("add --out DIR to write the manifests of "
                    + arrangement.strategy().word() + ".");
        }
        String policy = generated.get(PlanFiles.ADMISSION_POLICY);
        if (policy != null && folder == null && !edits.isEmpty()) {
            texts.put(besideInstall(edits, install, plan), policy);
        }
        return GeneratedFiles.addedTo(edits, texts, loader.files());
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

    /** The policy names the operator's account in full, so it is not made part of a chart that could rename it. */
    private String besideInstall(Proposal edits, Loaded install, Plan plan) {
        Path place = Path.of(install.roots(Source.Kind.CHART).stream()
                .findFirst()
                .orElse(edits.files().get(0).name()));
        String name = plan.operator().subject().name().replaceAll("[^\\w.-]", "-") + "-" + PlanFiles.ADMISSION_POLICY;
        String file = (install.roots(Source.Kind.CHART).isEmpty() ? place.resolveSibling(name) : place.resolve(name))
                .normalize()
                .toString();
        notes.add("apply " + file + " with the install: without it the operator can bind the roles to anyone.");
        return file;
    }
}
