package dev.rolewright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class UsageTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            explian                      | Did you mean explain?
            can-i get pods --namspace a  | Did you mean --namespace?
            fix --wirte=true             | Did you mean --write?
            fix --frobnicate             | See rolewright fix --help.
            -n shop can-i get pods       | the command comes first
            """)
    void aSlipIsNamed(String line, String advice) {
        Run run = run(line);
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(advice);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "CONTROLLER")
    void theExamplesInTheHelpAreWellFormed(Commands command) {
        List<String> examples = run(command.word + " --help")
                .out()
                .lines()
                .filter(line -> line.startsWith("  rolewright " + command.word))
                .map(line -> line.replaceFirst("  rolewright ", "").replaceFirst(" [<>|] .*", ""))
                .toList();
        assertThat(examples)
                .isNotEmpty()
                .allSatisfy(example -> assertThat(run(example).err())
                        .doesNotContain("Unknown option", "Unmatched", "Missing required", "[internal]"));
    }

    private Run run(String line) {
        return Run.with(folder, Map.of("PATH", ""), "", line.split(" ", -1));
    }
}
