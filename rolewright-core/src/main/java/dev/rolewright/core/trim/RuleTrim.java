package dev.rolewright.core.trim;

import dev.rolewright.core.audit.Caller;
import dev.rolewright.core.change.Change;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.model.Permission;
import dev.rolewright.core.model.Role;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.need.Need;
import dev.rolewright.core.trim.Trimming.Excess;
import dev.rolewright.core.trim.Trimming.Kept;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What is to stay of one rule. Each verb on each resource that it spells out stays or goes; a wildcard becomes what was needed of it. */
final class RuleTrim {
    private static final Permission IMPLIED_GROUP = Caller.IMPLIED_GROUP.permission();

    final Role role;
    final List<Holder> holders;

    private final int index;
    private final Rule rule;
    private final Set<Permission> staying = new LinkedHashSet<>();
    private final List<Permission> unused = new ArrayList<>();
    private final List<Permission> wildcards = new ArrayList<>();
    private final Map<String, List<Permission>> unseen = new LinkedHashMap<>();

    private Optional<Change.ReplaceRule> edit = Optional.empty();
    private boolean isEditStale = true;

    /** @param uses those of each holder */
    RuleTrim(Role role, int index, List<Holder> holders, List<Uses> uses, BlindSpots blindSpots) {
        this.role = role;
        this.index = index;
        this.holders = holders;
        rule = role.rules().get(index);
        for (Permission granted : rule.permissions()) {
            if (granted.hasWildcard()) {
                wildcards.add(granted);
                blindSpots.within(granted).forEach(spot -> keepUnseen(spot.permission(), spot.reason()));
            } else {
                judge(granted, uses, blindSpots);
            }
        }
    }

    private void judge(Permission granted, List<Uses> uses, BlindSpots blindSpots) {
        Need declared = null;
        for (Uses ofOne : uses) {
            for (Need need : ofOne.of(granted)) {
                if (need.permission().equals(IMPLIED_GROUP)) {
                    // Every impersonation may need it, which is no reason to leave every other group open.
                    staying.add(IMPLIED_GROUP);
                } else if (need.evidence().fromLog()) {
                    staying.add(granted);
                    return;
                } else if (declared == null) {
                    declared = need;
                }
            }
        }
        List<BlindSpots.Spot> spots = blindSpots.within(granted);
        if (declared != null) {
            keepUnseen(granted, declared.evidence().reason());
        } else if (!spots.isEmpty()) {
            keepUnseen(granted, spots.get(0).reason());
        } else {
            unused.add(granted);
        }
    }

    private void keepUnseen(Permission permission, String reason) {
        staying.add(permission);
        unseen.computeIfAbsent(reason, absent -> new ArrayList<>()).add(permission);
    }

    boolean hasWildcard() {
        return !wildcards.isEmpty();
    }

    /** What the rule's wildcards give to that need. */
    List<Permission> wildcardParts(Need need) {
        List<Permission> parts = new ArrayList<>();
        for (Permission wildcard : wildcards) {
            Permission part = Uses.usedPart(wildcard, need);
            if (part != null) {
                parts.add(part);
            }
        }
        return parts;
    }

    void keep(List<Permission> parts) {
        isEditStale |= staying.addAll(parts);
    }

    /** The edit that leaves only what is to stay so far; none if that is everything. */
    Optional<Change.ReplaceRule> edit() {
        if (isEditStale) {
            edit = findEdit();
            isEditStale = false;
        }
        return edit;
    }

    private Optional<Change.ReplaceRule> findEdit() {
        if (unused.isEmpty() && wildcards.isEmpty()) {
            return Optional.empty();
        }
        PermissionSet left = PermissionSet.of(staying);
        return PermissionSet.ofRules(List.of(rule)).minus(left).isEmpty()
                ? Optional.empty()
                : Optional.of(new Change.ReplaceRule(role, index, replacement(left)));
    }

    /** Where taking words out of the rule is enough, it keeps its order and stays one rule. */
    private List<Rule> replacement(PermissionSet left) {
        Rule shorter = new Rule(
                still(rule.verbs(), Permission::verb),
                still(rule.apiGroups(), Permission::group),
                still(rule.resources(), Permission::resource),
                still(rule.resourceNames(), permission -> String.valueOf(permission.name())),
                still(rule.nonResourceUrls(), Permission::resource),
                rule.origin());
        return !left.isEmpty() && PermissionSet.ofRules(List.of(shorter)).equals(left)
                ? List.of(shorter)
                : largestFirst(left.toRules());
    }

    /** The first takes the old rule's place, and with it the comments on its words. */
    private static List<Rule> largestFirst(List<Rule> rules) {
        return rules.stream()
                .sorted(Comparator.comparingInt(each -> -each.permissions().size()))
                .toList();
    }

    private List<String> still(List<String> words, Function<Permission, String> field) {
        List<String> left = new ArrayList<>(words);
        left.retainAll(staying.stream().map(field).toList());
        return left;
    }

    Optional<Excess> excess() {
        return edit().map(change -> new Excess(
                change,
                PermissionSet.of(unused).minus(PermissionSet.of(staying)).toRules(),
                !PermissionSet.of(wildcards).minus(PermissionSet.of(staying)).isEmpty(),
                holders.stream().map(Holder::subject).distinct().toList()));
    }

    List<Kept> kept() {
        List<Kept> kept = new ArrayList<>();
        unseen.forEach((reason, permissions) ->
                PermissionSet.of(permissions).toRules().forEach(part -> kept.add(new Kept(role, rule, part, reason))));
        return kept;
    }
}
