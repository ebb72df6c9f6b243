package dev.rolewright.io.edit;

import dev.rolewright.core.finding.CannotRun;
import dev.rolewright.core.source.SourceText;
import dev.rolewright.core.source.Span;
import dev.rolewright.io.document.Documents;
import dev.rolewright.io.document.Node;
import dev.rolewright.io.helm.Chart;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the lines of a text that may hold a Secret's data, or the credentials of a kubeconfig or a container. */
final class SecretLines {
    /** What a diff may show of a Secret, so that a change beside one still has a line of context. */
    private static final Pattern HARMLESS = Pattern.compile(
            "[-\\s{}\\[\\],]*(?:\"?(?:apiVersion|kind|metadata|data|stringData)\"?: ?(?:\"?(?:v1|Secret)\"?)?[\\s{,]*)?");

    /** Spares a large file of manifests a second reading. */
    private static final Pattern MANIFEST = Pattern.compile("(?m)^apiVersion:|\"apiVersion\":");

    /** A container's variable or option that is named as a credential, with its value written out. */
    private static final Pattern LITERAL = Pattern.compile(
            "(?i)(?:password|passwd|token|secret|[_-]key)(?:[\"']?,?\\s++\"?value\"?:\\h*+|=)(?<value>[^\\s$/].*+)");

    private final BitSet lines = new BitSet();

    private SecretLines() {}

    /** Lines count from 1. Only the documents that have a line in {@code asked} are searched. */
    static BitSet of(SourceText source, BitSet asked) {
        SecretLines secret = new SecretLines();
        for (Span piece : Documents.split(source)) {
            int next = asked.nextSetBit(piece.line());
            if (next >= 0 && next <= piece.lastLine()) {
                secret.literals(piece);
                if (Documents.mayHoldSecrets(piece)) {
                    secret.piece(piece);
                }
            }
        }
        if (!MANIFEST.matcher(source.text()).find()) {
            Chart.yaml(source)
                    .filter(root -> root.get("apiVersion").isNull())
                    .ifPresent(root -> secret.values(root, false));
        }
        BitSet found = secret.lines;
        for (int line = found.nextSetBit(0); line >= 0; line = found.nextSetBit(line + 1)) {
            found.set(line, !HARMLESS.matcher(source.line(line).text()).matches());
        }
        return found;
    }

    /** A chart's values say nothing of what becomes a Secret, so their keys have to. */
    private void values(Node node, boolean secret) {
        if (secret && node instanceof Node.Scalar) {
            hide(node.span());
        }
        node.items().forEach(item -> values(item, secret));
        node.entries().forEach(entry -> values(entry.value(), secret || Chart.looksSecret(entry.name())));
    }

    private void literals(Span piece) {
        Matcher literal = LITERAL.matcher(piece.source().text()).region(piece.start(), piece.end());
        while (literal.find()) {
            hide(piece.source().span(literal.start("value"), literal.end()));
        }
    }

    private void piece(Span piece) {
        try {
            Documents.parse(List.of(piece), new ArrayList<>()).forEach(root -> node(root, false));
        } catch (CannotRun notYaml) {
            hide(piece);
        }
        for (int line = piece.line(); line <= piece.lastLine(); line++) {
            // Data that was commented out is still data.
            if (piece.source().line(line).text().strip().startsWith("#")) {
                lines.set(line);
            }
        }
    }

    /** Goes down to every scalar, as an alias's lie elsewhere than the alias. */
    private void node(Node node, boolean inSecret) {
        String kind = node.get("kind").text();
        boolean secret = inSecret || ((kind.equals("Secret") || kind.equals("Config")) && node.entry("name") == null);
        if (secret || (node instanceof Node.Scalar && Documents.mayHoldSecrets(node.span()))) {
            hide(node.span());
        }
        node.items().forEach(item -> node(item, secret));
        for (Node.Entry entry : node.entries()) {
            boolean data = entry.name().equals("stringData") || entry.name().equals("secretGenerator");
            node(entry.value(), secret || data || kind.equals("SecretList"));
        }
    }

    private void hide(Span span) {
        lines.set(span.line(), span.lastLine() + 1);
    }
}
