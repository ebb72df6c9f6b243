package dev.rolewright.core.diagnosis;

import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.finding.Finding;
import dev.rolewright.core.model.Binding;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Request;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.model.Spelling;
import dev.rolewright.core.model.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A binding to the right role names the identity wrongly. A grant to someone who exists is theirs, not a mistake. */
final class WrongSubject {
    /**
     * One way in which a subject misses.
     *
     * @param certainty higher for a slip that can hardly be anything else
     */
    record Miss(Binding binding, int index, Subject meant, String how, int certainty) {}

    /** The namespaces that examples and scaffolds come with. */
    private static final List<String> PLACEHOLDERS = List.of("default", "system");

    private static final int SURMISED = 1;
    private static final int LIKELY = 2;
    private static final int PLAIN = 3;

    private final Refusal refusal;
    private final Subject identity;
    private final List<Miss> misses = new ArrayList<>();

    private WrongSubject(Refusal refusal) {
        this.refusal = refusal;
        identity = refusal.subject();
    }

    static Optional<Diagnosis> diagnose(Refusal refusal) {
        Surroundings around = refusal.around();
        List<Role> allowing = around.rolesAllowing(refusal.request());
        return Stream.of(refusal.request().scope(), Scope.CLUSTER)
                .distinct()
                .flatMap(scope -> allowing.stream().flatMap(role -> missesOf(refusal, role, scope).stream()))
                .max(Comparator.comparingInt(Miss::certainty)
                        .thenComparing(miss -> around.policy.rulesInForce(miss.binding.roleId()).stream()
                                .noneMatch(each -> each.rule().resources().contains(Rule.ALL))))
                .map(new WrongSubject(refusal)::diagnosis);
    }

    private static List<Miss> missesOf(Refusal refusal, Role role, Scope scope) {
        UnusedSubjects subjects = refusal.around().unusedSubjectsOf(role, scope);
        return subjects == null
                ? List.of()
                : refusal.around()
                        .nearSubjects
                        .computeIfAbsent(
                                List.of(refusal.identity(), scope, role.id()),
                                absent -> new WrongSubject(refusal).missesAmong(subjects));
    }

    static List<Finding.Related> strays(Surroundings around, Subject account, List<Request> refused) {
        if (!around.exists(account)) {
            return List.of();
        }
        return around.bindingsAt(Scope.of(account.namespace())).stream()
                .filter(binding -> binding.subjects().size() == 1
                        && isAbsentNeighbour(around, binding.subjects().get(0), account))
                .flatMap(binding -> around
                        .policy
                        .role(binding.roleId())
                        .filter(role -> refused.stream().noneMatch(request -> around.allows(role, request)))
                        .map(role -> stray(binding, role))
                        .stream())
                .toList();
    }

    private static boolean isAbsentNeighbour(Surroundings around, Subject named, Subject account) {
        return named.namespace().equals(account.namespace())
                && !named.name().equals("default")
                && !around.exists(named);
    }

    private static Finding.Related stray(Binding binding, Role role) {
        Subject named = binding.subjects().get(0);
        String targets = PermissionSet.ofRules(role.rules()).toList().stream()
                .map(Permission::target)
                .distinct()
                .collect(Collectors.joining(", "));
        return new Finding.Related(
                binding + " binds \"" + named.name()
                        + "\", which nothing here defines. Correcting that name would not help: it would only open "
                        + targets + " " + binding.scope()
                        + ". If it was an attempt at this fix, delete it and its role.",
                named.origin());
    }

    private List<Miss> missesAmong(UnusedSubjects subjects) {
        List<UnusedSubjects.Named> nearest = subjects.near(refusal.identity(), false);
        compare(nearest);
        if (misses.stream().noneMatch(miss -> miss.certainty == PLAIN)) {
            List<UnusedSubjects.Named> near = subjects.near(refusal.identity(), true);
            if (near.size() > nearest.size()) {
                misses.clear();
                compare(near);
            }
        }
        return misses;
    }

    private void compare(List<UnusedSubjects.Named> subjects) {
        for (UnusedSubjects.Named named : subjects) {
            if (!named.exists()) {
                compare(named.binding(), named.index(), named.subject());
            } else if (isPredecessor(named.binding(), named.subject()) && !refusal.isBound()) {
                misses.add(new Miss(
                        named.binding(), named.index(), identity, "nothing here runs as that account", SURMISED));
            }
        }
    }

