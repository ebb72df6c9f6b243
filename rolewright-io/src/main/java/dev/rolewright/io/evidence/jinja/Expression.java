package dev.rolewright.io.evidence.jinja;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What stands between double braces. */
sealed interface Expression {
    /** Call it through {@link Evaluation#evaluate}, which keeps the limits. */
    Value evaluate(Evaluation evaluation);

    /** The arguments of a call, filter or test, as written. */
    record Arguments(List<Expression> positional, Map<String, Expression> named) {
        static final Arguments NONE = new Arguments(List.of(), Map.of());

        Given evaluate(Evaluation evaluation) {
            Given given = new Given(new ArrayList<>(), new LinkedHashMap<>());
            for (Expression expression : positional) {
                given.positional().add(evaluation.evaluate(expression));
            }
            named.forEach((name, expression) -> given.named().put(name, evaluation.evaluate(expression)));
            return given;
        }
    }

    /** Evaluated arguments. */
    record Given(List<Value> positional, Map<String, Value> named) {
        static final Given NONE = new Given(List.of(), Map.of());

        static Given of(Value only) {
            return new Given(List.of(only), Map.of());
        }

        Value get(int index, String name) {
            return index < positional.size() ? positional.get(index) : named.getOrDefault(name, Value.Special.NONE);
        }

        Given from(int index) {
            return new Given(positional.subList(Math.min(index, positional.size()), positional.size()), named);
        }
    }

    record Literal(Value value) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            return value;
        }
    }

    record Name(String name) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            return evaluation.variable(name);
        }
    }

    record ListOf(List<Expression> items) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            return Value.of(new Arguments(items, Map.of()).evaluate(evaluation).positional());
        }
    }

    record DictionaryOf(List<Expression> keysAndValues) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            Map<String, Value> fields = new LinkedHashMap<>();
            boolean open = false;
            for (int i = 0; i < keysAndValues.size(); i += 2) {
                Value key = evaluation.evaluate(keysAndValues.get(i));
                open |= !key.isKnown();
                fields.put(key.text(), evaluation.evaluate(keysAndValues.get(i + 1)));
            }
            return Value.of(fields, open);
        }
    }

    /** {@code a.b} or {@code a[b]}. */
    record Member(Expression owner, Expression key) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            Value whole = evaluation.evaluate(owner);
            Value index = evaluation.evaluate(key);
            evaluation
                    .jinja()
                    .spend(whole instanceof Value.Items ? whole.items().size() / 16 : 0);
            if (whole instanceof Value.Items && index instanceof Value.Whole number) {
                return itemAt(whole.items(), number.number());
            }
            if (!index.isKnown() && whole.isKnown() && !whole.fields().isEmpty()) {
                // A table looked up by an unknown key gives one of its values.
                List<Value> values = List.copyOf(whole.fields().values());
                String question = "key of " + whole.fields().keySet();
                return values.get(evaluation.choose(question, question, values.size()));
            }
            return index.isKnown() ? whole.get(index.text()) : Value.Special.UNKNOWN;
        }

        /** An unknown item may be several, so nothing past one can be counted to. */
        private static Value itemAt(List<Value> items, long index) {
            for (int passed = 0; passed < items.size(); passed++) {
                Value item = items.get(index < 0 ? items.size() - 1 - passed : passed);
                if (item == Value.Special.UNKNOWN || passed == (index < 0 ? -index - 1 : index)) {
                    return item;
                }
            }
            return Value.Special.UNDEFINED;
        }
    }

    /** Only a list that is known to its end can be sliced. */
    record Slice(Expression owner, Expression from, Expression to) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            Value whole = evaluation.evaluate(owner);
            List<Value> items = whole.items();
            evaluation.jinja().spend(items.size() / 16);
            int start = bound(evaluation.evaluate(from), 0, items.size());
            int end = bound(evaluation.evaluate(to), items.size(), items.size());
            return whole instanceof Value.Items && !items.contains(Value.Special.UNKNOWN) && start >= 0 && end >= 0
                    ? Value.of(items.subList(start, Math.max(start, end)))
                    : Value.Special.UNKNOWN;
        }

        /** Negative if it is not known. */
        private static int bound(Value given, int ifAbsent, int size) {
            if (given instanceof Value.Whole whole) {
                return (int) Math.max(0, Math.min(size, whole.number() < 0 ? whole.number() + size : whole.number()));
            }
            return given == Value.Special.NONE ? ifAbsent : -1;
        }
    }

    record Call(Expression callee, Arguments arguments) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            Given given = arguments.evaluate(evaluation);
            if (callee instanceof Member member && member.key() instanceof Literal method) {
                return Functions.method(member.owner(), method.value().text(), given, evaluation);
            }
            return callee instanceof Name name ? Functions.call(name.name(), given, evaluation) : Value.Special.UNKNOWN;
        }
    }

    record Filter(Expression operand, String name, Arguments arguments) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            return Filters.apply(name, evaluation.evaluate(operand), arguments.evaluate(evaluation), evaluation);
        }
    }

    /** The {@code default} filter, whose fallback is not evaluated unless it is used. */
    record Default(Expression operand, Arguments arguments, String source) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            Value value = evaluation.evaluate(operand);
            Expression flag = arguments.positional().size() > 1
                    ? arguments.positional().get(1)
                    : arguments.named().get("boolean");
            boolean alsoIfFalse = flag != null && evaluation.evaluate(flag).isTrue();
            boolean either = value == Value.Special.UNKNOWN
                    || (operand instanceof Name name && evaluation.mayBeUnset(name.name()));
            boolean falls = either
                    ? evaluation.choose(source, source, 2) == 0
                    : value == Value.Special.UNDEFINED || (alsoIfFalse && !value.isTrue());
            if (!falls) {
                return value;
            }
            return arguments.positional().isEmpty()
                    ? Value.of("")
                    : evaluation.evaluate(arguments.positional().get(0));
        }
    }

    record Test(Expression operand, String name, Arguments arguments) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            boolean ofDefinition = name.equals("defined") || name.equals("undefined");
            if (ofDefinition && operand instanceof Name variable && evaluation.isSurelySet(variable.name())) {
                return Value.of(name.equals("defined"));
            }
            return Operators.test(name, evaluation.evaluate(operand), arguments.evaluate(evaluation));
        }
    }

    record Binary(Expression left, String operator, Expression right) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            Value first = evaluation.evaluate(left);
            Value second = evaluation.evaluate(right);
            evaluation.jinja().spend((first.weight() + second.weight()) / 16);
            return Operators.apply(first, operator, second);
        }
    }

    record Not(Guard operand) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            return Value.of(!operand.ask(evaluation).truth());
        }
    }

    /** A chain of {@code and}, or of {@code or}. */
    record Logic(boolean isAnd, List<Guard> operands) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            for (Guard operand : operands.subList(0, operands.size() - 1)) {
                Guard.Answer answer = operand.ask(evaluation);
                if (answer.truth() != isAnd) {
                    return answer.value();
                }
            }
            return operands.get(operands.size() - 1).value(evaluation);
        }

        Guard.Answer answer(Evaluation evaluation) {
            Guard.Answer answer = operands.get(0).ask(evaluation);
            for (int i = 1; i < operands.size() && answer.truth() == isAnd; i++) {
                answer = operands.get(i).ask(evaluation);
            }
            return answer;
        }
    }

    record Conditional(Guard condition, Expression then, Expression otherwise) implements Expression {
        @Override
        public Value evaluate(Evaluation evaluation) {
            return evaluation.evaluate(condition.ask(evaluation).truth() ? then : otherwise);
        }
    }
}
