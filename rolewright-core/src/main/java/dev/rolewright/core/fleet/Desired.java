package dev.rolewright.core.fleet;

import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.source.Origin;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a permission's work must hold in the end. No problem keeps access in force that the spec no longer asks for.
 *
 * @param contents empty if there is to be no work
 */
public record Desired(Contents contents, List<Problem> problems) {
    private static final int PROBLEMS_NAMED = 20;

    public Desired {
        problems = List.copyOf(problems);
    }

    public static Desired of(ClusterPermission permission, Hub hub, WorkLimit limit) {
        Draft draft = Draft.of(permission, hub, limit);
        Map<ObjectId, ClusterPermission> lost = new Rivalry(hub, limit).lost(permission, draft.asked());
        if (draft.isAcceptable() && lost.isEmpty()) {
            return new Desired(draft.contents(), draft.problems());
        }
        List<Problem> problems = new ArrayList<>(draft.problems());
        lost.forEach((id, winner) -> problems.add(
                new Problem(Problem.Cause.COLLISION, id + " collides with that of " + winner, permission.origin())));
        return new Desired(Narrowing.of(hub.held(permission), draft.asked(), lost.keySet(), limit), problems);
    }

    /** What is left to do once the hub has rejected these contents: the revocations. */
    public Desired rejected(String why, Contents held, WorkLimit limit) {
        List<Problem> more = new ArrayList<>(problems);
        more.add(new Problem(Problem.Cause.REJECTED, "the hub rejected its work: " + why, Origin.none()));
        return new Desired(Narrowing.of(held, contents, Set.of(), limit), more);
    }

    /** The first of the problems that cost the most. */
    public Optional<Problem.Cause> gravest() {
        return problems.stream().map(Problem::cause).max(Comparator.comparing(Problem.Cause::effect));
    }

    /** The problems in one line that fits a condition, the gravest first. */
    public String summary() {
        String named = problems.stream()
                .sorted(Comparator.comparing(problem -> problem.cause().effect(), Comparator.reverseOrder()))
                .limit(PROBLEMS_NAMED)
                .map(Problem::message)
                .collect(Collectors.joining("; "));
        boolean refused = gravest()
                .filter(cause -> cause.effect() == Problem.Effect.REFUSED)
                .isPresent();
        int more = problems.size() - PROBLEMS_NAMED;
        return StatusDraft.clipped((refused ? "refused, so nothing new is granted: " : "")
                + named
                + (more > 0 ? "; and " + more + " more" : ""));
    }
}
