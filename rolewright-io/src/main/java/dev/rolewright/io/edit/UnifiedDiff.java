package dev.rolewright.io.edit;

import com.github.difflib.DiffUtils;
import com.github.difflib.patch.AbstractDelta;
import dev.rolewright.core.source.SourceText;
import dev.rolewright.core.source.TextEdit;
import dev.rolewright.io.document.Decoding;
import dev.rolewright.io.document.Paste;
import dev.rolewright.io.document.TextFile;
import dev.rolewright.io.edit.draft.FileEdit;
import dev.rolewright.io.process.Host;
import dev.rolewright.io.render.Terminal;
import dev.rolewright.io.render.Terminal.Style;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/** One file's edits as a unified diff. Only the lines that edits touch are compared, so a huge file costs little. */
final class UnifiedDiff {
    private static final int CONTEXT = 3;
    private static final String HIDDEN = "(a line that may hold Secret data is not shown)\n";

    /** Lines from {@code start} up to {@code end}, counted from 0, give way to others. Lines keep their ends. */
    private record Delta(int start, int end, List<String> added) {}

    private final FileEdit file;
    private final String name;
    private final List<String> old;
    private final BitSet secret;
    private final boolean hasMark;

    /** {@code directory} is where the diff is to be applied. */
    UnifiedDiff(FileEdit file, Path directory) {
        this.file = file;
        name = file.name().equals(Host.nameOf(Host.STDIN))
                ? file.name()
                : directory.relativize(file.path()).toString().replace('\\', '/');
        hasMark = hasMark(file.path());
        old = marked(linesOf(file.before().text()));
        BitSet near = new BitSet();
        for (TextEdit edit : file.edits()) {
            near.set(Math.max(1, edit.span().line() - 2 * CONTEXT), edit.span().lastLine() + 2 * CONTEXT + 1);
        }
        secret = SecretLines.of(Paste.cleaned(file.before()), near);
    }

    void print(Terminal out) {
        // The tab tells where a name with spaces ends.
        String label = name + (name.contains(" ") ? "\t" : "");
        out.line(Style.STRONG, "--- " + (file.isNew() ? "/dev/null" : "a/" + label));
        out.line(Style.STRONG, "+++ b/" + label);
        List<Delta> deltas = deltas();
        int shift = 0;
        for (int first = 0, last = 0; first < deltas.size(); first = ++last) {
            while (last + 1 < deltas.size() && adjoin(deltas.get(last), deltas.get(last + 1))) {
                last++;
            }
            shift += hunk(deltas.subList(first, last + 1), shift, out);
        }
    }

    private boolean adjoin(Delta one, Delta next) {
        int hidden = secret.nextSetBit(one.end + 1);
        return next.start - one.end <= 2 * CONTEXT && (hidden < 0 || hidden > next.start);
    }

    /** Returns by how many lines it makes the file longer. */
    private int hunk(List<Delta> deltas, int shift, Terminal out) {
        int start = deltas.get(0).start;
        int end = deltas.get(deltas.size() - 1).end;
        for (int i = 0; i < CONTEXT; i++) {
            start -= start > 0 && !secret.get(start) ? 1 : 0;
            end += end < old.size() && !secret.get(end + 1) ? 1 : 0;
        }
        int growth = deltas.stream()
                .mapToInt(delta -> delta.added.size() - (delta.end - delta.start))
                .sum();
        out.line(
                Style.PLACE,
                "@@ -" + range(start, end - start) + " +" + range(start + shift, end - start + growth) + " @@");
        int at = start;
        for (Delta delta : deltas) {
            old.subList(at, delta.start).forEach(line -> line(out, Style.PLAIN, " ", line));
            boolean hidden = !secret.get(delta.start + 1, delta.end + 1).isEmpty();
            old.subList(delta.start, delta.end).forEach(line -> line(out, Style.REMOVED, "-", hidden ? HIDDEN : line));
            delta.added.forEach(line -> line(out, Style.ADDED, "+", hidden ? HIDDEN : line));
            at = delta.end;
        }
        old.subList(at, end).forEach(line -> line(out, Style.PLAIN, " ", line));
        return growth;
    }

