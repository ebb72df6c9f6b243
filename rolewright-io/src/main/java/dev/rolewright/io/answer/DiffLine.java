package dev.rolewright.io.answer;

import dev.rolewright.core.diff.Access;
import dev.rolewright.core.diff.AccessDiff;
import dev.rolewright.core.engine.Grant;
import dev.rolewright.core.engine.PermissionSet;
import dev.rolewright.core.finding.Phrases;
import dev.rolewright.core.model.Rule;
import dev.rolewright.core.model.Scope;
import dev.rolewright.core.source.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * One line of a diff, whatever the format.
 *
 * @param rights the rule; or a role's name, in place of its many rules
 * @param except what does not change after all, in brackets after a space; or empty
 */
record DiffLine(boolean gained, Scope scope, String rights, String except, Origin origin) {
    private static final int EXCEPTIONS_SHOWN = 6;
    private static final int NAMESPACES_SHOWN = 3;

    /** Gains, then losses. */
    static List<DiffLine> of(AccessDiff.Change change) {
        List<DiffLine> lines = new ArrayList<>();
        add(true, change.gained(), lines);
        add(false, change.lost(), lines);
        return lines;
    }

    private static void add(boolean gained, List<Access> all, List<DiffLine> into) {
        int start = 0;
        while (start < all.size()) {
            Grant first = all.get(start).grant();
            int end = start + 1;
            while (end < all.size()
                    && all.get(end)
                            .grant()
                            .binding()
                            .id()
                            .equals(first.binding().id())) {
                end++;
            }
            List<Access> ofBinding = all.subList(start, end);
            if (ofBinding.get(0).roleIsWhole() && first.role().metadata().isBuiltIn() && ofBinding.size() > 2) {
                into.add(new DiffLine(
                        gained,
                        first.scope(),
                        "everything in " + first.role(),
                        "",
                        first.binding().origin()));
            } else {
                ofBinding.forEach(access -> into.add(new DiffLine(
                        gained,
                        access.scope(),
                        words(access.rule()),
                        except(access),
                        access.grant().origin())));
            }
            start = end;
        }
    }

    /** A bare star would read as every resource of the core group. */
    private static String words(Rule rule) {
        return rule.nonResourceUrls().contains(Rule.ALL)
                ? String.join(", ", rule.verbs()) + " on every URL"
                : rule.toString();
    }

    private static String namespaces(List<Scope> scopes) {
        return (scopes.size() == 1 ? "in namespace " : "in namespaces ")
                + Phrases.some(scopes.stream().map(Scope::field).toList(), NAMESPACES_SHOWN);
    }

    private static String except(Access access) {
        StringJoiner except = new StringJoiner("; ", " (except ", ")").setEmptyValue("");
        List<Access.Kept> kept = new ArrayList<>(access.except());
        if (kept.removeIf(Access.Kept::isStock)) {
            except.add("what Kubernetes gives everyone");
        }
        for (Access.Kept each : kept.subList(0, Math.min(kept.size(), EXCEPTIONS_SHOWN))) {
            if (each.scopes().get(0).equals(access.scope())) {
                except.add(words(each.rule()));
            } else {
                boolean all = each.rule().equals(access.rule())
                        || PermissionSet.ofRules(List.of(each.rule()))
                                .equals(PermissionSet.ofRules(List.of(access.rule())));
                except.add((all ? "" : each.rule() + " ") + namespaces(each.scopes()));
            }
        }
        if (kept.size() > EXCEPTIONS_SHOWN) {
            except.add("and " + (kept.size() - EXCEPTIONS_SHOWN) + " more, which -o json lists");
        }
        return except.toString();
    }
}
