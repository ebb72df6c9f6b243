package dev.rolewright.core.fleet;

import dev.rolewright.core.model.DnsNames;
import dev.rolewright.core.model.LabelSelector;
import dev.rolewright.core.model.ObjectId;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Validation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where an entry's objects go, as written: right or wrong.
 *
 * @param selector matches the namespaces of the hub, not those of the managed cluster
 * @param fault why this is no place; empty when it is one
 */
record Place(String namespace, @Nullable LabelSelector selector, String fault) {
    static final Place CLUSTER = new Place("", null, "");

    static Place read(Tree entry) {
        String namespace = entry.text("namespace");
        Tree selector = entry.get("namespaceSelector");
        if (selector.isPresent() != namespace.isEmpty()) {
            return faulty("it needs exactly one of namespace and namespaceSelector");
        }
        if (selector.isPresent()) {
            return selecting(selector);
        }
        return DnsNames.isLabel(namespace)
                ? new Place(namespace, null, "")
                : faulty("\"" + namespace + "\" is not the name of a namespace");
    }

    private static Place selecting(Tree selector) {
        List<LabelSelector.Term> terms = new ArrayList<>();
        Tree labels = selector.get("matchLabels");
        for (String key : labels.keys()) {
            terms.add(new LabelSelector.Term(key, LabelSelector.Operator.IN, List.of(labels.text(key))));
        }
        for (Tree expression : selector.get("matchExpressions").items()) {
            List<String> values = expression.texts("values");
            Optional<LabelSelector.Operator> operator = LabelSelector.Operator.labelled(expression.text("operator"));
            if (operator.isEmpty() || operator.get().takesValues() == values.isEmpty()) {
                return faulty("its namespaceSelector needs In or NotIn with values, or Exists or DoesNotExist without");
            }
            terms.add(new LabelSelector.Term(expression.text("key"), operator.get(), values));
        }
        // No namespace can have such a label, so NotIn and DoesNotExist would select them all.
        for (LabelSelector.Term term : terms) {
            List<String> faults = Validation.labelFaults(term.key(), term.values());
            if (!faults.isEmpty()) {
                return faulty("in its namespaceSelector, " + faults.get(0));
            }
        }
        return new Place("", new LabelSelector(terms, selector.origin()), "");
    }

    private static Place faulty(String fault) {
        return new Place("", null, fault);
    }

    Claim claim(String cluster, String kind, String name) {
        return selector == null
                ? Claim.on(cluster, new ObjectId(kind, Scope.of(namespace), name))
                : Claim.anywhere(cluster, kind, name);
    }
}
