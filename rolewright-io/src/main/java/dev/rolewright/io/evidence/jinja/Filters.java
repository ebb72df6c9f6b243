package dev.rolewright.io.evidence.jinja;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The filters of Jinja and Ansible that can bear on which object a task writes. What is not listed is unknown. */
public final class Filters {
    private static final Value UNKNOWN = Value.Special.UNKNOWN;

    private Filters() {}

    /** Applies a filter that takes no arguments. */
    public static Value apply(String name, Value value, Evaluation evaluation) {
        return apply(name, value, Expression.Given.NONE, evaluation);
    }

    static Value apply(String name, Value value, Expression.Given given, Evaluation evaluation) {
        evaluation.jinja().spend(value.weight() / 16);
        if (value == UNKNOWN || value == Value.Special.UNDEFINED || hasOtherArguments(name, given)) {
            return UNKNOWN;
        }
        Value result = switch (name) {
            case "mandatory", "safe" -> value;
            case "bool" -> value.isKnown() ? Value.of(isYes(value)) : UNKNOWN;
            case "int" -> Operators.whole(value.text());
            case "length", "count" -> length(value);
            case "to_json", "tojson", "to_nice_json" -> Value.of(value.json());
            case "to_yaml", "to_nice_yaml" -> Value.of(yaml(value, name.equals("to_yaml")));
            case "from_yaml", "from_json", "from_yaml_all" -> parsed(value, name.endsWith("_all"), evaluation);
            default ->
                value instanceof Value.Items || value instanceof Value.Fields
                        ? CollectionFilters.apply(name, value, given, evaluation)
                        : ofText(name, value.text(), given);
        };
        evaluation.jinja().spend(result.weight() / 16);
        return result;
    }

    /** As Ansible reads a boolean. */
    public static boolean isYes(Value value) {
        return List.of("true", "yes", "on", "1", "y", "t").contains(value.text().toLowerCase(Locale.ROOT));
    }

    /** An argument that is not followed, such as a count for {@code replace}, would make the result wrong. */
    private static boolean hasOtherArguments(String name, Expression.Given given) {
        int count = given.positional().size() + given.named().size();
        return switch (name) {
            case "trim", "dict2items" -> count > 0;
            case "split", "product" -> count > 1;
            case "replace" -> count > 2;
            case "join", "format" -> !given.named().isEmpty();
            case "combine" -> given.named().containsKey("list_merge");
            default -> false;
        };
    }

    private static Value ofText(String name, String text, Expression.Given given) {
        return switch (name) {
            case "string", "quote" -> Value.of(text);
            case "lower" -> Value.of(text.toLowerCase(Locale.ROOT));
            case "upper" -> Value.of(text.toUpperCase(Locale.ROOT));
            case "capitalize" ->
                Value.of(
                        text.isEmpty()
                                ? text
                                : text.substring(0, 1).toUpperCase(Locale.ROOT)
                                        + text.substring(1).toLowerCase(Locale.ROOT));
            case "trim" -> Value.of(text.strip());
            case "indent" -> indent(text, given);
            case "replace" ->
                replace(text, given.get(0, "old").text(), given.get(1, "new").text());
            case "split" -> split(text, given.get(0, "sep"));
            case "format" -> Operators.format(Value.of(text), given.positional());
            case "basename" -> Value.of(text.substring(text.lastIndexOf('/') + 1));
            case "dirname" -> Value.of(text.substring(0, Math.max(0, text.lastIndexOf('/'))));
            default -> UNKNOWN;
        };
    }

    private static Value length(Value value) {
        int size = value instanceof Value.Text
                ? value.text().length()
                : value.items().size();
        return value.isKnown() ? new Value.Whole(size) : UNKNOWN;
    }

    private static Value indent(String text, Expression.Given given) {
        long width = given.get(0, "width") instanceof Value.Whole whole ? whole.number() : 4;
        String margin = " ".repeat((int) Math.max(0, Math.min(width, 200)));
        boolean first = given.get(1, "first").isTrue() || given.named().containsKey("indentfirst");
        boolean endsLine = text.endsWith("\n");
        Value indented = replace(endsLine ? text.substring(0, text.length() - 1) : text, "\n", "\n" + margin);
        return Value.of((first ? margin : "") + indented.text() + (endsLine ? "\n" : ""));
    }

    private static Value replace(String text, String old, String replacement) {
        if (old.isEmpty() || old.length() > 1000 || !Value.isExact(old)) {
            return UNKNOWN;
        }
        long growth = (text.length() - text.replace(old, "").length()) / old.length() * (long) replacement.length();
        return growth > Value.MAX_WEIGHT ? UNKNOWN : Value.of(text.replace(old, replacement));
    }

    private static Value split(String text, Value separator) {
        // The custom resource's name and namespace are not known, but hold no slash.
        boolean known = separator.text().equals("/") ? text.indexOf(Value.HOLE) < 0 : Value.isExact(text);
        if (!known || !separator.isKnown() || separator.weight() > 1000) {
            return UNKNOWN;
        }
        String[] parts = separator.isTrue()
                ? text.split(Pattern.quote(separator.text()), -1)
                : text.strip().split("\\s+", -1);
        return Value.of(Arrays.stream(parts).map(Value::of).toList());
    }

    private static Value parsed(Value value, boolean all, Evaluation evaluation) {
        List<Value> documents =
                value instanceof Value.Text ? evaluation.jinja().documents(value.text()) : List.of(value);
        if (all || documents.size() > 1) {
            return Value.of(documents);
        }
        return documents.isEmpty() ? Value.Special.NONE : documents.get(0);
    }

    /** The outermost level in block style, so that it can continue a list or mapping of the template; JSON within. */
    private static String yaml(Value value, boolean flatInFlowStyle) {
        if (value.depth() == 0 || !value.isTrue() || (flatInFlowStyle && value.depth() == 1)) {
            return value.json() + "\n";
        }
        StringBuilder text = new StringBuilder();
        value.fields()
                .forEach((key, field) ->
                        text.append(key).append(": ").append(field.json()).append('\n'));
        if (value instanceof Value.Items) {
            value.items().forEach(item -> text.append("- ").append(item.json()).append('\n'));
        }
        return text.toString();
    }
}
