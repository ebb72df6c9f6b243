package dev.rolewright.io.helm;

import dev.rolewright.core.model.Role;
import dev.rolewright.core.source.Origin;
import dev.rolewright.core.source.SourceText;
import dev.rolewright.core.source.Span;
import dev.rolewright.io.document.Documents;
import dev.rolewright.io.document.Node;
import dev.rolewright.io.manifest.ManifestText;
import dev.rolewright.io.manifest.Schemas;
import dev.rolewright.io.manifest.Tracer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Cuts what helm printed into documents, each of which knows the way back to its template. */
final class Rendering {
    private static final String HEADER = "# Source: ";

    private final Chart chart;
    private final Values values;
    private final List<ManifestText> documents = new ArrayList<>();
    private final List<ManifestText> fromCrdsFolder = new ArrayList<>();
    private final Map<String, List<Template.Piece>> definitions = new HashMap<>();
    private final Map<SourceText, Grammar> grammars = new HashMap<>();

    /** How many documents each file printed. */
    private final Map<SourceText, Integer> counts = new HashMap<>();

    Rendering(Chart chart, Values values, String printed, String namespace) {
        this.chart = chart;
        this.values = values;
        for (Chart member : chart.family()) {
            for (SourceText template : member.templates()) {
                if (template.text().contains("define")) {
                    definitions.putAll(Template.parse(template).definitions());
                }
            }
        }
        cut(printed, namespace);
    }

    List<ManifestText> documents() {
        return documents;
    }

    /** Those that Helm writes before it renders the templates. */
    List<ManifestText> fromCrdsFolder() {
        return fromCrdsFolder;
    }

    private void cut(String printed, String namespace) {
        SourceText file = null;
        boolean isTemplate = true;
        for (Span piece : Documents.split(new SourceText(chart.root(), printed))) {
            String text = piece.text().stripLeading();
            String header = text.substring(0, Math.max(0, text.indexOf('\n')));
            Optional<SourceText> named =
                    header.startsWith(HEADER) ? chart.find(header.substring(HEADER.length())) : Optional.empty();
            // Only the first document of a file under crds has a header.
            if (named.isPresent() || isTemplate) {
                file = named.orElse(null);
                isTemplate = named.isEmpty() || header.contains("/" + Chart.TEMPLATES);
            }
            add(named.isEmpty() ? piece.text() : text.substring(header.length()), file, isTemplate, namespace);
        }
    }

    private void add(String text, @Nullable SourceText file, boolean isTemplate, String namespace) {
        if (text.isBlank()) {
            return;
        }
        SourceText whole = new SourceText(file == null ? chart.root() : file.name(), text);
        ManifestText document = new ManifestText(
                new SourceText(whole.name(), Schemas.omittedFrom(text)),
                namespace,
                new Trace(whole, file, isTemplate),
                true);
        documents.add(document);
        if (!isTemplate) {
            fromCrdsFolder.add(document);
        }
        if (file != null
                && (text.contains("\nkind:")
                        || !text.lines().allMatch(line -> line.isBlank() || line.startsWith("#")))) {
            counts.merge(file, 1, Integer::sum);
        }
    }

    private synchronized Grammar grammarOf(SourceText file, boolean isTemplate) {
        return grammars.computeIfAbsent(
                file, absent -> new Grammar(isTemplate ? Template.parse(file) : Template.literal(file), definitions));
    }

    /** The line that begins with that text, if there is just one. */
    private static Optional<Span> onlyLine(SourceText file, String start) {
        String text = file.text();
        int first = text.startsWith(start) ? 0 : text.indexOf("\n" + start) + 1;
        if (!text.startsWith(start, first) || text.indexOf("\n" + start, first) >= 0) {
            return Optional.empty();
        }
        return Optional.of(file.line(file.lineAt(first)));
    }

    private final class Trace implements Tracer {
        /** With its schemas. */
        private final SourceText document;

        private final @Nullable SourceText file;
        private final boolean isTemplate;
        private @Nullable Derivation derivation;

        Trace(SourceText document, @Nullable SourceText file, boolean isTemplate) {
            this.document = document;
            this.file = file;
            this.isTemplate = isTemplate;
        }

        @Override
        public synchronized Origin originOf(Node object, Span part) {
            if (file == null) {
                return new Origin.Rendered(Helm.TOOL, chart.root(), chart.root(), null);
            }
            // Where a schema was left out, only the start of the object still lies where it was printed.
            boolean shortened = part.source().text().length() < document.text().length();
            Optional<Span> traced =
                    shortened || part.equals(object.span()) ? soleStart(object, file) : Optional.empty();
            if (traced.isEmpty()) {
                int start = object.span().start();
                traced = derive(object, shortened ? document.span(start, start + 1) : part, file);
            }
            Span span = traced.orElse(null);
            return new Origin.Rendered(Helm.TOOL, chart.root(), (span == null ? file : span.source()).name(), span);
        }

        /** Most of a chart's text is in files that spell out one object, of which only the start is of interest. */
        private Optional<Span> soleStart(Node object, SourceText template) {
            if (counts.getOrDefault(template, 0) != 1
                    || object.get("apiVersion").text().startsWith(Role.API_GROUP)
                    || onlyLine(template, "kind:")
                            .filter(line -> line.text()
                                    .strip()
                                    .equals("kind: " + object.get("kind").text()))
                            .isEmpty()) {
                return Optional.empty();
            }
            return onlyLine(template, object.entries().get(0).name() + ":");
        }

        private Optional<Span> derive(Node object, Span part, SourceText template) {
            if (derivation == null) {
                derivation = new Derivation(
                        grammarOf(template, isTemplate),
                        document.span(0, document.text().length()));
            }
            Optional<Span> inValues =
                    derivation.isOneAction(part) ? values.find(object, part, template) : Optional.empty();
            return inValues.isPresent() ? inValues : derivation.trace(part);
        }
    }
}