    private Optional<String> groupMeantBy(String written) {
        for (String own : refusal.identity().groups()) {
            if (isSamePerson(written, own) || isNearCatchAll(written, own)) {
                return Optional.of(own);
            }
        }
        return Optional.empty();
    }

    private void compare(Binding binding, int index, Subject named) {
        if (named.matches(refusal.identity()) || (named.isCatchAll() && !namesAccountInFull(named.name()))) {
            return;
        }
        Optional<String> group = named.isServiceAccount() ? Optional.empty() : groupMeantBy(named.name());
        if (group.isPresent()) {
            Subject meant = Subject.group(group.get());
            misses.add(new Miss(
                    binding,
                    index,
                    meant.isCatchAll() ? identity : meant,
                    "the group is \"" + group.get() + "\"",
                    LIKELY));
        } else if (identity.isServiceAccount() && named.isServiceAccount()) {
            compareAccounts(binding, index, named);
        } else if (identity.isServiceAccount() && isAccountInDisguise(binding, named.name())) {
            misses.add(new Miss(binding, index, identity, "an account is of kind ServiceAccount", PLAIN));
        } else if (!identity.isServiceAccount() && isSamePerson(named.name(), identity.name())) {
            misses.add(new Miss(
                    binding,
                    index,
                    identity,
                    named.kind() == identity.kind() ? "names must match letter for letter" : "the kind is wrong",
                    PLAIN));
        }
    }

    private void compareAccounts(Binding binding, int index, Subject named) {
        boolean sameNamespace = named.namespace().equals(identity.namespace());
        boolean shown = refusal.around().exists(identity);
        boolean placeholder = PLACEHOLDERS.contains(named.namespace());
        boolean variant = (sameNamespace || placeholder)
                && Names.areVariants(named.name(), identity.name())
                && !isInstalledApart(binding, named);
        if (named.name().equals(identity.name())) {
            // Every namespace has an account named "default".
            if (placeholder || !named.name().equals("default")) {
                misses.add(new Miss(binding, index, identity, "the namespace is wrong", shown ? PLAIN : SURMISED));
            }
        } else if (sameNamespace && variant) {
            misses.add(new Miss(binding, index, identity, "the name is wrong", shown ? PLAIN : SURMISED));
        } else if (shown && placeholder && variant) {
            misses.add(new Miss(binding, index, identity, "the name and the namespace are wrong", LIKELY));
        } else if (shown
                && binding.subjects().size() == 1
                && !isInstalledApart(binding, named)
                && isLeftOver(binding, named, sameNamespace)) {
            misses.add(new Miss(binding, index, identity, "nothing here defines or uses that account", SURMISED));
        }
    }

    /** As prometheus-operator beside prometheus: a longer name with a role of its own, while the identity has its own. */
    private boolean isInstalledApart(Binding binding, Subject named) {
        return refusal.isBound()
                && named.name().startsWith(identity.name() + "-")
                && binding.roleRef().name().equals(named.name());
    }

    /** The workload has moved to another namespace or account and left its binding behind, with the old account. */
    private boolean isPredecessor(Binding binding, Subject named) {
        Surroundings around = refusal.around();
        boolean renamed =
                named.namespace().equals(identity.namespace()) && Names.areVariants(named.name(), identity.name());
        return (renamed || named.name().equals(identity.name()))
                && around.workloadsOf(identity).stream()
                        .anyMatch(workload -> Names.areVariants(
                                binding.roleRef().name(), workload.metadata().name()))
                && (!renamed
                        || !Names.areVariants(binding.roleRef().name(), named.name())
                        || named.name().length() < identity.name().length());
    }

    /** A subject unlike the identity is still its own if the binding is named after it, or it has no other. */
    private boolean isLeftOver(Binding binding, Subject named, boolean sameNamespace) {
        boolean namedAfterIt = Names.areVariants(binding.name(), identity.name())
                || Names.areVariants(binding.roleRef().name(), identity.name());
        boolean namedAfterOther = Names.areVariants(binding.name(), named.name())
                || Names.areVariants(binding.roleRef().name(), named.name());
        if (namedAfterIt) {
            return sameNamespace || !namedAfterOther || Names.areVariants(named.name(), identity.name());
        }
        return sameNamespace && !refusal.isBound() && (!namedAfterOther || refusal.kinship(named.name()) > 0);
    }

