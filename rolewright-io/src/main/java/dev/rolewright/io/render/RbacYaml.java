package dev.rolewright.io.render;

import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.RbacFields;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.need.BoundRole;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Roles and bindings as compact manifests, in the order that they are added.
 *
 * <pre>{@code
 * out.verbatim(new RbacYaml().comment("for web/app").add(boundRole).text());
 * }</pre>
 */
public final class RbacYaml {
    private final StringBuilder text = new StringBuilder();
    private boolean afterObject;

    public static String of(List<BoundRole> roles) {
        RbacYaml yaml = new RbacYaml();
        roles.forEach(yaml::add);
        return yaml.text();
    }

    /** One line above the next object. */
    public RbacYaml comment(String comment) {
        return line(YamlScalars.comment(comment));
    }

    public RbacYaml add(Role role) {
        return add(RbacFields.of(role));
    }

    /** With lines of comment above each rule. */
    public RbacYaml add(Role role, Function<Rule, List<String>> comments) {
        Map<String, Object> fields = RbacFields.of(role);
        fields.replace(
                "rules",
                role.rules().stream()
                        .map(rule -> new YamlLayout.Commented(comments.apply(rule), RbacFields.of(rule)))
                        .toList());
        return add(fields);
    }

    public RbacYaml add(Binding binding) {
        return add(RbacFields.of(binding));
    }

    public RbacYaml add(BoundRole bound) {
        return add(bound.role()).add(bound.binding());
    }

    public RbacYaml add(BoundRole bound, Function<Rule, List<String>> comments) {
        return add(bound.role(), comments).add(bound.binding());
    }

    /** Any other object, as {@link YamlLayout} takes it. */
    public RbacYaml add(Map<String, Object> fields) {
        YamlLayout.COMPACT.block(fields).forEach(this::line);
        afterObject = true;
        return this;
    }

    public String text() {
        return text.toString();
    }

    private RbacYaml line(String line) {
        text.append(afterObject ? "---\n" : "").append(line).append('\n');
        afterObject = false;
        return this;
    }
}
