package dev.ration.acceptance.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.problem.Code;
import dev.ration.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualTest {
    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            for (MatchResult link : find("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)", prose(page))) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    broken.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        Path readme = Project.file("README.md");
        assertThat(read(readme))
                .contains(pages().stream()
                        .filter(page -> !page.equals(readme))
                        .map(page -> "](" + readme.getParent().relativize(page))
                        .toList());
    }

    @Test
    void everyErrorCodeIsExplained() {
        assertThat(read(Project.file("docs/api.md")) + read(Project.file("docs/counters.md")))
                .contains(Stream.of(Code.values())
                        .map(code -> "`" + code.keyword() + "`")
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({"docs/storage-guide.md", "docs/llm-guide.md"})
    void aGuidesCodeStandsInTheFileThatIsLinkedBeforeIt(String name) {
        Path guide = Project.file(name);
        String text = read(guide);
        List<MatchResult> blocks = find("(?ms)^```(?!console|sh)\\w+\n(.*?)^```", text);
        assertThat(blocks).isNotEmpty().allSatisfy(block -> {
            List<MatchResult> links = find("]\\((example[^)]*)\\)", text.substring(0, block.start()));
            Path file = guide.resolveSibling(links.get(links.size() - 1).group(1));
            assertThat(read(file).replaceAll("(?m)^ +", ""))
                    .contains(block.group(1).replaceAll("(?m)^ +", ""));
        });
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Project.file("docs"))) {
            Stream<Path> others = Stream.of(
                            "README.md",
                            "CHANGELOG.md",
                            "shared/clients/python/README.md",
                            "shared/clients/typescript/README.md")
                    .map(Project::file);
            return Stream.concat(others, docs.filter(file -> file.toString().endsWith(".md")))
                    .toList();
        }
    }

    /** As GitHub spells them. */
    private static List<String> anchors(Path page) {
        return find("(?m)^#+ (.*)", prose(page)).stream()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static String prose(Path page) {
        return read(page).replaceAll("(?s)```.*?```", "");
    }

    private static List<MatchResult> find(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().toList();
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
