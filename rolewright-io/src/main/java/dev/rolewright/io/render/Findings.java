package dev.rolewright.io.render;

import dev.rolewright.core.finding.Finding;
import dev.rolewright.core.finding.Severity;
import dev.rolewright.core.source.Origin;
import java.util.List;

/** Findings as text and as JSON. */
public final class Findings {
    private Findings() {}

    /** What, where, why, and what to do; a blank line between findings. */
    public static void print(List<Finding> findings, Terminal out) {
        for (int i = 0; i < findings.size(); i++) {
            if (i > 0) {
                out.line();
            }
            print(findings.get(i), out);
        }
    }

    public static void print(Finding finding, Terminal out) {
        out.print(style(finding.severity()), tag(finding.severity(), finding.code()))
                .print(": ");
        // A renderer's own message may run over several lines.
        List<String> lines = finding.message().lines().toList();
        out.line(Terminal.Style.STRONG, lines.isEmpty() ? "" : lines.get(0));
        lines.stream().skip(1).forEach(line -> out.line("  " + line));
        Snippet.print(finding.origin(), out);
        for (Finding.Related related : finding.related()) {
            printPlaced(related, out.print("  "));
        }
        if (!finding.help().isEmpty()) {
            out.print("  ").print(Terminal.Style.GOOD, "help").line(": " + finding.help());
        }
    }

    /** {@code warning[unused]}. */
    public static String tag(Severity severity, String code) {
        return severity.label() + "[" + code + "]";
    }

    /** A fact that stands by itself. */
    public static void printNote(Finding.Related note, Terminal out) {
        printPlaced(note, out.print(Terminal.Style.STRONG, "note").print(": "));
    }

    private static void printPlaced(Finding.Related related, Terminal out) {
        out.print(related.label());
        if (!(related.origin() instanceof Origin.Unwritten)) {
            out.place(related.origin().describe());
        }
        out.line();
    }

    public static List<Json> toJson(List<Finding> findings) {
        return findings.stream().map(Findings::toJson).toList();
    }

    public static Json toJson(Finding finding) {
        List<Json> related = finding.related().stream()
                .map(place -> Json.object().put("message", place.label()).putOrigin(place.origin()))
                .toList();
        return Json.object()
                .put("code", finding.code())
                .put("severity", finding.severity().label())
                .put("message", finding.message())
                .put("subject", finding.subject())
                .putOrigin(finding.origin())
                .put("related", related.isEmpty() ? null : related)
                .putUnlessEmpty("help", finding.help());
    }

    public static Terminal.Style style(Severity severity) {
        return severity.isAtLeast(Severity.ERROR)
                ? Terminal.Style.BAD
                : severity.isAtLeast(Severity.WARNING) ? Terminal.Style.CAUTION : Terminal.Style.STRONG;
    }
}