    /** A bare name may be a person's, unless the input shows the account or the binding is in its namespace. */
    private boolean isAccountInDisguise(Binding binding, String name) {
        if (!name.endsWith(identity.name())) {
            return false;
        }
        boolean bare = name.equals(identity.name()) || name.endsWith("serviceaccount:" + identity.name());
        return namesAccountInFull(name)
                || (bare
                        && (refusal.around().exists(identity)
                                || binding.scope().field().equals(identity.namespace())));
    }

    private boolean namesAccountInFull(String name) {
        return (":" + name.replace('/', ':')).endsWith(":" + identity.namespace() + ":" + identity.name());
    }

    /** {@code system:serviceaccount:web}, without the s, is the usual slip. */
    private static boolean isNearCatchAll(String written, String group) {
        String singular = "system:serviceaccount";
        return written.startsWith(singular)
                && Subject.group(group).isCatchAll()
                && group.equals(Identity.SERVICE_ACCOUNTS + written.substring(singular.length()));
    }

    /** One letter can tell two people apart, so only case, an issuer's prefix and the domain may differ. */
    private static boolean isSamePerson(String written, String actual) {
        if (actual.startsWith("system:")) {
            return written.strip().equalsIgnoreCase(actual);
        }
        String a = written.strip().toLowerCase(Locale.ROOT);
        String b = actual.toLowerCase(Locale.ROOT);
        if (a.equals(b)
                || (!a.startsWith("system:")
                        && (withoutIssuer(a).equals(b) || withoutIssuer(b).equals(a)))) {
            return true;
        }
        int at = b.indexOf('@');
        return at > 0
                && (a.equals(b.substring(0, at))
                        || (a.startsWith(b.substring(0, at + 1)) && Spelling.isSlip(a.substring(at), b.substring(at))));
    }

    private static String withoutIssuer(String name) {
        return name.substring(Math.max(name.lastIndexOf(':'), name.lastIndexOf('#')) + 1);
    }

    /** The cluster sets an issuer's prefix and no caller can; so far as one namespace goes, that is enough. */
    private static boolean lacksOnlyIssuer(Miss miss, Subject named) {
        return !miss.meant.isServiceAccount()
                && !miss.binding.scope().includes(Scope.of("kube-system"))
                && withoutIssuer(named.name()).equals(withoutIssuer(miss.meant.name()));
    }

    private Diagnosis diagnosis(Miss miss) {
        Subject named = miss.binding.subjects().get(miss.index);
        boolean plain = miss.meant.isServiceAccount()
                ? refusal.around().exists(identity) || namesAccountInFull(named.name())
                : named.name().strip().equalsIgnoreCase(miss.meant.name());
        // Whoever may exist keeps the grant.
        Change change = !plain || (!named.isGroup() && refusal.around().exists(Subject.ofUser(named.principal())))
                ? new Change.AddSubject(miss.binding, miss.meant)
                : new Change.ReplaceSubject(miss.binding, miss.index, miss.meant);
        // Beside a role of the account's own, cluster-admin for a namesake is more likely the namesake's.
        boolean besideOwnRole =
                refusal.isBound() && miss.binding.roleRef().name().equals("cluster-admin");
        boolean spelledOut = (plain && miss.certainty > SURMISED && !besideOwnRole) || lacksOnlyIssuer(miss, named);
        boolean doubtful = !spelledOut && (besideOwnRole || refusal.isStranger());
        Remedy remedy = spelledOut ? Remedy.spelledOut(List.of(change)) : Remedy.surmised(List.of(change));
        return Diagnosis.of(
                        Cause.WRONG_SUBJECT,
                        miss.binding + " would allow it, but names " + named + ": " + miss.how + ".",
                        named.origin())
                .withHelp(
                        doubtful
                                ? "Name " + miss.meant
                                        + " there only if all of that role was meant for it. Otherwise grant just the request."
                                : "Name " + miss.meant + " there.")
                .withRemedy(doubtful ? Remedy.NONE : remedy);
    }
}
