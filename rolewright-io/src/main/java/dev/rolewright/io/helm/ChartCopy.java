package dev.rolewright.io.helm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rolewright.core.finding.CannotRun;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A private, unpacked copy of a chart and its subcharts, with other text in their templates. */
final class ChartCopy implements AutoCloseable {
    private static final Pattern TEMPLATE = Pattern.compile("(?:charts/[^/]+/)*+templates/.*");
    private static final Pattern PACKAGE = Pattern.compile("(?:charts/[^/]+/)*+charts/[^/_.][^/]*\\.tgz");

    private final Path folder;
    private final UnaryOperator<String> rewrite;

    private ChartCopy(Path folder, UnaryOperator<String> rewrite) {
        this.folder = folder;
        this.rewrite = rewrite;
    }

    /** @throws CannotRun if there is no room for it */
    static ChartCopy of(Chart chart, Path original, UnaryOperator<String> rewrite) {
        try {
            ChartCopy copy = new ChartCopy(Files.createTempDirectory("rolewright-"), rewrite);
            try {
                copy.fill(chart, original);
            } catch (IOException e) {
                copy.close();
                throw e;
            }
            return copy;
        } catch (IOException e) {
            throw new CannotRun(
                    "cannot-stage", "cannot make a temporary copy of " + chart.root() + ": " + e.getMessage(), "");
        }
    }

    Path path() {
        return folder;
    }

    @Override
    public void close() {
        FileUtils.deleteQuietly(folder.toFile());
    }

    private void fill(Chart chart, Path original) throws IOException {
        if (Files.isDirectory(original)) {
            // Templates can read any other file of the chart too.
            for (Path file : otherFilesIn(original, chart)) {
                Files.copy(file, placeFor(nameOf(original, file)));
            }
        }
        write("", chart.files());
    }

    private static List<Path> otherFilesIn(Path original, Chart chart) throws IOException {
        try (Stream<Path> paths = Files.walk(original, FileVisitOption.FOLLOW_LINKS)) {
            return paths.filter(file -> !original.relativize(file).startsWith(".git")
                            && !chart.files().containsKey(nameOf(original, file))
                            && Files.isRegularFile(file)
                            && Files.isReadable(file))
                    .toList();
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    private static String nameOf(Path original, Path file) {
        return original.relativize(file).toString().replace(File.separatorChar, '/');
    }

    private void write(String prefix, Map<String, byte[]> files) throws IOException {
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            String name = prefix + file.getKey();
            if (PACKAGE.matcher(name).matches()) {
                write(name + ".d/", Archive.read(new ByteArrayInputStream(file.getValue())));
            } else if (TEMPLATE.matcher(name).matches()) {
                // One character for each byte, so that all else stays as it is, whatever its encoding.
                Files.writeString(placeFor(name), rewrite.apply(new String(file.getValue(), ISO_8859_1)), ISO_8859_1);
            } else {
                Files.write(placeFor(name), file.getValue());
            }
        }
    }

    private Path placeFor(String name) throws IOException {
        Path place = folder.resolve(name).normalize();
        if (!place.startsWith(folder)) {
            throw new IOException(name + " lies outside the chart");
        }
        Files.createDirectories(Objects.requireNonNull(place.getParent()));
        return place;
    }
}
