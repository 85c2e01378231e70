package dev.ration.acceptance.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VersionTest {
    private static final Pattern VERSION = Pattern.compile("version[>\": =]+(\\d+\\.\\d+\\.\\d+)");

    @ParameterizedTest
    @CsvSource({
        "functions/server/pom.xml",
        "functions/server/src/main/resources/META-INF/openapi.yaml",
        "shared/clients/java/pom.xml",
        "shared/clients/python/pyproject.toml",
        "shared/clients/typescript/package.json",
        "shared/clients/typescript/package-lock.json",
        "docs/example/pom.xml"
    })
    void hasTheVersionOfTheRelease(String file) throws IOException {
        assertThat(firstVersionIn(file)).isEqualTo(firstVersionIn("pom.xml"));
    }

    private static String firstVersionIn(String file) throws IOException {
        Matcher version = VERSION.matcher(Files.readString(Project.file(file)));
        assertThat(version.find()).as("%s has a version", file).isTrue();
        return version.group(1);
    }
}
