package dev.rolewright.io.answer;

import dev.rolewright.core.diff.AccessDiff;
import dev.rolewright.core.diff.RiskDiff;
import dev.rolewright.core.finding.Severity;
import dev.rolewright.core.risk.Hazard;
import dev.rolewright.core.risk.Holder;
import dev.rolewright.core.risk.Route;
import dev.rolewright.io.render.Terminal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/** A comparison of two policies as a comment for a pull request. Whatever came from the input is in a code span. */
public final class DiffMarkdown {
    /** GitHub refuses a comment of more than 65,536 characters. */
    private static final int LIMIT = 60_000;

    private final StringBuilder text = new StringBuilder();
    private int leftOut;

    private DiffMarkdown() {}

    public static String of(AccessDiff access, RiskDiff risks) {
        DiffMarkdown page = new DiffMarkdown();
        page.text
                .append("### RBAC changes\n\n")
                .append(Diffs.summary(access, risks))
                .append('\n');
        page.paths(risks.added());
        page.risks(risks.added());
        page.access(access);
        if (page.leftOut > 0) {
            page.text
                    .append("\n")
                    .append(page.leftOut)
                    .append(" more rows do not fit in a comment; `-o text` has them all.\n");
        }
        return page.text.toString();
    }

    private void paths(List<Holder> holders) {
        List<List<String>> rows = new ArrayList<>();
        for (Holder holder : holders) {
            Route route = holder.route();
            if (route != null) {
                StringJoiner steps = new StringJoiner("<br>");
                route.steps()
                        .forEach(step -> steps.add(code(step.toString()) + " at "
                                + code(step.origin().describe())));
                rows.add(List.of(code(holder.name()), "**" + route.goal() + "**", steps.toString()));
            }
        }
        table("New paths", List.of("Subject", "Reaches", "Steps"), rows);
    }

    private void risks(List<Holder> holders) {
        List<List<String>> rows = new ArrayList<>();
        for (Holder holder : holders) {
            for (Hazard hazard : holder.hazards()) {
                String label = hazard.severity().label();
                rows.add(List.of(
                        hazard.severity().isAtLeast(Severity.HIGH) ? "**" + label + "**" : label,
                        hazard.risk().code(),
                        code(holder.name() + " " + hazard.phrase()),
                        code(hazard.origin().describe())));
            }
        }
        table("New risks", List.of("Severity", "Code", "Finding", "Source"), rows);
    }

    private void access(AccessDiff access) {
        List<List<String>> gains = new ArrayList<>();
        List<List<String>> losses = new ArrayList<>();
        for (AccessDiff.Change change : access.changes()) {
            for (DiffLine line : DiffLine.of(change)) {
                (line.gained() ? gains : losses)
                        .add(List.of(
                                code(change.subject().toString()),
                                code(line.rights() + line.except()),
                                line.scope().isCluster()
                                        ? "cluster-wide"
                                        : code(line.scope().field()),
                                code(line.origin().describe())));
            }
        }
        List<String> headings = List.of("Subject", "Rights", "Where", "Source");
        table("Gained", headings, gains);
        table("Lost", headings, losses);
    }

    private void table(String title, List<String> headings, List<List<String>> rows) {
        if (!rows.isEmpty() && text.length() < LIMIT) {
            text.append("\n#### ")
                    .append(title)
                    .append("\n\n")
                    .append(row(headings))
                    .append(row(Collections.nCopies(headings.size(), "---")));
        }
        for (List<String> cells : rows) {
            String row = row(cells);
            if (leftOut == 0 && text.length() + row.length() < LIMIT) {
                text.append(row);
            } else {
                leftOut++;
            }
        }
    }

    private static String row(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    /** A bar ends a cell even inside a span, and a backslash before it would undo its escape, so both are spelled out. */
    private static String code(String content) {
        return "`" + Terminal.escaped(content).replace("|", "\\u007c").replace("`", "\\u0060") + "`";
    }
}