    /** Through a pipe a line must stay as it is to apply; only what could steer a terminal is always spelt out. */
    private static void line(Terminal out, Style style, String sign, String line) {
        int length = line.length() - (line.endsWith("\r\n") ? 2 : line.endsWith("\n") ? 1 : 0);
        String content = line.substring(0, length);
        if (out.isColoured() || content.chars().anyMatch(c -> c != '\t' && Character.isISOControl(c))) {
            out.line(style, sign + content.replace("\uFEFF", ""));
        } else {
            out.verbatim(sign + line + (line.endsWith("\n") ? "" : "\n"));
        }
        if (!line.endsWith("\n")) {
            out.line("\\ No newline at end of file");
        }
    }

    private List<Delta> deltas() {
        SourceText source = file.before();
        List<TextEdit> edits = new ArrayList<>(file.edits());
        edits.sort(Comparator.comparingInt((TextEdit edit) -> edit.span().start())
                .thenComparingInt(edit -> edit.span().end()));
        List<Delta> deltas = new ArrayList<>();
        int growth = 0;
        for (int next = 0; next < edits.size(); ) {
            int first = edits.get(next).span().line();
            int last = first;
            int from = source.line(first).start();
            int newFrom = from + growth;
            for (; next < edits.size() && edits.get(next).span().line() <= last; next++) {
                TextEdit edit = edits.get(next);
                last = source.lineAt(edit.span().end());
                growth += edit.replacement().length()
                        - (edit.span().end() - edit.span().start());
            }
            int to = last < source.lineCount()
                    ? source.line(last + 1).start()
                    : source.text().length();
            List<String> before = old.subList(first - 1, Math.min(last, old.size()));
            List<String> after = linesOf(file.after().substring(newFrom, to + growth));
            compare(first - 1, before, first == 1 ? marked(after) : after, deltas);
        }
        return deltas;
    }

    /** Equal lines at the end are set aside first, so that what follows an insertion is its context. */
    private static void compare(int line, List<String> before, List<String> after, List<Delta> into) {
        int same = 0;
        while (same < Math.min(before.size(), after.size())
                && before.get(before.size() - 1 - same).equals(after.get(after.size() - 1 - same))) {
            same++;
        }
        List<String> removed = before.subList(0, before.size() - same);
        List<String> added = after.subList(0, after.size() - same);
        if (removed.size() <= 1 || added.size() <= 1) {
            int kept = !removed.isEmpty() && !added.isEmpty() && removed.get(0).equals(added.get(0)) ? 1 : 0;
            if (removed.size() + added.size() > 2 * kept) {
                into.add(new Delta(line + kept, line + removed.size(), added.subList(kept, added.size())));
            }
            return;
        }
        for (AbstractDelta<String> delta : DiffUtils.diff(removed, added).getDeltas()) {
            int start = line + delta.getSource().getPosition();
            into.add(new Delta(
                    start, start + delta.getSource().size(), delta.getTarget().getLines()));
        }
    }

    /** To git, a byte order mark is part of the first line. */
    private List<String> marked(List<String> lines) {
        if (hasMark && !lines.isEmpty()) {
            lines.set(0, "\uFEFF" + lines.get(0));
        }
        return lines;
    }

    private static boolean hasMark(Path path) {
        if (!Files.isRegularFile(path)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(path)) {
            return Decoding.of(in).marked();
        } catch (IOException e) {
            throw TextFile.unreadable(path.toString(), e);
        }
    }

    private static String range(int start, int count) {
        return (count == 0 ? start : start + 1) + "," + count;
    }

    private static List<String> linesOf(String text) {
        List<String> lines = new ArrayList<>();
        for (int start = 0, end; start < text.length(); start = end) {
            int feed = text.indexOf('\n', start);
            end = feed < 0 ? text.length() : feed + 1;
            lines.add(text.substring(start, end));
        }
        return lines;
    }
}
