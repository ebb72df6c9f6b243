package dev.rolewright.io.evidence.jinja;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One part of a template. */
sealed interface Statement {
    void run(Evaluation evaluation, StringBuilder out);

    record Verbatim(String text) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            out.append(text);
        }
    }

    record Print(Expression expression) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            out.append(evaluation.evaluate(expression).text());
        }
    }

    /** It has a body for each condition, and a last one for {@code else} */
    record If(List<Guard> conditions, List<List<Statement>> bodies) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            int branch = 0;
            while (branch < conditions.size()
                    && !conditions.get(branch).ask(evaluation).truth()) {
                branch++;
            }
            evaluation.run(bodies.get(branch), out);
        }
    }

    record For(List<String> names, Expression source, List<Statement> body, List<Statement> otherwise)
            implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            Evaluation.Known known = evaluation.evaluateKnown(source);
            List<Value> items = known.value().items();
            if (items.isEmpty()) {
                evaluation.run(otherwise, out);
                // An empty default is there to be filled.
                items = known.doubtful() && otherwise.isEmpty() ? List.of(Value.Special.UNKNOWN) : items;
            }
            for (int i = 0; i < items.size(); i++) {
                Map<String, Evaluation.Known> bound = unpack(names, items.get(i), known.doubtful());
                bound.put("loop", new Evaluation.Known(position(i, items.size()), false));
                evaluation.runWith(bound, body, out);
            }
        }

        private static Value position(int index, int count) {
            Map<String, Value> loop = new HashMap<>();
            loop.put("index", new Value.Whole(index + 1L));
            loop.put("index0", new Value.Whole(index));
            loop.put("first", Value.of(index == 0));
            loop.put("last", Value.of(index == count - 1));
            return Value.of(loop, true);
        }
    }

    record Assign(List<String> names, Expression expression) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            Evaluation.Known known = evaluation.evaluateKnown(expression);
            unpack(names, known.value(), known.doubtful()).forEach(evaluation::set);
        }
    }

    /** Sets a variable to the text of a body. */
    record Capture(String name, List<Statement> body) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            StringBuilder captured = new StringBuilder();
            evaluation.run(body, captured);
            evaluation.set(name, new Evaluation.Known(Value.of(captured.toString()), true));
        }
    }

    /** A body whose assignments stay inside it. */
    record Scoped(List<Statement> body) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            evaluation.runWith(Map.of(), body, out);
        }
    }

    /** An assignment to a part of a variable. */
    record Mutate(String name) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            evaluation.forget(name);
        }
    }

    /** An include, or an import, which is run for its macros alone and is not printed. */
    record Include(Expression name, boolean printed) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            List<Value> names = List.of(evaluation.evaluate(name));
            for (Value text : evaluation.environment().lookup("template", names, Map.of(), evaluation)) {
                out.append(printed ? text.text() : "");
            }
        }
    }

    record Macro(String name, Expression.Arguments parameters, List<Statement> body) implements Statement {
        @Override
        public void run(Evaluation evaluation, StringBuilder out) {
            evaluation.macros().put(name, this);
        }

        Value call(Expression.Given given, Evaluation evaluation) {
            Map<String, Value> values = new LinkedHashMap<>();
            for (Expression parameter : parameters.positional()) {
                values.put(parameter instanceof Expression.Name named ? named.name() : "", Value.Special.UNDEFINED);
            }
            parameters.named().forEach((parameter, fallback) -> values.put(parameter, evaluation.evaluate(fallback)));
            Map<String, Evaluation.Known> bound = new HashMap<>();
            values.forEach((parameter, fallback) -> {
                Value value = given.get(bound.size(), parameter);
                bound.put(parameter, new Evaluation.Known(value == Value.Special.NONE ? fallback : value, true));
            });
            StringBuilder out = new StringBuilder();
            evaluation.runWith(bound, body, out);
            return Value.of(out.toString());
        }
    }

    private static Map<String, Evaluation.Known> unpack(List<String> names, Value value, boolean doubtful) {
        Map<String, Evaluation.Known> bound = new HashMap<>();
        List<Value> parts = names.size() == 1 ? List.of(value) : value.items();
        for (int i = 0; i < names.size(); i++) {
            bound.put(
                    names.get(i),
                    new Evaluation.Known(i < parts.size() ? parts.get(i) : Value.Special.UNKNOWN, doubtful));
        }
        return bound;
    }
}
