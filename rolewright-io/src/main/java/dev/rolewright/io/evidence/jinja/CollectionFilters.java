package dev.rolewright.io.evidence.jinja;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The filters of lists and dictionaries. */
final class CollectionFilters {
    private static final Value UNKNOWN = Value.Special.UNKNOWN;
    private static final int MAX_PAIRS = 10_000;

    private CollectionFilters() {}

    static Value apply(String name, Value value, Expression.Given given, Evaluation evaluation) {
        List<Value> items = value.items();
        Value other = given.get(0, "");
        return switch (name) {
            case "list" -> Value.of(items);
            case "string" -> Value.of(value.text());
            case "sort", "reverse", "shuffle" -> reordered(name, items, given, evaluation);
            case "unique" -> distinct(items);
            case "first", "last" ->
                items.isEmpty() ? Value.Special.UNDEFINED : items.get(name.equals("first") ? 0 : items.size() - 1);
            case "join" -> join(items, other.text());
            case "flatten" ->
                Value.of(flatten(items).stream()
                        .filter(item -> item != Value.Special.NONE)
                        .toList());
            case "union" -> distinct(Operators.apply(value, "+", other).items());
            case "difference" -> difference(items, other, evaluation);
            case "product" -> product(items, other.items());
            case "combine" -> combine(value, given);
            case "dict2items", "dictsort", "items" -> entries(value, name.equals("dict2items"));
            case "map" -> map(items, given, evaluation);
            case "select", "reject", "selectattr", "rejectattr" -> select(name, items, given, evaluation);
            default -> UNKNOWN;
        };
    }

    private static Value reordered(String name, List<Value> items, Expression.Given given, Evaluation evaluation) {
        List<Value> reordered = new ArrayList<>(items);
        if (name.equals("reverse")) {
            Collections.reverse(reordered);
        } else if (name.equals("sort")
                && given.equals(Expression.Given.NONE)
                && items.stream().allMatch(item -> item instanceof Value.Text && item.isKnown())) {
            reordered.sort(Comparator.comparing(Value::text, String.CASE_INSENSITIVE_ORDER));
        } else {
            // A loop takes every item whatever their order; this only keeps a test of the first from being trusted.
            evaluation.doubt();
        }
        return Value.of(reordered);
    }

    private static Value distinct(List<Value> items) {
        return Value.of(List.copyOf(new LinkedHashSet<>(items)));
    }

    private static Value join(List<Value> items, String separator) {
        return (long) items.size() * separator.length() > Value.MAX_WEIGHT
                ? UNKNOWN
                : Value.of(items.stream().map(Value::text).collect(Collectors.joining(separator)));
    }

    private static List<Value> flatten(List<Value> items) {
        List<Value> flat = new ArrayList<>();
        for (Value item : items) {
            flat.addAll(item instanceof Value.Items ? flatten(item.items()) : List.of(item));
        }
        return flat;
    }

    private static Value difference(List<Value> items, Value other, Evaluation evaluation) {
        // What the custom resource may take out of the list, it may also leave in.
        if (!other.isKnown() || evaluation.doubts() > 0) {
            evaluation.doubt();
            return Value.of(items);
        }
        Set<Value> removed = new HashSet<>(other.items());
        return distinct(items.stream().filter(item -> !removed.contains(item)).toList());
    }

    private static Value product(List<Value> left, List<Value> right) {
        if ((long) left.size() * right.size() > MAX_PAIRS) {
            return UNKNOWN;
        }
        List<Value> pairs = new ArrayList<>();
        left.forEach(first -> right.forEach(second -> pairs.add(Value.of(List.of(first, second)))));
        return Value.of(pairs);
    }

    /** Unknown overrides are taken to adjust an object, not to change its kind. */
    private static Value combine(Value first, Expression.Given given) {
        boolean recursive = given.get(Integer.MAX_VALUE, "recursive").isTrue();
        List<Value> all = new ArrayList<>(List.of(first));
        all.addAll(given.positional());
        Value result = Value.of(Map.of(), false);
        for (Value next : flatten(all)) {
            result = merge(result, next, recursive);
        }
        return result;
    }

    private static Value merge(Value base, Value over, boolean recursive) {
        Map<String, Value> fields = new LinkedHashMap<>(base.fields());
        over.fields()
                .forEach((key, value) -> fields.merge(
                        key,
                        value,
                        (old, next) -> recursive
                                        && old instanceof Value.Fields
                                        && (next instanceof Value.Fields || !next.isKnown())
                                ? merge(old, next, true)
                                : next));
        return Value.of(fields, !base.isKnown() || !over.isKnown());
    }

    private static Value entries(Value dictionary, boolean named) {
        List<Value> entries = new ArrayList<>();
        dictionary.fields().forEach((key, value) -> {
            Map<String, Value> entry = new LinkedHashMap<>();
            entry.put("key", Value.of(key));
            entry.put("value", value);
            entries.add(named ? Value.of(entry, false) : Value.of(List.copyOf(entry.values())));
        });
        if (!dictionary.isKnown()) {
            entries.add(UNKNOWN);
        }
        return dictionary instanceof Value.Fields ? Value.of(entries) : UNKNOWN;
    }

    private static Value map(List<Value> items, Expression.Given given, Evaluation evaluation) {
        Value attribute = given.named().get("attribute");
        String filter = given.get(0, "").text();
        if (filter.equals("map")) {
            return UNKNOWN;
        }
        List<Value> mapped = new ArrayList<>();
        for (Value item : items) {
            evaluation.jinja().spend(1);
            mapped.add(
                    attribute != null
                            ? member(item, attribute)
                            : Filters.apply(filter, item, given.from(1), evaluation));
        }
        return Value.of(mapped);
    }

    /** An item stays unless it is sure to go. A switch among the defaults, such as {@code enabled}, is never sure. */
    private static Value select(String name, List<Value> items, Expression.Given given, Evaluation evaluation) {
        boolean byAttribute = name.endsWith("attr");
        Expression.Given test = given.from(byAttribute ? 1 : 0);
        boolean overridable = evaluation.doubts() > 0;
        List<Value> kept = new ArrayList<>();
        for (Value item : items) {
            evaluation.jinja().spend(1 + test.get(1, "").weight() / 16);
            Value subject = byAttribute ? member(item, given.get(0, "")) : item;
            boolean isSwitch = subject == Value.Special.TRUE || subject == Value.Special.FALSE;
            Value verdict = test.positional().isEmpty()
                    ? subject
                    : Operators.test(test.get(0, "").text(), subject, test.from(1));
            if (!verdict.isKnown() || (isSwitch && overridable)) {
                evaluation.doubt();
                kept.add(item);
            } else if (verdict.isTrue() == name.startsWith("select")) {
                kept.add(item);
            }
        }
        return Value.of(kept);
    }

    private static Value member(Value item, Value path) {
        Value found = path.isKnown() && path.weight() < 1000 ? item : UNKNOWN;
        for (String key : found == UNKNOWN ? new String[0] : path.text().split("\\.", -1)) {
            found = found.get(key);
        }
        return found;
    }
}
