package dev.ration.acceptance.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.acceptance.Target;
import dev.ration.cli.Main;
import dev.ration.testkit.Caller;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** In each file and name, # stands for a text of the test's own. */
class ImportCommandTest {
    private static final String FILE = """
            subject,parent,plan,email,anchor,imported
            member:zoë#,crew:#,,zoe@example.com,2027-01-31,1500000
            firm:#,,gold-import,,,0
            member:bo#,firm:#,,,,7
            crew:#,firm:#,,,,1500002
            """;

    private final String own = UUID.randomUUID().toString();

    @TempDir
    Path folder;

    @BeforeAll
    static void policies() {
        Target.shared().admin().put("/quota/policies", """
                [{"resource":"imported","subjectType":"firm","limit":"1 GB"},
                 {"resource":"imported","subjectType":"firm","plan":"gold-import","limit":"1 MB"}]""").expect(200);
    }

    static Stream<Arguments> savedByExcel() {
        String german =
                FILE.replace(',', ';').replace("1500000", "1.500.000,00").replace("2027-01-31", "31.01.2027");
        return Stream.of(
                Arguments.of(FILE, UTF_8),
                Arguments.of(
                        "\uFEFF" + FILE.replace("1500000", "\"1,500,000\"").replace("\n", ",,\r\n") + ",,,,\r\n\r\n",
                        UTF_8),
                Arguments.of("sep=;\r\n" + german.replace("subject;parent", " Subject;PARENT"), UTF_8),
                Arguments.of(
                        "\uFEFFOur customers\n\n" + FILE.replace(',', '\t').replace("1500000", "1.5 MB"), UTF_16LE));
    }

    @ParameterizedTest
    @MethodSource("savedByExcel")
    void aFileGivesTheSameResultHoweverItWasSavedAndHoweverOftenItIsImported(String text, Charset charset)
            throws IOException {
        for (int run = 0; run < 2; run++) {
            assertThat(load(text, charset)).isEqualTo("0 Imported 4 rows.");
            assertThat(Stream.of("member:zoë#", "crew:#", "firm:#").map(this::used))
                    .containsExactly(1_500_000L, 1_500_002L, 1_500_009L);
        }
        assertThat(get("/quota/subjects", "member:zoë#").get("anchor").asText()).isEqualTo("2027-01-31");
        assertThat(get("/quota/notifications", "firm:#").get("notifications")).isEmpty();
    }

