package dev.rolewright.io.evidence.ansible;

import dev.rolewright.io.document.Node;
import dev.rolewright.io.evidence.jinja.Environment.Variable;
import dev.rolewright.io.evidence.jinja.Evaluation;
import dev.rolewright.io.evidence.jinja.Filters;
import dev.rolewright.io.evidence.jinja.Jinja;
import dev.rolewright.io.evidence.jinja.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The turns of a task's loop. */
final class Loops {
    private Loops() {}

    /** The loop variable of each turn; for a task without a loop, one turn with none. */
    static List<Map<String, Variable>> turns(Node task, Lookups lookups, Jinja jinja) {
        Optional<Node.Entry> loop = task.entries().stream()
                .filter(entry -> entry.name().equals("loop") || entry.name().startsWith("with_"))
                .findFirst();
        if (loop.isEmpty()) {
            return List.of(Map.of());
        }
        Jinja.Outcomes<List<Value>> outcomes =
                jinja.possible(lookups, evaluation -> items(loop.get(), lookups, evaluation));
        Set<Value> items = new LinkedHashSet<>();
        outcomes.values().forEach(items::addAll);
        if (items.isEmpty() && outcomes.overridable()) {
            // An empty default is there to be filled.
            items.add(Value.Special.UNKNOWN);
        }
        String name = task.get("loop_control").get("loop_var").text();
        List<Map<String, Variable>> turns = new ArrayList<>();
        Set<Value> fixed = outcomes.overridable() ? fixedItems(loop.get(), lookups, jinja) : items;
        for (Value item : items) {
            turns.add(Map.of(name.isEmpty() ? "item" : name, Variable.of(item, !fixed.contains(item))));
        }
        return turns;
    }

    private static Set<Value> fixedItems(Node.Entry loop, Lookups lookups, Jinja jinja) {
        Set<Value> fixed = new HashSet<>();
        jinja.fixed(lookups, evaluation -> items(loop, lookups, evaluation)).forEach(fixed::addAll);
        return fixed;
    }

    private static List<Value> items(Node.Entry loop, Lookups lookups, Evaluation evaluation) {
        Value value = evaluation.valueOf(loop.value());
        evaluation.jinja().spend(value.weight() / 16);
        if (value instanceof Value.Text && value.text().stripLeading().startsWith("[")) {
            value = Filters.apply("from_yaml", value, evaluation);
        }
        if (loop.name().equals("loop")) {
            return value.items();
        }
        List<Value> terms = value instanceof Value.Items ? value.items() : List.of(value);
        if (loop.name().equals("with_nested") && terms.size() == 2) {
            List<Value> pairs = new ArrayList<>();
            for (Value first : terms.get(0).items()) {
                evaluation.jinja().spend(10L * terms.get(1).items().size());
                terms.get(1).items().forEach(second -> pairs.add(Value.of(List.of(first, second))));
            }
            return pairs;
        }
        return lookups.lookup(
                loop.name().substring(Math.max(4, loop.name().lastIndexOf('.')) + 1), terms, Map.of(), evaluation);
    }
}
