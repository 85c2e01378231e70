package dev.ration.infra;

import static dev.ration.infra.Synthesised.EVERYTHING;
import static dev.ration.infra.Synthesised.EXISTING;
import static dev.ration.infra.Synthesised.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ration.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TemplatesTest {
    /** An error of cdk-nag's fails the synthesis itself. */
    @Test
    void cdkNagChecksTheStacksAndNothingIsLeftToWarnOf() throws IOException {
        for (Synthesised stack : List.of(EVERYTHING, EXISTING)) {
            assertThat(RationApp.warnings(stack.artifact())).isEmpty();
            try (var reports = Files.newDirectoryStream(
                    Path.of(stack.artifact().getAssembly().getDirectory()), "AwsSolutions-*.csv")) {
                assertThat(Files.readString(reports.iterator().next()))
                        .contains("\"Compliant\"")
                        .doesNotContain("Non-Compliant", "UNKNOWN");
            }
        }
    }

    @Test
    void cfnLintFindsNothing() {
        // W3005 is a dependency that is stated as well as implied, as CDK does for each function's role.
        List<String> command = new ArrayList<>(List.of(Programs.find("cfn-lint"), "--ignore-checks=W3005", "--"));
        Arrays.stream(Synthesised.values())
                .forEach(stack -> command.add(stack.artifact().getTemplateFullPath()));
        assertThat(Programs.run(command)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(Synthesised.class)
    void synthesisLeavesNothingToLookUpInAnAccount(Synthesised stack) {
        assertThat(stack.artifact().getAssembly().getManifest().getMissing()).isNull();
    }

    @Test
    void placeholdersAreAnnouncedAndMakeCloudFormationRefuseTheTemplate() {
        assertThat(RationApp.warnings(PLAIN.artifact()))
                .hasSize(3)
                .allMatch(warning -> warning.contains("placeholder"));
        assertThat(PLAIN.json().path("Rules").toString()).contains("placeholders");
        assertThat(EVERYTHING.json().toString()).doesNotContain("placeholder");
    }

    @Test
    void aRealDeploymentRefusesCodeThatIsMissingOrNotNative(@TempDir Path checkout) throws IOException {
        Runnable synthesis = () -> RationApp.synthesise(new RationProps(checkout), null, checkout.resolve("out"));
        assertThatThrownBy(synthesis::run)
                .hasMessageEndingWith("function.zip is missing: build it with scripts/build-native");

        Path zip = Synthesised.zip(
                checkout.resolve("functions/http/target/function.zip"), "#!/bin/sh", Synthesised.X86_64);
        assertThatThrownBy(synthesis::run).hasMessageContaining("holds no native Linux binary");

        Files.writeString(zip, "cut short");
        assertThatThrownBy(synthesis::run).hasMessageContaining("function.zip cannot be read");
    }
}
