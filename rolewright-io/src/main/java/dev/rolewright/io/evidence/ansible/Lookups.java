package dev.rolewright.io.evidence.ansible;

import dev.rolewright.core.finding.CannotRun;
import dev.rolewright.core.model.Workload;
import dev.rolewright.io.evidence.jinja.Environment;
import dev.rolewright.io.evidence.jinja.Evaluation;
import dev.rolewright.io.evidence.jinja.Filters;
import dev.rolewright.io.evidence.jinja.Unresolvable;
import dev.rolewright.io.evidence.jinja.Value;
import dev.rolewright.io.evidence.known.Invocation;
import dev.rolewright.io.evidence.operator.ProjectFiles;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the texts of one task can reach: its variables, the project's files, and the operator's environment. */
final class Lookups implements Environment {
    private static final Set<String> KUBERNETES = Set.of("k8s", "openshift");
    private static final List<Value> UNKNOWN = List.of(Value.Special.UNKNOWN);

    private final ProjectFiles project;
    private final Invocation invocation;
    private final Variables variables;
    private final Frame frame;
    private final List<Map<String, Value>> queries = new ArrayList<>();
    private final Set<String> missing = new LinkedHashSet<>();
    /** The folders of the templates that are being rendered. */
    private final Deque<String> rendering = new ArrayDeque<>();

    Lookups(ProjectFiles project, Invocation invocation, Variables variables, Frame frame) {
        this.project = project;
        this.invocation = invocation;
        this.variables = variables;
        this.frame = frame;
    }

    /** The options of each {@code k8s} lookup that was met. */
    List<Map<String, Value>> queries() {
        return queries;
    }

    /** The files that were asked for and are not in the project. */
    Set<String> missing() {
        return missing;
    }

    @Override
    public @Nullable Variable variable(String name) {
        return variables.find(name, frame);
    }

    @Override
    public List<Value> lookup(String plugin, List<Value> terms, Map<String, Value> options, Evaluation evaluation) {
        if (KUBERNETES.contains(plugin)) {
            Map<String, Value> query = new HashMap<>(options);
            terms.stream().findFirst().ifPresent(kind -> query.putIfAbsent("kind", kind));
            if (!query.containsKey("cluster_info") && !queries.contains(query)) {
                evaluation.jinja().spend(queries.size());
                queries.add(query);
            }
            return UNKNOWN;
        }
        List<Value> flat = new ArrayList<>();
        terms.forEach(term -> flat.addAll(term instanceof Value.Items ? term.items() : List.of(term)));
        return switch (plugin) {
            case "list" -> terms;
            case "items", "random_choice" -> flat;
            case "flattened" ->
                Filters.apply("flatten", Value.of(terms), evaluation).items();
            case "first_found" -> firstFound(flat, options);
            default -> {
                List<Value> results = new ArrayList<>();
                flat.forEach(term -> results.addAll(lookUpOne(plugin, term, options, evaluation)));
                yield results.isEmpty() && flat.isEmpty() ? UNKNOWN : results;
            }
        };
    }

    /** The files whose path fits a pattern with {@code *} or holes in its last part. */
    List<String> matching(List<String> searchPath, String pattern) {
        String name = pattern.substring(pattern.lastIndexOf('/') + 1).replace('*', Value.HOLE);
        String parent = ProjectFiles.parentOf(pattern);
        for (String base : searchPath) {
            List<String> found = project.findFolder(List.of(base), parent).map(project::list).orElse(List.of()).stream()
                    .filter(path -> Value.fits(path.substring(path.lastIndexOf('/') + 1), name))
                    .filter(path -> project.findFile(path).isPresent())
                    .toList();
            if (!found.isEmpty()) {
                return found;
            }
        }
        return List.of();
    }

    private List<Value> lookUpOne(String plugin, Value term, Map<String, Value> options, Evaluation evaluation) {
        evaluation.jinja().spend(10);
        if (plugin.equals("dict")) {
            return Filters.apply("dict2items", term, evaluation).items();
        }
        if (!term.isKnown()) {
            return UNKNOWN;
        }
        return switch (plugin) {
            case "template" -> List.of(template(term.text(), options, evaluation));
            case "file" ->
                List.of(locate("files", term.text())
                        .map(path -> Value.of(read(path)))
                        .orElse(Value.Special.UNKNOWN));
            case "fileglob" ->
                matching(frame.searchPath("files"), term.text()).stream()
                        .map(Lookups::inImage)
                        .toList();
            case "vars" -> List.of(evaluation.variable(term.text()));
            case "env" -> List.of(environmentVariable(term.text()));
            default -> UNKNOWN;
        };
    }

    private Value template(String name, Map<String, Value> options, Evaluation evaluation) {
        Optional<String> path = locate("templates", name);
        if (path.isEmpty()) {
            return Value.Special.UNKNOWN;
        }
        rendering.push(ProjectFiles.parentOf(path.get()));
        try {
            Value extra = options.getOrDefault("template_vars", Value.Special.NONE);
            return Value.of(evaluation.render(read(path.get()), extra.fields()));
        } finally {
            rendering.pop();
        }
    }

    /** The image may set what the manifest does not. */
    private Value environmentVariable(String name) {
        String value = invocation.setting(name);
        return value == null
                ? Value.Special.UNDEFINED
                : value.equals(Workload.Container.UNKNOWN_VALUE) ? Value.Special.UNKNOWN : Value.of(value);
    }

    private List<Value> firstFound(List<Value> terms, Map<String, Value> options) {
        List<String> folders = new ArrayList<>();
        List.of("tasks", "vars", "templates", "files").forEach(kind -> folders.addAll(frame.searchPath(kind)));
        List<Value> found = new ArrayList<>();
        for (Value term : terms) {
            Map<String, Value> settings = term instanceof Value.Fields ? term.fields() : options;
            Value paths = settings.getOrDefault("paths", Value.of(List.of(Value.of("."))));
            for (Value name : term instanceof Value.Fields ? term.get("files").items() : List.of(term)) {
                Optional<String> file = paths.items().stream()
                        .map(path -> name.text().startsWith("/") ? name.text() : path.text() + "/" + name.text())
                        .flatMap(path -> project.findFile(folders, path).stream())
                        .findFirst();
                if (file.isPresent()) {
                    found.add(inImage(file.get()));
                    return found;
                }
                found.addAll(name.isKnown() ? List.of() : List.of(name));
            }
        }
        return found;
    }

    private Optional<String> locate(String kind, String name) {
        List<String> folders = new ArrayList<>(frame.searchPath(kind));
        folders.addAll(rendering);
        Optional<String> path = project.findFile(folders, name);
        if (path.isEmpty()) {
            missing.add(name);
        }
        return path;
    }

    private String read(String path) {
        try {
            return project.read(path).text();
        } catch (CannotRun e) {
            throw new Unresolvable(path + ": " + e.getMessage());
        }
    }

    private static Value inImage(String path) {
        return Value.of(ProjectFiles.IMAGE_ROOT + path);
    }
}