    @Test
    void aLegacyCodePageIsNamedAsTheCauseAndCanBeGiven() throws IOException {
        assertThat(load(FILE, ISO_8859_1))
                .startsWith("2 ")
                .contains("users.csv:2: subject:", "--encoding windows-1252");
        assertThat(load(FILE, ISO_8859_1, "--encoding", "windows-1252")).startsWith("0 ");
        assertThat(used("member:zoë#")).isEqualTo(1_500_000);
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of(FILE + "member:bo#,,,,,1", ":6: subject: member:bo# is on line 4 too"),
                Arguments.of(
                        FILE.replace("firm:#,,", "firm:#,crew:#,"), ":3: parent: firm:# would be its own ancestor"),
                Arguments.of(
                        FILE + "a:1,member:zoë#\nb:1,a:1", ":7: parent: would make the hierarchy more than 4 deep"),
                Arguments.of(FILE.replace("imported", "imports"), ":1: the column \"imports\" is none of"),
                Arguments.of(FILE.replace("anchor", "Plan"), ":1: the column \"Plan\" is there twice"),
                Arguments.of(FILE.replace(",7", ",seven"), ":4: imported: must be a whole number"),
                Arguments.of(FILE.replace(",7", ",7,000"), ":4: \"000\" is in column 7, which has no name"),
                Arguments.of(FILE.replace("1500002", "9"), ":5: imported: is 9, but the members of crew:# use 1500000"),
                Arguments.of(FILE.replace("gold-", "Gold-"), ":3: plan: differs from the plan \"gold-import\""),
                Arguments.of(FILE.replace("member:bo#", ""), ":4: subject: is required"),
                Arguments.of(FILE.replace("member:bo", "\"member:bo"), ":4: subject: holds a line break"),
                Arguments.of("", ":1: there is no header"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aFaultIsGivenWithItsLineAndNothingIsImported(String text, String message) throws IOException {
        assertThat(load(text, UTF_8)).startsWith("2 error: ").contains("users.csv" + message);
        Target.shared().viewer().get("/quota/subjects?subject=firm:" + own).expect(404);
    }

    @Test
    void rowsGoInSeveralRequestsAndWhatOnlyTheServiceCanRefuseIsGivenWithItsLine() throws IOException {
        String file = "subject,parent,imported\n" + members("member:%d#,firm:#,2\n");

        assertThat(load(file, UTF_8, "--dry-run")).endsWith("Checked 1,100 rows. Nothing was changed.");
        assertThat(used("firm:#")).isZero();
        assertThat(load(file, UTF_8)).startsWith("0 ").endsWith("Imported 1,100 rows.");
        assertThat(used("firm:#")).isEqualTo(2200);
        assertThat(load("subject,imported\nfirm:other#,1\nfirm:#,5", UTF_8))
                .startsWith("1 ")
                .contains("users.csv:3: imported: the descendants of firm:# use 2200");
    }

    @Test
    void aParentThatOnlyTheServiceKnowsAsOneGetsItsTotalThoughItsMembersComeInLaterRequests() throws IOException {
        load("subject,parent\ncrew:#,firm:#\n" + members("member:%d#,crew:#\n"), UTF_8);
        String file = "subject,imported\nfirm:#,%d\ncrew:#,%d\n";

        assertThat(load(file.formatted(9000, 6000) + members("member:%d#,5\n"), UTF_8))
                .startsWith("0 ");
        assertThat(Stream.of("firm:#", "crew:#").map(this::used)).containsExactly(9000L, 6000L);

        assertThat(load(file.formatted(0, 1200) + members("member:%d#,1\n"), UTF_8))
                .startsWith("0 ");
        assertThat(Stream.of("firm:#", "crew:#").map(this::used)).containsExactly(4200L, 1200L);
    }

    @Test
    void correctSetsUsageAndShowsTheAncestors() throws IOException {
        load(FILE, UTF_8);

        assertThat(ration("correct", "member:bo" + own, "imported", "2", "MB", "--reason", "Recounted", "--silent"))
                .startsWith("0 ")
                .containsPattern("firm:# +3.5 MB +1 MB +grace");
        assertThat(get("/audit", "member:bo#").at("/audit/0/after/reason").asText())
                .isEqualTo("Recounted");
        assertThat(ration("correct", "member:bo" + own, "imported", "-", "--reason", "r"))
                .startsWith("2 error: USED");
    }

    /** More than go in one request. */
    private static String members(String row) {
        return IntStream.range(0, 1100).mapToObj(row::formatted).collect(joining());
    }

    private long used(String subject) {
        return Target.shared()
                .viewer()
                .post(
                        "/quota/check",
                        "{\"subject\":\"" + subject.replace("#", own) + "\",\"resource\":\"imported\",\"amount\":0}")
                .expect(200)
                .json()
                .get("used")
                .asLong();
    }

    private JsonNode get(String path, String subject) {
        return Target.shared()
                .viewer()
                .get(path + "?subject=" + Caller.encode(subject.replace("#", own)))
                .expect(200)
                .json();
    }

    private String load(String text, Charset charset, String... options) throws IOException {
        Path file = Files.writeString(folder.resolve("users.csv"), text.replace("#", own), charset);
        return ration(Stream.concat(Stream.of("import", file.toString()), Stream.of(options))
                .toArray(String[]::new));
    }

    /** The exit code, and all that was printed. */
    private String ration(String... arguments) {
        var printed = new StringWriter();
        var out = new PrintWriter(printed);
        int exit = Main.run(
                Map.of("RATION_URL", Target.shared().uri().toString(), "RATION_KEY", RationServer.ADMIN_KEY),
                out,
                out,
                arguments);
        return exit + " " + printed.toString().replace(own, "#").strip();
    }
}
