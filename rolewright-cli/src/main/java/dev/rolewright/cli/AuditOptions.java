package dev.rolewright.cli;

import dev.rolewright.core.engine.Policy;
import dev.rolewright.core.finding.Gap;
import dev.rolewright.core.risk.Audit;
import java.util.List;

/** What the commands that look at a whole policy have in common. */
final class AuditOptions {
    private final Syntax.Argument builtIn;

    AuditOptions(Syntax syntax) {
        builtIn = syntax.flag("Also show what Kubernetes itself grants.", "--builtin");
    }

    boolean showsBuiltIns() {
        return builtIn.isSet();
    }

    Audit audit(Policy policy) {
        return showsBuiltIns() ? Audit.withBuiltIns(policy) : Audit.of(policy);
    }

    /** Tells the user of what could not be read. A clean result is then no result: it becomes "could not tell". */
    static ExitStatus despite(List<Gap> gaps, ExitStatus status, Console console) {
        gaps.stream().map(Gap::message).distinct().forEach(message -> console.note("there may be more: " + message));
        return status == ExitStatus.OK && !gaps.isEmpty() ? ExitStatus.COULD_NOT_TELL : status;
    }
}
