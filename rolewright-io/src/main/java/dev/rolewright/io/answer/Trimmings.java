package dev.rolewright.io.answer;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.finding.Finding;
import dev.rolewright.core.finding.Phrases;
import dev.rolewright.core.finding.Severity;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Subject;
import dev.rolewright.core.trim.Trimmer;
import dev.rolewright.core.trim.Trimming;
import dev.rolewright.io.render.Terminal;
import java.util.ArrayList;
import java.util.List;

/** What trimming found, as findings. */
public final class Trimmings {
    private static final String UNLOGGED =
            " No audit log shows calls to a kubelet or the use of a SecurityContextConstraints: declare any with --needs.";

    private Trimmings() {}

    /** The excess, then the roles that could not be judged, then what stays unseen. */
    public static List<Finding> toFindings(Trimming trimming) {
        List<Finding> findings = new ArrayList<>();
        trimming.excess().forEach(excess -> findings.add(finding(excess)));
        trimming.loose().forEach(loose -> findings.add(finding(loose)));
        trimming.narrowable().forEach(narrowable -> findings.add(finding(narrowable)));
        for (Trimming.Undecided each : trimming.undecided()) {
            findings.add(Finding.of(
                            "not-trimmed",
                            Severity.WARNING,
                            each.role() + " is left as it is: " + each.reason(),
                            each.role().origin())
                    .withSubject(each.subject().principal()));
        }
        for (Trimming.Kept each : trimming.kept()) {
            findings.add(Finding.of(
                    "kept-unseen",
                    Severity.NOTE,
                    each.role() + " keeps " + each.part() + ": " + each.reason(),
                    each.rule().origin()));
        }
        return findings;
    }

    private static Finding finding(Trimming.Loose loose) {
        Binding binding = loose.binding();
        String gives = binding + " gives " + loose.subject();
        String message = loose.used()
                ? gives + " the built-in " + binding.roleRef() + ", which cannot be trimmed to what was used"
                : gives + " " + binding.roleRef() + ", of which it used nothing " + binding.scope();
        String help = loose.used()
                ? "Put the roles that `rolewright learn` prints for it in its place."
                : binding.subjects().size() == 1
                        ? "Delete the binding, in the cluster too: kubectl apply deletes nothing."
                        : "Take this subject out of the binding.";
        return Finding.of(Trimmer.UNUSED, Severity.WARNING, message, binding.origin())
                .withHelp(help)
                .withSubject(loose.subject().principal());
    }

    private static Finding finding(Trimming.Narrowable narrowable) {
        Binding binding = narrowable.binding();
        List<String> namespaces = narrowable.namespaces();
        String message = binding + " gives " + narrowable.subject() + " " + binding.roleRef()
                + " everywhere, but it used that only in " + Phrases.noun(namespaces.size(), "namespace") + " "
                + Phrases.listed(namespaces);
        return Finding.of("unused-scope", Severity.NOTE, message, binding.origin())
                .withHelp("If it is not meant for others, a RoleBinding there to the same role can take its place.")
                .withSubject(narrowable.subject().principal());
    }

    private static Finding finding(Trimming.Excess excess) {
        Change.ReplaceRule edit = excess.edit();
        List<Subject> subjects = excess.subjects();
        String who = subjects.size() == 1 ? subjects.get(0).toString() : "its " + subjects.size() + " subjects";
        String message = excess.hasWildcard()
                ? edit.role() + " grants " + edit.rule() + ", which is more than " + who + " used"
                : edit.role() + " grants " + Phrases.joined(excess.unused()) + ", which " + who + " never used";
        Finding finding = Finding.of(
                        Trimmer.UNUSED, Severity.WARNING, message, edit.rule().origin())
                .withHelp((edit.replacement().isEmpty()
                                ? "Remove the rule."
                                : "Leave " + Phrases.joined(edit.replacement()) + ".")
                        + (edit.rule().resources().contains(Rule.ALL) ? UNLOGGED : ""));
        return subjects.size() == 1 ? finding.withSubject(subjects.get(0).principal()) : finding;
    }

    /** The narrower roles that take over from cluster-wide wildcards. */
    public static void printAdded(Trimming trimming, Terminal out) {
        List<Change> added = trimming.changes().stream()
                .filter(Change.AddRole.class::isInstance)
                .toList();
        if (!added.isEmpty()) {
            out.line()
                    .line(Terminal.Style.STRONG, "What a cluster-wide wildcard gave in single namespaces moves there:");
            added.forEach(change -> out.line("  " + change.describe()));
        }
    }
}
