package dev.rolewright.io.evidence.jinja;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Reads expressions by recursive descent, with Jinja's precedence. */
final class ExpressionParser {
    private static final int MAX_DEPTH = 60;
    private static final Expression UNKNOWN = new Expression.Literal(Value.Special.UNKNOWN);

    /** Loosest first. */
    private static final List<List<String>> OPERATORS = List.of(
            List.of("==", "!=", "<", "<=", ">", ">=", "in", "not"),
            List.of("+", "-"),
            List.of("~"),
            List.of("*", "/", "//", "%", "**"));

    private static final Set<String> KEYWORDS = Set.of("and", "or", "if", "else", "is", "in", "not");

    private final Tokens tokens;
    private int depth;

    ExpressionParser(Tokens tokens) {
        this.tokens = tokens;
    }

    Expression expression() {
        enter();
        Expression result = withoutConditional();
        while (tokens.take("if")) {
            Guard condition = guard(this::withoutConditional);
            Expression otherwise = tokens.take("else") ? expression() : new Expression.Literal(Value.of(""));
            result = new Expression.Conditional(condition, result, otherwise);
        }
        depth--;
        return result;
    }

    Expression withoutConditional() {
        return logic("or", () -> logic("and", this::negation));
    }

    Guard guard(Supplier<Expression> parser) {
        int start = tokens.offset();
        Expression expression = parser.get();
        return new Guard(expression, tokens.since(start));
    }

    /** What follows an opening parenthesis. */
    Expression.Arguments arguments() {
        Expression.Arguments arguments = new Expression.Arguments(new ArrayList<>(), new LinkedHashMap<>());
        separated(")", () -> {
            if (tokens.atAssignment()) {
                String name = tokens.name();
                tokens.expect("=");
                arguments.named().put(name, expression());
            } else {
                boolean spread = tokens.take("*") || tokens.take("**");
                Expression argument = expression();
                arguments.positional().add(spread ? UNKNOWN : argument);
            }
        });
        return arguments;
    }

    /** One filter, after its bar. */
    Expression filter(Expression operand, String operandSource) {
        String name = pluginName();
        Expression.Arguments arguments = tokens.take("(") ? arguments() : Expression.Arguments.NONE;
        List<Expression> given = arguments.positional();
        if (name.equals("ternary") && given.size() == 2) {
            return new Expression.Conditional(new Guard(operand, operandSource), given.get(0), given.get(1));
        }
        return name.equals("default") || name.equals("d")
                ? new Expression.Default(operand, arguments, "default of " + operandSource)
                : new Expression.Filter(operand, name, arguments);
    }

    private Expression logic(String word, Supplier<Expression> operand) {
        int start = tokens.offset();
        Expression first = operand.get();
        if (!tokens.at(word)) {
            return first;
        }
        List<Guard> operands = new ArrayList<>(List.of(new Guard(first, tokens.since(start))));
        while (tokens.take(word)) {
            operands.add(guard(operand));
        }
        return new Expression.Logic(word.equals("and"), operands);
    }

    private Expression negation() {
        if (!tokens.take("not")) {
            return binary(0);
        }
        enter();
        Expression result = new Expression.Not(guard(this::negation));
        depth--;
        return result;
    }

    private Expression binary(int level) {
        if (level == OPERATORS.size()) {
            return filtered();
        }
        int start = tokens.offset();
        Expression left = binary(level + 1);
        while (!tokens.atTagEnd() && OPERATORS.get(level).contains(tokens.peek())) {
            String before = tokens.since(Math.max(start, tokens.offset() - 200));
            String operator = tokens.next();
            if (operator.equals("not")) {
                tokens.expect("in");
            }
            int rightStart = tokens.offset();
            Expression right = binary(level + 1);
            // Written as a negation, "a != b" gets the opposite answer to "a == b" within a run.
            String positive = operator.equals("not") ? "in" : operator.equals("!=") ? "==" : operator;
            left = new Expression.Binary(left, positive, right);
            if (!positive.equals(operator)) {
                left = new Expression.Not(new Guard(left, before + " " + positive + " " + tokens.since(rightStart)));
            }
        }
        return left;
    }

    private Expression filtered() {
        int start = tokens.offset();
        boolean negative = tokens.take("-");
        Expression result = postfixed();
        if (negative) {
            result = new Expression.Binary(new Expression.Literal(new Value.Whole(0)), "-", result);
        }
        for (int count = 0; tokens.at("|") || tokens.at("is"); count++) {
            if (count > MAX_DEPTH) {
                throw tooDeep();
            }
            String source = tokens.since(start);
            result = tokens.next().equals("|") ? filter(result, source) : test(result, source);
        }
        return result;
    }

