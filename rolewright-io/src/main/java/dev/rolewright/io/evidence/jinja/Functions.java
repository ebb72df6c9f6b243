package dev.rolewright.io.evidence.jinja;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Global functions, and the methods of Python's strings and dictionaries. What is not listed is unknown. */
final class Functions {
    private static final Value UNKNOWN = Value.Special.UNKNOWN;
    private static final Set<String> MUTATORS =
            Set.of("append", "extend", "insert", "update", "pop", "remove", "setdefault", "clear");

    /** The turns of a counted loop differ in little but names. */
    private static final int MAX_RANGE = 50;

    private Functions() {}

    static Value call(String name, Expression.Given given, Evaluation evaluation) {
        Statement.Macro macro = evaluation.macros().get(name);
        if (macro != null) {
            return macro.call(given, evaluation);
        }
        return switch (name) {
            case "lookup", "query", "q" -> lookup(given, !name.equals("lookup"), evaluation);
            case "dict" -> given.positional().isEmpty() ? Value.of(given.named(), false) : UNKNOWN;
            case "range" -> range(given);
            default -> UNKNOWN;
        };
    }

    static Value method(Expression owner, String name, Expression.Given given, Evaluation evaluation) {
        Value value = evaluation.evaluate(owner);
        if (MUTATORS.contains(name)) {
            Expression root = owner;
            while (root instanceof Expression.Member member) {
                root = member.owner();
            }
            if (root instanceof Expression.Name variable) {
                evaluation.forget(variable.name());
            }
            return Value.Special.NONE;
        }
        if (value == Value.Special.UNDEFINED && evaluation.macros().containsKey(name)) {
            return call(name, given, evaluation);
        }
        evaluation.jinja().spend(value.weight() / 16);
        Value first = given.get(0, "");
        boolean exact =
                value instanceof Value.Text && value.isKnown() && first instanceof Value.Text && first.isKnown();
        return switch (name) {
            case "get" -> get(value, first, given.get(1, ""));
            case "keys" -> Value.of(value.items());
            case "values" ->
                value instanceof Value.Fields
                        ? Value.of(List.copyOf(value.fields().values()))
                        : UNKNOWN;
            case "items", "iteritems" -> Filters.apply("dictsort", value, given, evaluation);
            case "lower", "upper", "capitalize", "replace", "split" -> Filters.apply(name, value, given, evaluation);
            case "strip" -> Filters.apply("trim", value, given, evaluation);
            case "join" -> Filters.apply(name, first, Expression.Given.of(value), evaluation);
            case "format" ->
                given.named().isEmpty()
                        ? Operators.interleave(value.text().split("\\{}", -1), given.positional())
                        : UNKNOWN;
            case "startswith" -> exact ? Value.of(value.text().startsWith(first.text())) : UNKNOWN;
            case "endswith" -> exact ? Value.of(value.text().endsWith(first.text())) : UNKNOWN;
            default -> UNKNOWN;
        };
    }

    private static Value get(Value dictionary, Value key, Value fallback) {
        Value found = key.isKnown() ? dictionary.get(key.text()) : UNKNOWN;
        return found == Value.Special.UNDEFINED ? fallback : found;
    }

    private static Value lookup(Expression.Given given, boolean asList, Evaluation evaluation) {
        List<Value> terms = new ArrayList<>();
        for (Value term : given.from(1).positional()) {
            // Ansible templates a lookup's terms once more, so braces within them work.
            terms.add(term instanceof Value.Text ? evaluation.valueOf(term.text()) : term);
        }
        String plugin = given.get(0, "").text();
        List<Value> results = evaluation
                .environment()
                .lookup(plugin.substring(plugin.lastIndexOf('.') + 1), terms, given.named(), evaluation);
        if (asList || given.get(Integer.MAX_VALUE, "wantlist").isTrue() || results.isEmpty()) {
            return Value.of(results);
        }
        if (results.size() == 1) {
            return results.get(0);
        }
        return results.get(0) instanceof Value.Text
                ? Filters.apply("join", Value.of(results), Expression.Given.of(Value.of(",")), evaluation)
                : Value.of(results);
    }

    private static Value range(Expression.Given given) {
        boolean fromZero = given.positional().size() == 1;
        Value start = fromZero ? new Value.Whole(0) : given.get(0, "");
        if (given.positional().size() > 2
                || !(start instanceof Value.Whole from)
                || !(given.get(fromZero ? 0 : 1, "") instanceof Value.Whole to)) {
            return UNKNOWN;
        }
        List<Value> numbers = new ArrayList<>();
        for (long number = from.number(); number < to.number(); number++) {
            if (numbers.size() == MAX_RANGE) {
                return UNKNOWN;
            }
            numbers.add(new Value.Whole(number));
        }
        return Value.of(numbers);
    }
}
