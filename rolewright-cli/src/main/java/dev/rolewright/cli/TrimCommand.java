package dev.rolewright.cli;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.finding.CannotRun;
import dev.rolewright.core.finding.Finding;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.need.Derived;
import dev.rolewright.core.trim.Trimmer;
import dev.rolewright.core.trim.Trimming;
import dev.rolewright.io.answer.Lessons;
import dev.rolewright.io.answer.Trimmings;
import dev.rolewright.io.edit.Proposal;
import dev.rolewright.io.edit.TrimEdits;
import dev.rolewright.io.evidence.audit.AuditLogs;
import dev.rolewright.io.load.Loaded;
import dev.rolewright.io.load.Loader;
import dev.rolewright.io.render.Findings;
import dev.rolewright.io.render.Json;
import dev.rolewright.io.render.Terminal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** {@code trim}: what is granted and never used, and the edit that removes it. */
final class TrimCommand implements Command {
    private final AuditLogOptions options;
    private final NeedOptions needs;
    private final Syntax.Argument keepScope;
    private final Syntax.Argument write;
    private final Syntax.Argument output;

    TrimCommand(Syntax syntax) {
        options = new AuditLogOptions(syntax);
        needs = new NeedOptions(syntax);
        keepScope = syntax.flag("Leave what was used of a cluster-wide wildcard cluster-wide.", "--keep-scope");
        write = syntax.flag("Edit the files. Without this, the diff is printed.", "--write");
        output = syntax.output("text", "json");
        syntax.examples("trim audit/ -f deploy/", "trim audit.log.gz -f deploy/ --serviceaccount web:app --write");
    }

    @Override
    public ExitStatus run(Console given) {
        boolean json = output.oneOf("text", "json").equals("json");
        AuditLogOptions.Paths paths = options.paths(given);
        Console console = paths.console();
        boolean hasFiles = options.input.hasFiles();
        if (!hasFiles && write.isSet()) {
            throw Syntax.misuse("give the manifests to trim with -f; a cluster is never written to");
        }
        // Every subject of a role has a say in it, whoever was asked about.
        Supplier<AuditLogs> reading = AuditLogOptions.start(paths.logs(), options.selection(Set.of(), null), console);
        Loader loader = new Loader(console.host());
        Loaded loaded = options.input.load(loader, console);
        Derived derived = needs.derive(loaded, loader.files());
        AuditLogs logs = reading.get();
        if (write.isSet() && logs.cutShort()) {
            throw new CannotRun(
                    "damaged-audit-log",
                    "nothing was written, because a part of the log could not be read",
                    "Repair or unpack that file, or leave it out.");
        }
        Trimming trimming = trim(loaded, logs, derived);
        Optional<TrimEdits> edits = hasFiles ? propose(loader, loaded, trimming, console) : Optional.empty();
        Optional<Proposal> proposal = edits.map(TrimEdits::proposal);
        List<Change> made = edits.map(TrimEdits::made).orElse(trimming.changes());
        if (write.isSet()) {
            proposal.ifPresent(Proposal::write);
        }
        if (json) {
            printJson(trimming, made, logs, proposal, console.out());
        } else {
            printText(trimming, logs, proposal, console);
        }
        edits.ifPresent(some -> Findings.print(some.refusals(), console.err()));
        derived.gaps().forEach(console::note);
        return status(trimming, write.isSet() ? made.size() : 0);
    }

    private Trimming trim(Loaded loaded, AuditLogs logs, Derived derived) {
        Predicate<Metadata> mayJudge = options.input.hasFiles() ? Metadata::isEditable : object -> !object.isBuiltIn();
        return Trimmer.trim(
                Policy.of(loaded.snapshot()),
                logs.usage(),
                derived.needs(),
                new Trimmer.Options(options.users(), keepScope.isSet(), options.widening(), mayJudge));
    }

    private static ExitStatus status(Trimming trimming, int changesWritten) {
        if (!trimming.loose().isEmpty() || trimming.changes().size() > changesWritten) {
            return ExitStatus.NO;
        }
        return trimming.undecided().isEmpty() ? ExitStatus.OK : ExitStatus.COULD_NOT_TELL;
    }

    /** A source that cannot be edited still gets its report. */
    private Optional<TrimEdits> propose(Loader loader, Loaded loaded, Trimming trimming, Console console) {
        try {
            return Optional.of(TrimEdits.of(loader, loaded, trimming.changes()));
        } catch (CannotRun e) {
            if (write.isSet()) {
                throw e;
            }
            console.note("there is no diff to show: " + e.getMessage());
            return Optional.empty();
        }
    }

    private void printJson(
            Trimming trimming, List<Change> made, AuditLogs logs, Optional<Proposal> proposal, Terminal out) {
        Json result = Json.object()
                .put("period", Lessons.toJson(logs.usage().period()))
                .put("requests", logs.usage().requests())
                .put("skippedLines", logs.skippedLines())
                .put("findings", Findings.toJson(Trimmings.toFindings(trimming)))
                .put(
                        "changes",
                        made.stream()
                                .map(change -> Json.object().put("message", change.describe()))
                                .toList());
        proposal.ifPresent(edits -> result.putAll(edits.toJson()));
        result.put("written", write.isSet() && !made.isEmpty()).print(out);
    }

    private void printText(Trimming trimming, AuditLogs logs, Optional<Proposal> proposal, Console console) {
        Terminal out = console.out();
        out.line("The log covers " + Lessons.coverage(logs.usage()) + ".");
        List<Finding> findings = Trimmings.toFindings(trimming);
        if (!findings.isEmpty()) {
            Findings.print(findings, out.line());
        }
        Trimmings.printAdded(trimming, out);
        if (trimming.changes().isEmpty()) {
            out.line(
                    trimming.undecided().isEmpty() && trimming.loose().isEmpty()
                            ? "Nothing to trim."
                            : "Nothing else to trim.");
        } else if (proposal.isPresent() && write.isSet()) {
            proposal.get().printWritten(out.line());
        } else {
            proposal.ifPresent(edits -> edits.printDiff(out.line()));
        }
        out.flush();
        proposal.ifPresent(edits -> edits.notes().forEach(console::note));
        if (!write.isSet() && proposal.filter(edits -> !edits.isEmpty()).isPresent()) {
            console.note("nothing was written; add --write if this period saw all that these programs ever do.");
        }
    }
}