    private Expression test(Expression operand, String operandSource) {
        boolean negated = tokens.take("not");
        int start = tokens.offset();
        String name = pluginName();
        Expression.Arguments arguments = Expression.Arguments.NONE;
        if (tokens.take("(")) {
            arguments = arguments();
        } else if (atBareArgument()) {
            arguments = new Expression.Arguments(List.of(postfixed()), Map.of());
        }
        Expression test = new Expression.Test(operand, name, arguments);
        return negated ? new Expression.Not(new Guard(test, operandSource + " is " + tokens.since(start))) : test;
    }

    private boolean atBareArgument() {
        String token = tokens.peek();
        return tokens.atName()
                ? !KEYWORDS.contains(token)
                : !token.isEmpty() && "'\"[0123456789".indexOf(token.charAt(0)) >= 0;
    }

    /** Less its collection, as in {@code ansible.builtin.default}. */
    private String pluginName() {
        String name = tokens.name();
        while (tokens.take(".")) {
            name = tokens.name();
        }
        return name;
    }

    private Expression postfixed() {
        Expression result = primary();
        while (true) {
            if (tokens.take(".")) {
                Expression key = tokens.atName() ? new Expression.Literal(Value.of(tokens.name())) : primary();
                // Only whole numbers are followed; 1.5 reads as a member of 1, which is unknown.
                result = new Expression.Member(result, key);
            } else if (tokens.take("[")) {
                result = subscript(result);
            } else if (tokens.take("(")) {
                result = new Expression.Call(result, arguments());
            } else {
                return result;
            }
        }
    }

    /** A slice with a step is unknown. */
    private Expression subscript(Expression owner) {
        List<Expression> parts = new ArrayList<>();
        do {
            parts.add(tokens.at(":") || tokens.at("]") ? new Expression.Literal(Value.Special.NONE) : expression());
        } while (tokens.take(":"));
        tokens.expect("]");
        return switch (parts.size()) {
            case 1 -> new Expression.Member(owner, parts.get(0));
            case 2 -> new Expression.Slice(owner, parts.get(0), parts.get(1));
            default -> UNKNOWN;
        };
    }

    private Expression primary() {
        List<Expression> parts = new ArrayList<>();
        if (tokens.take("(")) {
            boolean tuple = separated(")", () -> parts.add(expression()));
            return tuple || parts.isEmpty() ? new Expression.ListOf(parts) : parts.get(0);
        }
        if (tokens.take("[")) {
            separated("]", () -> parts.add(expression()));
            return new Expression.ListOf(parts);
        }
        if (tokens.take("{")) {
            separated("}", () -> {
                parts.add(expression());
                tokens.expect(":");
                parts.add(expression());
            });
            return new Expression.DictionaryOf(parts);
        }
        return tokens.atName() ? word(tokens.name()) : new Expression.Literal(literal());
    }

    private static Expression word(String name) {
        return switch (name) {
            case "true", "True" -> new Expression.Literal(Value.Special.TRUE);
            case "false", "False" -> new Expression.Literal(Value.Special.FALSE);
            case "none", "None" -> new Expression.Literal(Value.Special.NONE);
            case "omit" -> new Expression.Literal(Value.Special.OMIT);
            default -> new Expression.Name(name);
        };
    }

    private Value literal() {
        if (atString()) {
            StringBuilder text = new StringBuilder();
            while (atString()) {
                unquote(tokens.next(), text);
            }
            return Value.of(text.toString());
        }
        if (tokens.peek().isEmpty() || !Character.isDigit(tokens.peek().charAt(0))) {
            throw tokens.unexpected();
        }
        return Operators.whole(tokens.next());
    }

    private boolean atString() {
        return tokens.peek().startsWith("'") || tokens.peek().startsWith("\"");
    }

    private static void unquote(String quoted, StringBuilder into) {
        int at = 1;
        while (at < quoted.length() - 1) {
            char c = quoted.charAt(at++);
            int escape = c == '\\' ? "n\\'\"".indexOf(quoted.charAt(at)) : -1;
            into.append(escape < 0 ? c : "\n\\'\"".charAt(escape));
            at += escape < 0 ? 0 : 1;
        }
    }

    /** Reads items up to a closing sign, and says whether there was a comma. */
    private boolean separated(String close, Runnable item) {
        boolean comma = false;
        while (!tokens.take(close)) {
            item.run();
            if (!tokens.at(close)) {
                tokens.expect(",");
                comma = true;
            }
        }
        return comma;
    }

    private void enter() {
        if (++depth > MAX_DEPTH) {
            throw tooDeep();
        }
    }

    private static Unresolvable tooDeep() {
        return new Unresolvable("an expression is nested deeper than the limit of " + MAX_DEPTH);
    }
}
