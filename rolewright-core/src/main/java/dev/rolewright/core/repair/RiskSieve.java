package dev.rolewright.core.repair;

import dev.rolewright.core.need.Need;
import dev.rolewright.core.need.Needs;
import dev.rolewright.core.risk.Risk;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the needs that would hand over the cluster on a log's word alone. Halving finds a few among thousands in a few
 * attempts, and as an attempt costs a pass over the whole policy, each serves every user's search at once.
 */
final class RiskSieve {
    /** One user's search. The verbs on one target stand or fall together: half of an informer or a lock is of no use. */
    private static final class Search {
        final List<Need> kept = new ArrayList<>();
        final Map<List<Object>, List<Need>> byTarget = new LinkedHashMap<>();
        final Deque<List<List<Need>>> untried = new ArrayDeque<>();

        List<Need> next() {
            return untried.getFirst().stream().flatMap(List::stream).toList();
        }

        /** Takes what came of trying the next needs. */
        void settle(Optional<Baseline.Takeover> risk, List<Repair.Left> held) {
            List<Need> tried = next();
            List<List<Need>> targets = untried.pop();
            if (risk.isEmpty()) {
                kept.addAll(tried);
            } else if (targets.size() == 1) {
                tried.forEach(need -> held.add(heldBack(need, risk.get())));
            } else {
                untried.push(targets.subList(targets.size() / 2, targets.size()));
                untried.push(targets.subList(0, targets.size() / 2));
            }
        }
    }

    private final List<Need> needs;
    private final Set<Need> doubtful;
    private final Baseline vouched;
    private final Function<List<Need>, Attempt> attempts;

    /** {@code vouched} is the policy with all the repairs that take no log's word. */
    RiskSieve(List<Need> needs, Promotion.Installs vouched, Function<List<Need>, Attempt> attempts) {
        this.needs = needs;
        this.attempts = attempts;
        this.vouched = new Baseline(vouched);
        doubtful = new LinkedHashSet<>(Needs.unmet(vouched.asRead(), needs));
        doubtful.removeIf(need -> !need.evidence().fromLog());
    }

    /** The attempt at all but the risky needs, which go to {@code left}. {@code whole} is the attempt at them all. */
    Attempt withoutTakeover(Attempt whole, List<Repair.Left> left) {
        List<Need> kept = new ArrayList<>(needs);
        Attempt attempt = whole;
        List<Repair.Left> held = sift(whole);
        do {
            if (kept.removeAll(held.stream().map(Repair.Left::need).collect(Collectors.toSet()))) {
                left.addAll(held);
                attempt = attempts.apply(kept);
            }
            held = stillRisky(kept, attempt);
        } while (!held.isEmpty());
        return attempt;
    }

    private List<Repair.Left> sift(Attempt whole) {
        List<Repair.Left> held = new ArrayList<>();
        List<Search> searches = searches();
        Attempt attempt = whole;
        while (true) {
            Baseline.Opening opening = vouched.to(attempt.installs());
            List<Need> next = new ArrayList<>();
            for (Search search : searches) {
                search.settle(takeover(search.next(), attempt, opening), held);
                if (!search.untried.isEmpty()) {
                    next.addAll(search.kept);
                    next.addAll(search.next());
                }
            }
            searches.removeIf(search -> search.untried.isEmpty());
            if (searches.isEmpty()) {
                return held;
            }
            attempt = attempts.apply(next);
        }
    }

    /** Several users' needs can amount to a takeover together. Then no log is trusted at all. */
    private List<Repair.Left> stillRisky(List<Need> kept, Attempt attempt) {
        return vouched.to(attempt.installs()).takeovers().values().stream()
                .limit(1)
                .flatMap(risk -> kept.stream().filter(doubtful::contains).map(need -> heldBack(need, risk)))
                .toList();
    }

    private List<Search> searches() {
        Map<String, Search> byUser = new LinkedHashMap<>();
        for (Need need : needs) {
            Search search = byUser.computeIfAbsent(need.identity().user(), absent -> new Search());
            if (doubtful.contains(need)) {
                search.byTarget
                        .computeIfAbsent(List.of(need.scope(), need.permission().target()), absent -> new ArrayList<>())
                        .add(need);
            } else {
                search.kept.add(need);
            }
        }
        List<Search> searches = new ArrayList<>(byUser.values());
        searches.removeIf(search -> search.byTarget.isEmpty());
        searches.forEach(search -> search.untried.push(List.copyOf(search.byTarget.values())));
        return searches;
    }

    private static Optional<Baseline.Takeover> takeover(List<Need> tried, Attempt attempt, Baseline.Opening opening) {
        return tried.stream()
                .map(Need::identity)
                .distinct()
                .flatMap(identity -> Stream.concat(Stream.of(identity), attempt.actorsFor(identity).stream()))
                .flatMap(identity -> opening.takeoverBy(identity).stream())
                .findFirst();
    }

    private static Repair.Left heldBack(Need need, Baseline.Takeover takeover) {
        Risk risk = takeover.risk();
        return new Repair.Left(
                need,
                (takeover.ifPromoted()
                                ? "OLM also grants permissions wherever the operator is installed to serve. "
                                : "")
                        + "Then it " + risk.phrase() + " [" + risk.code()
                        + "], and a log can be forged. If the need is real, run again with --accept-risk.");
    }
}
