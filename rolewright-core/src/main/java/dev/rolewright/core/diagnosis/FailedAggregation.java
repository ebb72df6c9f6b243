package dev.rolewright.core.diagnosis;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.model.LabelSelector;
import dev.rolewright.core.model.Metadata;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Spelling;
import dev.rolewright.core.model.Verbs;
import dev.rolewright.core.source.Origin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The identity is bound to an aggregated ClusterRole, and the rule that was meant to arrive in it does not. */
final class FailedAggregation {
    private final Refusal refusal;
    private final Surroundings around;

    private FailedAggregation(Refusal refusal) {
        this.refusal = refusal;
        around = refusal.around();
    }

    static Optional<Diagnosis> diagnose(Refusal refusal) {
        FailedAggregation search = new FailedAggregation(refusal);
        return refusal.bindings().stream()
                .filter(binding -> binding.scope().includes(refusal.request().scope()))
                .flatMap(binding -> refusal.around().policy.role(binding.roleId()).stream())
                .filter(Role::isAggregated)
                .flatMap(role -> search.under(role).stream())
                .findFirst();
    }

    private Optional<Diagnosis> under(Role bound) {
        List<Role> feeding = new ArrayList<>(List.of(bound));
        Set<String> seen = new HashSet<>(Set.of(bound.name()));
        for (int i = 0; i < feeding.size(); i++) {
            around.aggregatorsIn(feeding.get(i)).stream()
                    .filter(role -> seen.add(role.name()))
                    .forEach(feeding::add);
        }
        List<Role> candidates = around.rolesAllowing(refusal.request()).stream()
                .filter(role -> role.scope().isCluster() && !role.metadata().isBuiltIn())
                .toList();
        return feeding.stream()
                .flatMap(role -> overwritten(role).stream())
                .findFirst()
                .or(() -> feeding.stream()
                        .flatMap(
                                collector -> candidates.stream().flatMap(role -> mislabelled(collector, role).stream()))
                        .findFirst())
                .or(() -> candidates.stream()
                        .flatMap(role -> unlabelled(bound, role).stream())
                        .findFirst());
    }

    private Optional<Diagnosis> overwritten(Role aggregated) {
        return aggregated.rules().stream()
                .filter(rule -> rule.allows(refusal.request()))
                .findFirst()
                .map(rule -> {
                    Diagnosis diagnosis = Diagnosis.of(
                                    Cause.AGGREGATION_LABEL,
                                    "The rule is written into " + aggregated
                                            + ", which is aggregated, so the cluster overwrites it.",
                                    rule.origin())
                            .withHelp("Move its rules to a ClusterRole that it selects.");
                    Map<String, String> labels =
                            labelsFor(aggregated.selectors().get(0));
                    Role extra = new Role(
                            new Metadata(Scope.CLUSTER, aggregated.name() + "-rules", labels, Map.of(), Origin.none()),
                            aggregated.rules(),
                            List.of());
                    boolean possible = aggregated.selects(extra)
                            && around.policy.role(extra.id()).isEmpty();
                    return diagnosis.withRemedy(
                            possible
                                    ? Remedy.spelledOut(List.of(new Change.AddRole(extra, aggregated.origin())))
                                    : new Remedy(
                                            List.of(),
                                            PermissionSet.ofRules(aggregated.rules())
                                                    .toList(),
                                            true,
                                            null));
                });
    }

    /** A label that some role does select is there on purpose, however like the wanted one it looks. */
    private Optional<Diagnosis> mislabelled(Role collector, Role role) {
        for (LabelSelector selector : collector.selectors()) {
            for (Map.Entry<String, String> wanted : labelsFor(selector).entrySet()) {
                for (Map.Entry<String, String> written :
                        role.metadata().labels().entrySet()) {
                    if (!written.equals(wanted)
                            && resembles(written, wanted)
                            && !around.selectedLabels.contains(written)) {
                        List<Change> changes = around.labelled(written).stream()
                                .<Change>map(alike -> new Change.SetLabel(
                                        alike,
                                        wanted.getKey(),
                                        wanted.getValue(),
                                        written.getKey().equals(wanted.getKey()) ? null : written.getKey()))
                                .toList();
                        return Optional.of(
                                notCollected(collector, role, "is labelled " + written + " and not " + wanted)
                                        .withRemedy(Remedy.spelledOut(changes)));
                    }
                }
            }
            for (Map.Entry<String, String> wanted : labelsFor(selector).entrySet()) {
                if (wanted.getValue().equals(role.metadata().annotations().get(wanted.getKey()))) {
                    return Optional.of(
                            notCollected(collector, role, "has " + wanted + " as an annotation and not as a label")
                                    .withRemedy(Remedy.spelledOut(labelling(role, selector))));
                }
            }
        }
        return Optional.empty();
    }

