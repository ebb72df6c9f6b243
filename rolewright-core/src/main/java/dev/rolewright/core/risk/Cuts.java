package dev.rolewright.core.risk;

import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Subject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the bindings whose removal cuts the most paths.
 *
 * <p>A binding can cut only the subjects whose shortest route uses it, so their number ranks the candidates. Each of
 * the best is then taken out in earnest, which shows who has another way round.
 */
final class Cuts {
    private static final int WANTED = 5;
    private static final int TRIED = 60;

    /** A binding, and how many shortest routes use it. */
    private static final class Candidate implements Comparable<Candidate> {
        final Binding binding;
        int routes;

        Candidate(Binding binding) {
            this.binding = binding;
        }

        @Override
        public int compareTo(Candidate other) {
            return Integer.compare(other.routes, routes);
        }
    }

    private final Graph graph;
    private final Routes toAdmin;
    private final Routes toNode;
    private final Set<Graph.Vertex> counted;

    private Cuts(Graph graph, Routes toAdmin, Routes toNode, Set<Graph.Vertex> counted) {
        this.graph = graph;
        this.toAdmin = toAdmin;
        this.toNode = toNode;
        this.counted = counted;
    }

    /** The best first. Each frees some of the counted subjects that those before it do not. */
    static List<Cut> best(Graph graph, Routes toAdmin, Routes toNode, Set<Graph.Vertex> counted) {
        Cuts cuts = new Cuts(graph, toAdmin, toNode, counted);
        Map<ObjectId, Candidate> candidates = new LinkedHashMap<>();
        cuts.count(toAdmin, candidates);
        cuts.count(toNode, candidates);
        List<Candidate> ranked = new ArrayList<>(candidates.values());
        Collections.sort(ranked);
        List<Cut> tried = new ArrayList<>();
        for (Candidate candidate : ranked.subList(0, Math.min(TRIED, ranked.size()))) {
            tried.add(cuts.without(candidate.binding));
        }
        return cover(tried);
    }

    private static List<Cut> cover(List<Cut> cuts) {
        List<Cut> chosen = new ArrayList<>();
        Set<Subject> freed = new HashSet<>();
        while (chosen.size() < WANTED) {
            Cut best = null;
            int most = 0;
            for (Cut cut : cuts) {
                int more = countNew(cut.fromClusterAdmin(), freed) + countNew(cut.fromNode(), freed);
                if (more > most) {
                    best = cut;
                    most = more;
                }
            }
            if (best == null) {
                break;
            }
            chosen.add(best);
            freed.addAll(best.fromClusterAdmin());
            freed.addAll(best.fromNode());
        }
        return chosen;
    }

    private static int countNew(List<Subject> subjects, Set<Subject> known) {
        int count = 0;
        for (Subject subject : subjects) {
            count += known.contains(subject) ? 0 : 1;
        }
        return count;
    }

    private boolean counts(Graph.Vertex vertex, Routes routes) {
        return counted.contains(vertex)
                && routes.reaches(vertex)
                && (routes.equals(toAdmin) || !toAdmin.reaches(vertex));
    }

    private void count(Routes routes, Map<ObjectId, Candidate> candidates) {
        int[] behind = new int[graph.vertices.size()];
        for (int i = routes.nearestFirst.size() - 1; i >= 0; i--) {
            Graph.Vertex vertex = routes.nearestFirst.get(i);
            Graph.Edge edge = routes.next(vertex);
            behind[vertex.index] += counts(vertex, routes) ? 1 : 0;
            if (edge != null) {
                behind[edge.to().index] += behind[vertex.index];
            }
        }
        for (Graph.Vertex vertex : routes.nearestFirst) {
            Graph.Edge edge = routes.next(vertex);
            Risk risk = edge == null || behind[vertex.index] == 0 || !vertex.target.isSubject() ? null : edge.risk();
            for (Binding binding : risk == null ? List.<Binding>of() : risk.bindings()) {
                if (!binding.metadata().isBuiltIn()) {
                    candidates.computeIfAbsent(binding.id(), absent -> new Candidate(binding)).routes +=
                            behind[vertex.index];
                }
            }
        }
    }

    private Cut without(Binding binding) {
        Map<Graph.Vertex, List<Graph.Edge>> changed = new LinkedHashMap<>();
        for (Subject subject : binding.subjects()) {
            Graph.Vertex vertex = graph.vertex(Target.of(subject));
            changed.put(vertex, graph.edgesWithout(vertex, binding));
            for (Graph.Edge edge : List.copyOf(vertex.incoming)) {
                if (edge.risk() == null && edge.from().target.isSubject()) {
                    changed.put(edge.from(), graph.edgesWithout(edge.from(), binding));
                }
            }
        }
        return new Cut(binding, stranded(toAdmin, changed), stranded(toNode, changed));
    }

    private List<Subject> stranded(Routes routes, Map<Graph.Vertex, List<Graph.Edge>> changed) {
        Set<Graph.Vertex> doubtful = doubtful(routes, changed);
        Map<Graph.Vertex, List<Graph.Vertex>> dependants = new HashMap<>();
        Deque<Graph.Vertex> saved = new ArrayDeque<>();
        for (Graph.Vertex vertex : doubtful) {
            for (Graph.Edge edge : changed.getOrDefault(vertex, vertex.edges)) {
                if (doubtful.contains(edge.to())) {
                    dependants
                            .computeIfAbsent(edge.to(), absent -> new ArrayList<>())
                            .add(vertex);
                } else if (routes.reaches(edge.to())) {
                    saved.add(vertex);
                    break;
                }
            }
        }
        while (!saved.isEmpty()) {
            Graph.Vertex vertex = saved.remove();
            if (doubtful.remove(vertex)) {
                saved.addAll(dependants.getOrDefault(vertex, List.of()));
            }
        }
        List<Subject> stranded = new ArrayList<>();
        for (Graph.Vertex vertex : doubtful) {
            if (vertex.subject != null && counts(vertex, routes)) {
                stranded.add(vertex.subject);
            }
        }
        Collections.sort(stranded);
        return stranded;
    }

    /** Those whose route passes a changed vertex, and those that only a changed vertex's new edges lead to. */
    private Set<Graph.Vertex> doubtful(Routes routes, Map<Graph.Vertex, List<Graph.Edge>> changed) {
        Set<Graph.Vertex> doubtful = new HashSet<>();
        Deque<Graph.Vertex> pending = new ArrayDeque<>(changed.keySet());
        while (!pending.isEmpty()) {
            Graph.Vertex vertex = pending.remove();
            if (doubtful.add(vertex)) {
                for (Graph.Edge edge : vertex.incoming) {
                    Graph.Edge taken = routes.next(edge.from());
                    if (taken != null && taken.to().equals(vertex)) {
                        pending.add(edge.from());
                    }
                }
                for (Graph.Edge edge : changed.getOrDefault(vertex, vertex.edges)) {
                    if (!routes.knows(edge.to())) {
                        pending.add(edge.to());
                    }
                }
            }
        }
        return doubtful;
    }
}
