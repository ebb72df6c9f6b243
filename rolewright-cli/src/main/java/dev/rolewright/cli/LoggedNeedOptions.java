package dev.rolewright.cli;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.learn.AuditNeeds;
import dev.rolewright.core.learn.Selection;
import dev.rolewright.core.learn.Usage;
import dev.rolewright.core.model.Identity;
import dev.rolewright.core.need.Derived;
import dev.rolewright.io.answer.Lessons;
import dev.rolewright.io.load.Loaded;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options that make an audit log one more source of needs. */
final class LoggedNeedOptions {
    private final Syntax.Argument logs;
    private final Syntax.Argument includeDenied;

    LoggedNeedOptions(Syntax syntax) {
        logs = syntax.option(
                "PATH", "An audit log, or a folder of them, whose requests are needs; may be repeated.", "--audit-log");
        includeDenied = syntax.flag("Take that log's refused requests for needs too.", "--include-denied");
    }

    List<String> paths() {
        return logs.values();
    }

    /** A cluster's log shows everybody, so only the identity that was named, or else those of the files, count. */
    Derived addTo(Derived derived, Loaded loaded, Policy policy, @Nullable Identity told, Console console) {
        if (!logs.isSet()) {
            return derived;
        }
        Set<String> users = told != null ? Set.of(told.user()) : usersOf(loaded);
        if (users.isEmpty()) {
            throw Syntax.misuse(
                    "--audit-log needs --as, --serviceaccount, or manifests that name an account or a user");
        }
        Usage usage = AuditLogOptions.read(logs.values(), Selection.ofUsers(users), console)
                .usage();
        console.note("for these identities the audit log shows " + Lessons.coverage(usage) + ".");
        AuditNeeds needs = new AuditNeeds(usage, policy, includeDenied.isSet());
        Derived.Builder all = new Derived.Builder();
        all.add(derived);
        usage.activities().forEach(activity -> all.add(needs.of(activity)));
        if (!includeDenied.isSet()
                && usage.activities().stream()
                        .anyMatch(activity -> !activity.refusedBy(policy).isEmpty())) {
            console.note("it also shows refused requests, which count as needs only with --include-denied.");
        }
        return all.build();
    }

    private static Set<String> usersOf(Loaded loaded) {
        Set<String> users = new HashSet<>();
        loaded.files()
                .workloads()
                .forEach(workload -> users.add(workload.identity().user()));
        loaded.files().accounts().forEach(account -> users.add(account.subject().principal()));
        loaded.files().bindings().stream()
                .filter(binding -> !binding.metadata().isBuiltIn())
                .flatMap(binding -> binding.subjects().stream())
                .filter(subject -> !subject.isGroup())
                .forEach(subject -> users.add(subject.principal()));
        return users;
    }
}
