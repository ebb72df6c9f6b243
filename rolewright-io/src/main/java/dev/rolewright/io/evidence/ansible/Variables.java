package dev.rolewright.io.evidence.ansible;

import dev.rolewright.io.document.Node;
import dev.rolewright.io.evidence.jinja.Environment.Variable;
import dev.rolewright.io.evidence.jinja.Evaluation;
import dev.rolewright.io.evidence.jinja.Jinja;
import dev.rolewright.io.evidence.jinja.Value;
import dev.rolewright.io.evidence.operator.ProjectFiles;
import dev.rolewright.io.evidence.operator.Watch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The variables of one run of a playbook or role, in Ansible's order of precedence. */
final class Variables {
    private static final int MAX_OPTIONS = 24;
    private static final Variable UNKNOWN = Variable.of(Value.Special.UNKNOWN, true);

    /** Stands among a fact's options for the paths on which it was not set. */
    private static final Function<Evaluation, Value> UNSET = new Constant(Value.Special.UNDEFINED);

    private final Map<String, Variable> extra = new HashMap<>();
    /** A role's defaults and vars stay visible to the roles that follow it. */
    private final Map<String, Variable> sharedDefaults = new HashMap<>();

    private final Map<String, Variable> sharedVars = new HashMap<>();
    private final Map<String, Variable> facts = new HashMap<>();
    /** For each enclosing condition, what the facts that were set under it had been before. */
    private final Deque<Map<String, Optional<Variable>>> replaced = new ArrayDeque<>();

    /** With what the operator passes to every run. */
    Variables(Watch watch, boolean namespaced) {
        Map<String, Value> meta = new LinkedHashMap<>();
        meta.put("name", Value.of(String.valueOf(Value.RESOURCE_NAME)));
        meta.put("namespace", Value.of(namespaced ? String.valueOf(Value.RESOURCE_NAMESPACE) : ""));
        Map<String, Value> resource = new LinkedHashMap<>();
        resource.put("apiVersion", Value.of(watch.apiVersion()));
        resource.put("kind", Value.of(watch.kind()));
        resource.put("metadata", Value.of(meta, true));
        String whole = ("_" + watch.group() + "_" + watch.kind().toLowerCase(Locale.ROOT))
                .replace('.', '_')
                .replace('-', '_');
        extra.put(whole, Variable.of(Value.of(resource, true), false));
        extra.put("ansible_operator_meta", Variable.of(Value.of(meta, false), false));
        // Its name before operator-sdk 1.0.
        sharedDefaults.put("meta", Variable.of(Value.of(meta, false), false));
        // Operators read their own group, version and kind off this path.
        Value inventory = Value.of(String.join(
                "/",
                "/tmp/ansible-operator/runner",
                watch.apiVersion(),
                watch.kind(),
                String.valueOf(Value.RESOURCE_NAMESPACE),
                String.valueOf(Value.RESOURCE_NAME),
                "inventory/hosts"));
        extra.put("inventory_file", Variable.of(inventory, false));
        Value localhost = Value.of(Map.of("inventory_file", inventory), true);
        extra.put("hostvars", Variable.of(Value.of(Map.of("localhost", localhost), true), false));
        addExtra(watch.node().get("vars"));
    }

    void addExtra(Node mapping) {
        extra.putAll(Frame.variablesOf(mapping, false));
    }

    void share(Map<String, Variable> defaults, Map<String, Variable> vars) {
        sharedDefaults.putAll(defaults);
        sharedVars.putAll(vars);
    }

    @Nullable
    Variable find(String name, Frame frame) {
        Variable strong = extra.getOrDefault(name, frame.parameters().get(name));
        if (strong != null) {
            return strong;
        }
        Variable fact = facts.get(name);
        Variable weak = weak(name, frame);
        if (fact == null || !fact.options().contains(UNSET)) {
            return fact == null ? weak : fact;
        }
        List<Function<Evaluation, Value>> options = new ArrayList<>(fact.options());
        options.remove(UNSET);
        options.addAll(weak == null ? List.of() : weak.options());
        return new Variable(options, fact.overridable() || (weak != null && weak.overridable()), weak == null);
    }

    void setFact(String name, Variable value) {
        Optional<Variable> old = Optional.ofNullable(facts.put(name, value));
        if (!replaced.isEmpty()) {
            replaced.peek().putIfAbsent(name, old);
        }
    }

    void setFact(String name, Jinja.Outcomes<Value> outcomes) {
        List<Function<Evaluation, Value>> options = new ArrayList<>();
        outcomes.values().forEach(value -> options.add(new Constant(value)));
        setFact(name, new Variable(limited(options), outcomes.overridable(), false));
    }

    void setUnknown(String name) {
        setFact(name, UNKNOWN);
    }

    /** Follows something that may or may not run: afterwards a fact that it set has its old values as well. */
    void perhaps(Runnable body) {
        Map<String, Optional<Variable>> before = new HashMap<>();
        replaced.push(before);
        try {
            body.run();
        } finally {
            replaced.pop();
            before.forEach(this::merge);
        }
    }

    /** Follows each of several alternatives, of which one runs. */
    <T> void forOneOf(List<T> alternatives, Consumer<T> body) {
        if (alternatives.size() == 1) {
            body.accept(alternatives.get(0));
        } else {
            alternatives.forEach(alternative -> perhaps(() -> body.accept(alternative)));
        }
    }

    private void merge(String name, Optional<Variable> old) {
        Variable now = facts.getOrDefault(name, UNKNOWN);
        Set<Function<Evaluation, Value>> options = new LinkedHashSet<>(now.options());
        options.addAll(old.map(Variable::options).orElse(List.of(UNSET)));
        boolean overridable =
                now.overridable() || old.filter(Variable::overridable).isPresent();
        facts.put(name, new Variable(limited(List.copyOf(options)), overridable, false));
        if (!replaced.isEmpty()) {
            replaced.peek().putIfAbsent(name, old);
        }
    }

    /** The newest options are kept, and an unknown one stands for the rest. */
    private static List<Function<Evaluation, Value>> limited(List<Function<Evaluation, Value>> options) {
        if (options.size() <= MAX_OPTIONS) {
            return options;
        }
        List<Function<Evaluation, Value>> kept = new ArrayList<>(options.subList(0, MAX_OPTIONS - 1));
        kept.add(new Constant(Value.Special.UNKNOWN));
        return kept;
    }

    private @Nullable Variable weak(String name, Frame frame) {
        if (name.equals("role_path") || name.equals("playbook_dir")) {
            String folder = name.equals("role_path") ? frame.role() : frame.playbookFolder();
            return Variable.of(Value.of(ProjectFiles.IMAGE_ROOT + folder), false);
        }
        if (name.equals("role_name")) {
            return Variable.of(Value.of(frame.role().substring(frame.role().lastIndexOf('/') + 1)), false);
        }
        for (Map<String, Variable> layer : List.of(frame.vars(), sharedVars, frame.defaults(), sharedDefaults)) {
            if (layer.containsKey(name)) {
                return layer.get(name);
            }
        }
        return null;
    }

    /** Equal values are one option. */
    private record Constant(Value value) implements Function<Evaluation, Value> {
        @Override
        public Value apply(Evaluation evaluation) {
            return value;
        }
    }
}
