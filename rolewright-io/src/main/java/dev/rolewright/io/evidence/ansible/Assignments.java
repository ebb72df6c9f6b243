package dev.rolewright.io.evidence.ansible;

import dev.rolewright.io.document.Node;
import dev.rolewright.io.evidence.jinja.Environment.Variable;
import dev.rolewright.io.evidence.jinja.Jinja;
import dev.rolewright.io.evidence.jinja.Unresolvable;
import dev.rolewright.io.evidence.jinja.Value;
import dev.rolewright.io.evidence.operator.ProjectFiles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tasks that set variables. One that cannot be followed is not reported; a task whose kind rests on it is. */
final class Assignments {
    private final Stage stage;
    private final Variables variables;

    Assignments(Stage stage, Variables variables) {
        this.stage = stage;
        this.variables = variables;
    }

    void setFacts(Task task, Lookups lookups) {
        Map<String, Jinja.Outcomes<Value>> facts = new LinkedHashMap<>();
        for (String name : task.argumentNames()) {
            try {
                facts.put(name, stage.jinja().possible(lookups, evaluation -> task.argument(evaluation, name)));
            } catch (Unresolvable e) {
                facts.put(name, new Jinja.Outcomes<>(List.of(Value.Special.UNKNOWN), true));
            }
        }
        facts.forEach(variables::setFact);
    }

    void includeVars(Task task, Frame frame, Lookups lookups) {
        String under = task.arguments().get("name").text();
        variables.forOneOf(sources(task, frame.searchPath("vars"), lookups), path -> {
            if (under.isEmpty()) {
                Map<String, Variable> read = stage.roles().variables("", path, true);
                stage.jinja().spend(read.size());
                read.forEach(variables::setFact);
            } else {
                ProjectFiles project = stage.project();
                for (Node document : project.findFile(path).map(project::parse).orElse(List.of())) {
                    variables.setFact(under, Variable.of(document, true));
                }
            }
        });
    }

    private List<String> sources(Task task, List<String> searchPath, Lookups lookups) {
        Node folder = task.arguments().get("dir");
        return folder.isNull()
                ? stage.includedFiles(task, searchPath, lookups, name -> {})
                : stage.texts(folder, lookups).stream()
                        .flatMap(name -> stage.project().findFolder(searchPath, name).stream())
                        .toList();
    }
}
