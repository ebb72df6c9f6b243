package dev.rolewright.io.answer;

import dev.rolewright.core.diff.Access;
import dev.rolewright.core.diff.AccessDiff;
import dev.rolewright.core.diff.RiskDiff;
import dev.rolewright.core.finding.Phrases;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.risk.Holder;
import dev.rolewright.io.render.Json;
import dev.rolewright.io.render.Terminal;
import java.util.List;

/** A comparison of two policies, as text and as JSON. */
public final class Diffs {
    /** A group that is bound in every namespace would otherwise have them all listed for each of its members. */
    private static final int NAMESPACES_LISTED = 100;

    private Diffs() {}

    public static void print(AccessDiff access, RiskDiff risks, Terminal out) {
        for (AccessDiff.Change change : access.changes()) {
            out.line(Terminal.Style.STRONG, change.subject().toString());
            for (DiffLine line : DiffLine.of(change)) {
                out.print(
                                line.gained() ? Terminal.Style.ADDED : Terminal.Style.REMOVED,
                                (line.gained() ? "  + " : "  - ") + line.rights() + " " + line.scope() + line.except())
                        .print(" ")
                        .line(Terminal.Style.PLACE, "(" + line.origin().describe() + ")");
            }
            out.line();
        }
        if (!risks.added().isEmpty()) {
            out.line(Terminal.Style.BAD, "New risks and paths").line();
            new Hazards(out, true).blocks(risks.added());
        }
        out.line(summary(access, risks));
    }

    static String summary(AccessDiff access, RiskDiff risks) {
        long gaining = access.changes().stream()
                .filter(change -> !change.gained().isEmpty())
                .count();
        long losing = access.changes().stream()
                .filter(change -> !change.lost().isEmpty())
                .count();
        String who = access.changes().isEmpty()
                ? "No change in access."
                : subjects(gaining, "gain") + " access, " + subjects(losing, "lose") + " access.";
        return who + tally(" New: ", risks.added()) + tally(" Gone: ", risks.removed());
    }

    private static String subjects(long count, String verb) {
        return count == 1 ? "1 subject " + verb + "s" : count + " subjects " + verb;
    }

    private static String tally(String heading, List<Holder> holders) {
        long risks =
                holders.stream().mapToLong(holder -> holder.hazards().size()).sum();
        long paths = holders.stream().filter(holder -> holder.route() != null).count();
        return holders.isEmpty()
                ? ""
                : heading + Phrases.count(risks, "risk") + ", " + Phrases.count(paths, "path") + ".";
    }

    public static Json toJson(AccessDiff access, RiskDiff risks) {
        Iterable<Json> changes =
                () -> access.changes().stream().map(Diffs::json).iterator();
        return Json.object()
                .put("changes", changes)
                .put("newRisks", Hazards.findingsAsJson(risks.added()))
                .put("newPaths", Hazards.pathsAsJson(risks.added()))
                .put("removedRisks", Hazards.findingsAsJson(risks.removed()))
                .put("removedPaths", Hazards.pathsAsJson(risks.removed()));
    }

    private static Json json(AccessDiff.Change change) {
        return Json.object()
                .put("subject", change.subject().principal())
                .put("subjectKind", change.subject().kind().label())
                .put("gained", change.gained().stream().map(Diffs::json).toList())
                .put("lost", change.lost().stream().map(Diffs::json).toList());
    }

    private static Json json(Access.Kept kept) {
        List<Scope> scopes = kept.scopes();
        Json json = Json.of(kept.rule());
        return scopes.get(0).isCluster()
                ? json
                : json.put(
                                "namespaces",
                                scopes.stream()
                                        .limit(NAMESPACES_LISTED)
                                        .map(Scope::field)
                                        .toList())
                        .put("namespaceCount", scopes.size());
    }

    private static Json json(Access access) {
        List<Json> except = access.except().stream().map(Diffs::json).toList();
        return Json.of(access.rule())
                .put("namespace", access.scope().namespace())
                .put("except", except.isEmpty() ? null : except)
                .put("binding", access.grant().binding().toString())
                .put("role", access.grant().source().toString())
                .putOrigin(access.grant().origin());
    }
}