    /** An idle role was meant to be collected if its siblings are, or it is named after the role that collects. */
    private Optional<Diagnosis> unlabelled(Role bound, Role role) {
        if (!around.isIdle(role)) {
            return Optional.empty();
        }
        for (LabelSelector selector : bound.selectors()) {
            boolean hasSibling = around.clusterRoles.stream()
                    .anyMatch(other -> selector.matches(other.metadata().labels()) && areSiblings(role, other));
            boolean namedAfter = bound.metadata().isBuiltIn()
                    ? Names.words(role.name()).contains("aggregate")
                    : Names.kinship(role.name(), bound.name()) > 0;
            List<Change> changes = labelling(role, selector);
            if ((hasSibling || namedAfter || isEditorOfCollectedViewer(bound, role)) && !changes.isEmpty()) {
                return Optional.of(notCollected(
                                bound,
                                role,
                                "lacks the label "
                                        + labelsFor(selector)
                                                .entrySet()
                                                .iterator()
                                                .next())
                        .withRemedy(Remedy.surmised(changes)));
            }
        }
        return Optional.empty();
    }

    /** Whoever sends a resource's viewer role to {@code view} means its editor role for {@code edit}. */
    private boolean isEditorOfCollectedViewer(Role bound, Role role) {
        return List.of("edit", "admin").contains(bound.name())
                && UnboundRole.isOfferedToUsers(role)
                && Names.words(role.name()).stream()
                        .anyMatch(word -> word.startsWith("edit") || word.equals(bound.name()))
                && around.policy.rulesInForce(bound.id()).stream()
                        .anyMatch(held -> held.rule().hasGroup(refusal.request().group())
                                && held.rule()
                                        .resources()
                                        .contains(refusal.request().resource()));
    }

    /** A writing role beside a collected read-only one is its editor, and is not meant for the same people. */
    private static boolean areSiblings(Role role, Role collected) {
        if (collected.metadata().isBuiltIn() || (writes(role) && !writes(collected))) {
            return false;
        }
        Set<String> groups = role.rules().stream()
                .flatMap(rule -> rule.apiGroups().stream())
                .filter(group -> group.contains("."))
                .collect(Collectors.toSet());
        return Names.kinship(role.name(), collected.name()) > 0
                || collected.rules().stream().anyMatch(rule -> !Collections.disjoint(rule.apiGroups(), groups));
    }

    private static boolean writes(Role role) {
        return role.rules().stream().anyMatch(rule -> !Verbs.READS.containsAll(rule.verbs()));
    }

    private static boolean resembles(Map.Entry<String, String> written, Map.Entry<String, String> wanted) {
        if (written.getKey().equals(wanted.getKey())) {
            boolean meantTrue = wanted.getValue().equals("true")
                    && List.of("yes", "y", "on", "1", "enabled", "")
                            .contains(written.getValue().toLowerCase(Locale.ROOT));
            return meantTrue || Spelling.isSlip(written.getValue(), wanted.getValue());
        }
        boolean sameKey = Spelling.isSlip(written.getKey(), wanted.getKey())
                || (Names.words(lastPart(written.getKey())).equals(Names.words(lastPart(wanted.getKey())))
                        && !isForAnotherProject(written.getKey(), wanted.getKey()))
                || Spelling.isSlip(written.getKey().replaceFirst("(?:ors?|ers?)$", ""), wanted.getKey());
        return sameKey && written.getValue().equalsIgnoreCase(wanted.getValue());
    }

    /** Projects such as Crossplane collect their own aggregate-to-view, which is not meant for Kubernetes' roles. */
    private static boolean isForAnotherProject(String written, String wanted) {
        return wanted.startsWith(Role.API_GROUP + "/")
                && written.contains("/")
                && !Set.of("rbac", "authorization", "k8s", "kubernetes", "io")
                        .containsAll(Names.words(written.substring(0, written.indexOf('/'))));
    }

    private static List<Change> labelling(Role role, LabelSelector selector) {
        Map<String, String> labels = role.metadata().labels();
        // A label with another value, such as "false", is a decision and not an omission.
        boolean refused = labelsFor(selector).entrySet().stream()
                .anyMatch(label -> !label.getValue().equals(labels.getOrDefault(label.getKey(), label.getValue())));
        return labelsFor(selector).entrySet().stream()
                .filter(label -> !refused && !labels.containsKey(label.getKey()))
                .<Change>map(label -> new Change.SetLabel(role, label.getKey(), label.getValue(), null))
                .toList();
    }

    static Map<String, String> labelsFor(LabelSelector selector) {
        Map<String, String> labels = new LinkedHashMap<>();
        for (LabelSelector.Term term : selector.terms()) {
            if (term.operator() == LabelSelector.Operator.IN || term.operator() == LabelSelector.Operator.EXISTS) {
                labels.put(
                        term.key(),
                        term.values().isEmpty() ? "true" : term.values().get(0));
            }
        }
        return labels;
    }

    private static String lastPart(String key) {
        return key.substring(key.indexOf('/') + 1);
    }

    private static Diagnosis notCollected(Role collector, Role role, String why) {
        return Diagnosis.of(
                Cause.AGGREGATION_LABEL,
                role + " would allow it, but " + why + ", so " + collector + " does not collect it.",
                role.origin());
    }
}
