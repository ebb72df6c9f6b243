package dev.rolewright.cli.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rolewright.testkit.Folders;
import dev.rolewright.testkit.Requires;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Follows each page as a reader would: its {@code console} blocks in order, in one copy of the examples. With {@code
 * ROLEWRIGHT_UPDATE_DOCS=1}, output that differs is written into the page.
 */
class DocsTest {
    private static final Path PROJECT = Folders.project();
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!\\w+:)([^)#\\s]*)(?:#([^)]+))?\\)");

    static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(PROJECT);
                Stream<Path> docs = Files.list(PROJECT.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .map(PROJECT::relativize)
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pages")
    @Requires({"helm", "kustomize"})
    void commandsPrintWhatThePageShows(Path page, @TempDir Path folder) throws IOException {
        Folders.copy(PROJECT.resolve("examples"), folder.resolve("examples"));
        Session session = new Session(folder);
        List<String> lines = new ArrayList<>(Files.readAllLines(PROJECT.resolve(page)));
        int length = lines.size();
        StringBuilder differences = new StringBuilder();
        for (Example example : Example.in(lines)) {
            String output = session.run(example.command());
            if (!example.matches(output)) {
                differences.append(
                        "%n%s:%d: $ %s%nprints%n%s".formatted(page, example.outputLine(), example.command(), output));
                int start = example.outputLine() + lines.size() - length;
                lines.subList(start, start + example.shown().size()).clear();
                lines.addAll(start, output.lines().toList());
            }
        }
        if (!differences.isEmpty() && System.getenv("ROLEWRIGHT_UPDATE_DOCS") != null) {
            Files.write(PROJECT.resolve(page), lines);
        }
        assertThat(differences.isEmpty()).withFailMessage(differences::toString).isTrue();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pages")
    void linksLeadSomewhere(Path page) throws IOException {
        Path file = PROJECT.resolve(page);
        for (MatchResult link :
                LOCAL_LINK.matcher(Files.readString(file)).results().toList()) {
            Path target = link.group(1).isEmpty() ? file : file.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(anchors(target)).as(link.group()).contains(link.group(2));
            }
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }

    @Test
    void onlyAnEllipsisStandsForOtherLines() {
        Example example = Example.in(List.of("```console", "$ a \\", "  b", "one", "  ...", "four", "", "```"))
                .get(0);

        assertThat(example.command()).isEqualTo("a   b");
        assertThat(List.of("one\nfour\n", "one\nfour\nthree\nfour")).allMatch(example::matches);
        assertThat(List.of("", "one\n", "zero\none\nfour\n", "one\nfour\nfive\n"))
                .noneMatch(example::matches);
    }
}
