package dev.rolewright.io.evidence.ansible;

import dev.rolewright.io.evidence.jinja.Evaluation;
import dev.rolewright.io.evidence.jinja.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The object, or objects, that a task addresses.
 *
 * @param namespace absent where none is given
 * @param name likewise
 * @param content the fields of a role, binding or Route, on which further rights depend; absent for any other kind
 */
record Target(Value apiVersion, Value kind, Value namespace, Value name, Value content) {
    private static final Set<String> KINDS_WITH_CONTENT =
            Set.of("Route", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding");
    /** As a namespace: each that there is. */
    static final Value EVERYWHERE = Value.of("*");

    private static final Value NONE = Value.Special.NONE;

    static Target of(String apiVersion, String kind, Value namespace, Value name) {
        return new Target(Value.of(apiVersion), Value.of(kind), namespace, name, NONE);
    }

    /** What the task's own arguments say. */
    static Target named(Task task, Evaluation evaluation) {
        return new Target(
                task.argument(evaluation, "api_version", "api", "version", "apiVersion"),
                task.argument(evaluation, "kind"),
                task.argument(evaluation, "namespace"),
                task.argument(evaluation, "name"),
                NONE);
    }

    /** Each object of the task's definition, file or template; its arguments fill in what an object leaves out. */
    static List<Target> defined(Task task, Lookups lookups, Evaluation evaluation) {
        Target named = named(task, evaluation);
        Value definition = task.argument(evaluation, "definition", "resource_definition", "inline");
        Value source = task.argument(evaluation, "src");
        Value template = task.argument(evaluation, "template");
        List<Value> definitions = new ArrayList<>();
        if (!definition.isAbsent()) {
            definitions.add(definition);
        } else if (!source.isAbsent()) {
            definitions.addAll(lookups.lookup("file", List.of(source), Map.of(), evaluation));
        } else if (template.isAbsent()) {
            return List.of(named);
        }
        if (!template.isAbsent()) {
            for (Value one : template instanceof Value.Items ? template.items() : List.of(template)) {
                definitions.addAll(lookups.lookup("template", List.of(pathOf(one)), Map.of(), evaluation));
            }
        }
        List<Target> targets = new ArrayList<>();
        definitions.forEach(value -> named.collect(value, true, evaluation, targets));
        return targets;
    }

    /** The same with a name that is only usual: it fits its default, and is no longer exact. */
    Target withNameOpen() {
        return name.isAbsent()
                ? this
                : new Target(apiVersion, kind, namespace, Value.of(name.text() + Value.HOLE), content);
    }

    Target everywhere() {
        return new Target(apiVersion, kind, EVERYWHERE, name, content);
    }

    /** Another kind in the same namespace, under any name. */
    Target sibling(String otherApiVersion, String otherKind) {
        return of(otherApiVersion, otherKind, namespace, Value.Special.UNKNOWN);
    }

    /** With delimiters of its own, a template cannot be read. */
    private static Value pathOf(Value template) {
        if (template.fields().containsKey("variable_start_string")) {
            return Value.Special.UNKNOWN;
        }
        return template instanceof Value.Fields ? template.get("path") : template;
    }

    private void collect(Value definition, boolean mayBeText, Evaluation evaluation, List<Target> into) {
        evaluation.jinja().spend(1);
        if (definition instanceof Value.Text && mayBeText) {
            evaluation
                    .jinja()
                    .documents(definition.text())
                    .forEach(document -> collect(document, false, evaluation, into));
        } else if (definition instanceof Value.Items) {
            definition.items().forEach(item -> collect(item, mayBeText, evaluation, into));
        } else if (definition.get("kind").text().endsWith("List")
                && definition.fields().containsKey("items")) {
            String itemKind = definition.get("kind").text().replaceFirst("List$", "");
            Target list = itemKind.isEmpty()
                    ? this
                    : new Target(definition.get("apiVersion"), Value.of(itemKind), namespace, name, NONE);
            list.collect(definition.get("items"), false, evaluation, into);
        } else if (definition != NONE) {
            into.add(completing(definition));
        }
    }

    private Target completing(Value object) {
        Value metadata =
                object instanceof Value.Fields ? object.fields().getOrDefault("metadata", NONE) : Value.Special.UNKNOWN;
        Value ownKind = field(object, "kind", kind);
        return new Target(
                field(object, "apiVersion", apiVersion),
                ownKind,
                field(metadata, "namespace", namespace),
                field(metadata, "name", name),
                KINDS_WITH_CONTENT.contains(ownKind.text()) ? object : NONE);
    }

    /** Where the object cannot be seen, an argument that is given is taken to be right. */
    private static Value field(Value owner, String key, Value argument) {
        Value written = owner.fields().getOrDefault(key, NONE);
        if (written != NONE) {
            return written == Value.Special.UNDEFINED ? Value.Special.UNKNOWN : written;
        }
        return argument.isAbsent() && owner != NONE && !(owner instanceof Value.Fields)
                ? Value.Special.UNKNOWN
                : argument;
    }
}
