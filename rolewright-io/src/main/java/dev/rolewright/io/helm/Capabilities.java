package dev.rolewright.io.helm;

import dev.rolewright.core.model.ApiCatalog;
import dev.rolewright.core.source.SourceText;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a chart asks of {@code .Capabilities.APIVersions}. On a cluster that holds every served group and kind; without
 * one, helm knows no kind and no group of a CRD.
 */
final class Capabilities {
    private final SortedSet<String> asked = new TreeSet<>();

    /** Any quoted API counts, as it may reach {@code Has} through a helper. */
    Capabilities(Chart chart) {
        for (Chart member : chart.family()) {
            for (SourceText template : member.templates()) {
                if (template.text().contains("APIVersions") || template.text().contains("apiVersions")) {
                    Matcher api = Apis.QUOTED.matcher(template.text());
                    while (api.find()) {
                        asked.add(api.group(1));
                    }
                }
            }
        }
    }

    /** Compiled only for a chart that asks. */
    private static final class Apis {
        static final Pattern QUOTED =
                Pattern.compile("\"((?:([a-z0-9.-]+)/)?v\\d+((?:alpha|beta)\\d+)?(?:/([A-Z]\\w*))?)\"");
    }

    /** A catalogue has no versions. Kubernetes' own groups serve only stable ones unless told to; any other may serve any. */
    Set<String> servedBy(ApiCatalog catalog) {
        Set<String> served = new TreeSet<>();
        for (String question : asked) {
            Matcher api = Apis.QUOTED.matcher('"' + question + '"');
            if (api.matches()) {
                String group = api.group(2) == null ? "" : api.group(2);
                boolean kubernetes = !group.contains(".") || group.endsWith(".k8s.io");
                if ((api.group(3) == null || !kubernetes)
                        && (api.group(4) == null
                                ? catalog.hasGroup(group)
                                : catalog.findKind(group, api.group(4)).isPresent())) {
                    served.add(question);
                }
            }
        }
        return served;
    }

    boolean isEmpty() {
        return asked.isEmpty();
    }
}
