package dev.ration.acceptance.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ration.acceptance.ServerOnly;
import dev.ration.acceptance.Target;
import dev.ration.cli.Main;
import dev.ration.testkit.Ports;
import dev.ration.testkit.Programs;
import dev.ration.testkit.Project;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a table of its own, since export and prune concern everything in it. */
class CommandLineTest {
    private static final String BASE = """
            policies:
              - {resource: storage, subjectType: user, limit: 15 GB}
              - {resource: storage, subjectType: user, plan: no, limit: 2 GiB, mode: soft}
              - {resource: calls, subjectType: project, limit: 1e6, window: day, timeZone: Europe/Paris}
              - {resource: calls, subject: "project:007", limit: unlimited}
            rateRules:
              - {api: search, limits: [{limit: 600, per: 1m}]}
              - {api: "*", user: 007, limits: [{limit: 5, per: 1s, algorithm: token-bucket}]}
            subjects:
              - {subject: "user:zoë #1", parent: "org:acme", plan: no, anchor: 2027-01-31}
            """;

    private static Target target;

    @TempDir
    Path folder;

    private record Run(int exit, String out, String err) {
        String ok() {
            assertThat(exit).as(err).isZero();
            return out;
        }
    }

    @BeforeAll
    static void start() {

        target = Target.start(Map.of());
    }

    @AfterAll
    static void stop() {
        target.close();
    }

    @BeforeEach
    void reset() throws IOException {
        apply(BASE, "--prune").ok();
    }

    @Test
    void anExportAppliesWithNoDifference() throws IOException {
        String yaml = ration("export").ok();
        assertThat(yaml).contains("limit: 15 GB", "limit: 2 GiB", "plan: 'no'", "user: '007'");
        assertThat(apply(yaml, "--prune", "--check").ok()).contains("No differences");
        Path json = Files.writeString(
                folder.resolve("limits.json"), ration("export", "--json").ok());
        assertThat(ration("apply", json.toString(), "--prune").ok()).contains("No differences");
    }

    @Test
    void sharedRulesAreAppliedExportedAndPrunedAndTheirCallersSeenAndReset() throws IOException {
        apply("""
                rateRules:
                  - {api: "v1*", by: "label:org", labels: {tier: "007"}, pooled: true, limits: [{limit: 1, per: 1d}]}
                  - {api: "v1*", by: ip, ip: 10.1.2.3/8, limits: [{limit: 3, algorithm: concurrency}]}
                """).ok();
        assertThat(apply(ration("export").ok(), "--prune", "--check").ok()).contains("No differences");
        assertThat(ration("rules").ok()).contains("everyone with tier=007, by label:org", "from 10.0.0.0/8", "pooled");
        String call = "/rateLimit/cli/v1a?label.org=o&label.tier=007";
        target.admin().get(call).expect(200);
        target.admin().get(call).expect(429);

        assertThat(ration("activity", "v1a").ok()).containsPattern("throttled +user:cli +v1a +1");
        assertThat(ration("reset", "v1a", "--label", "org=o", "--label", "tier=007")
                        .ok())
                .contains("label:org");
        target.admin().get(call).expect(200);
        assertThat(apply(BASE, "--prune").ok()).contains("removed 2");
        assertThat(ration("rules").ok()).doesNotContain("v1*");
    }

    @Test
    void anExportKeepsWhatIsLeftOutApartFromWhatIsGiven() throws IOException {
        String given = "{resource: calls, subject: 'project:utc', limit: 5, timeZone: UTC, mode: hard, grace: 7d}";
        apply("policies: [" + given + "]").ok();
        String yaml = ration("export").ok();
        assertThat(yaml).containsOnlyOnce("timeZone: UTC").containsOnlyOnce("mode: hard");
        assertThat(apply(yaml, "--prune", "--check").ok()).contains("No differences");
        assertThat(apply("policies: [{resource: calls, subject: 'project:utc', limit: 5}]")
                        .ok())
                .contains("timeZone: UTC -> ");
        assertThat(ration("export").ok()).doesNotContain("timeZone: UTC", "mode: hard");
    }

    @Test
    void aDryRunShowsTheDifferenceAndChangesNothing() throws IOException {
        String changed = BASE.replace("15 GB", "20 GB").replace("api: search", "api: find");
        assertThat(apply(changed, "--dry-run", "--prune").ok().lines())
                .contains("~ policy storage for each user", "    limit: 15 GB -> 20 GB")
                .contains("+ rule find for everyone", "- rule search for everyone");
        assertThat(apply(changed, "--check").exit()).isEqualTo(5);
        assertThat(apply(BASE, "--prune", "--check").exit()).isZero();
    }

    @Test
    void pruningSparesSubjectsUsageAndSectionsThatTheFileLacks() throws IOException {
        target.admin()
                .put("/quota/subjects", "{\"subject\": \"user:kept\", \"plan\": \"pro\"}")
                .expect(200);
        use("user:kept", 1_500_000_000);
        assertThat(apply("policies: []\nsubjects: []", "--prune").ok()).contains("removed 4");
        assertThat(ration("rules").ok()).contains("search", "600 per 1m");
        apply(BASE).ok();
        assertThat(ration("usage", "user:kept").ok()).containsPattern("storage +1.5 GB +0 B +15 GB +13.5 GB +within");
        assertThat(ration("export").ok()).contains("user:kept");
    }

    @Test
    void aFaultAnywhereInTheFileChangesNothing() throws IOException {
        String raise = "policies:\n  - {resource: storage, subjectType: user, limit: 20 GB}\n";
        Run conflict = apply(raise + "  - {resource: calls, subjectType: org, limit: 5, window: hour}");
        assertThat(conflict.exit()).isEqualTo(2);
        assertThat(conflict.err())
                .contains("limits.yaml:3: policies[1].window: other policies give calls the window day");
        assertThat(apply(raise + "subjects:\n  - {subject: 'org:acme', parent: 'user:zoë #1'}")
                        .err())
                .contains("limits.yaml:4: subjects[0].parent: makes a cycle");
        assertThat(apply(BASE, "--check").exit()).isZero();
    }

    @Test
    void aResourceIsRedefinedOnceItsOtherPoliciesArePruned() throws IOException {
        apply("policies: [{resource: exports, subjectType: user, limit: 5, window: day},"
                        + " {resource: exports, subjectType: org, limit: 9}]")
                .ok();
        apply("policies: [{resource: exports, subjectType: user, limit: 5, window: hour}]", "--prune")
                .ok();
        assertThat(ration("policies", "exports").ok().lines().skip(1))
                .singleElement()
                .asString()
                .matches("exports +each user +5 +hour +fast +hard");
    }

    @Test
    void aGrantRaisesTheLimitUntilItIsRevoked() throws IOException {
        String[] grant = {"grant", "user:bo", "storage", "5", "GB", "--for", "7d", "--reason", "@move", "--id", "g1"};
        assertThat(ration(grant).ok()).containsPattern("g1 +storage +5 GB .* @move");
        ration(grant).ok();
        assertThat(ration("usage", "user:bo").ok()).contains("20 GB");
        assertThat(new ObjectMapper()
                        .readTree(ration("grants", "user:bo", "--json").ok())
                        .at("/grants/0/amount")
                        .asLong())
                .isEqualTo(5_000_000_000L);
        ration("revoke", "user:bo", "g1").ok();
        assertThat(ration("usage", "user:bo").ok()).doesNotContain("20 GB");
    }

    @Test
    void aJobIsRunAndItsWorkShowsInTheHistory() {
        String calls = "{\"subject\": \"project:cli\", \"resource\": \"calls\", \"amount\": 12345}";
        target.service().post("/quota/consume", calls).expect(200);
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            assertThat(ration("job", "flush").ok()).containsPattern("flush +(done|partial)");
            assertThat(ration("history", "project:cli", "calls", "--from", "2020-01-01")
                            .ok())
                    .containsPattern("12,345 +1,000,000");
        });
        assertThat(ration("job").ok()).contains("flush");
    }

    @Test
    void theExitCodeTellsTheKindOfFailure() {
        assertThat(ration("revoke", "user:bo", "no-such-grant").exit()).isEqualTo(1);
        assertThat(ration("usage", "ana").exit()).isEqualTo(2);
        assertThat(ration("apply", "no-such.yaml").err()).contains("no-such.yaml: there is no such file");
        assertThat(run(Map.of("RATION_URL", "http://127.0.0.1:" + Ports.free(), "RATION_KEY", "k"), "rules")
                        .exit())
                .isEqualTo(3);
        assertThat(run(as(RationServer.VIEWER_KEY), "job", "flush").exit()).isEqualTo(4);
        assertThat(run(Map.of("RATION_URL", target.uri().toString()), "rules").err())
                .contains("Set RATION_KEY");
    }

    @Test
    void thePackagedJarRunsByItself() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String jar = Project.file("shared/cli/target/ration-cli.jar").toString();
        var command = new ProcessBuilder(java, "-jar", jar, "export").redirectErrorStream(true);
        command.environment().putAll(as(RationServer.VIEWER_KEY));
        Process process = command.start();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .isEqualTo(ration("export").ok());
        assertThat(process.waitFor()).isZero();
        assertThat(Programs.run(List.of(java, "-jar", jar, "--version"))).matches("ration \\d+\\.\\d+\\.\\d+.*");
    }

    @Test
    @ServerOnly
    void aLimitedKeyIsMadeExportsAndPrunesOnlyItsOwnAndIsRevoked() throws IOException {
        String key = ration(
                        "keys",
                        "create",
                        "files",
                        "--role",
                        "admin",
                        "--resource",
                        "stor*",
                        "--api",
                        "search",
                        "--for",
                        "1d")
                .ok()
                .strip();
        assertThat(ration("keys").ok())
                .containsPattern("files +admin +stor\\* +search")
                .doesNotContain(key)
                .isEqualTo(ration("keys", "list").ok());

        assertThat(run(as(key), "export").ok()).contains("storage", "search").doesNotContain("calls", "token-bucket");
        Path empty = Files.writeString(folder.resolve("empty.yaml"), "policies: []\nrateRules: []");
        assertThat(run(as(key), "apply", empty.toString(), "--prune").ok()).contains("removed 3");
        assertThat(ration("export").ok()).contains("calls", "token-bucket").doesNotContain("storage", "search");
        assertThat(run(as(key), "keys").exit()).isEqualTo(4);

        String id = target.admin().get("/keys").json().at("/keys/0/id").asText();
        assertThat(ration("keys", "revoke", id, "--json").ok()).contains("\"name\" : \"files\"");
        assertThat(run(as(key), "rules").exit()).isEqualTo(4);
    }

    @Test
    void aFileThatGivesAVersionIsRefused() throws IOException {
        assertThat(apply("policies: [{resource: storage, subjectType: user, limit: 1, version: 0}]")
                        .err())
                .contains("policies[0].version: is for the API");
    }

    @Test
    void aReportListsAccountsAndADryRunSaysHowManyEachChangeWouldPutOver() throws IOException {
        String policies =
                "policies: [{resource: storage, subjectType: shop, limit: %s}, {resource: storage, subject: 'shop:b', limit: %s}]";
        apply(policies.formatted("10 kB", "20 kB")).ok();
        Map.of("shop:a", 9000, "shop:b", 12_000, "shop:c;=1", 5000).forEach(CommandLineTest::use);
        ration("job", "expire").ok();

        assertThat(ration("report", "storage", "--type", "shop", "--over", "60", "--order", "share")
                        .ok())
                .containsPattern("shop:a +9 kB +10 kB +90%\\Rshop:b +12 kB +20 kB +60%\\RUsage is as of");
        assertThat(ration("report", "storage", "--type", "shop", "--limit", "1").ok())
                .contains("--next")
                .doesNotContain("shop:a");
        assertThat(ration("report", "storage", "--type", "shop", "--csv").ok())
                .isEqualTo(target.admin()
                        .withHeader("Accept", "text/csv")
                        .get("/quota/report?resource=storage&type=shop")
                        .text())
                .contains("\"shop:c;=1\",5000,10000");
        assertThat(apply(policies.formatted("4 kB", "11 kB"), "--dry-run").ok())
                .containsSubsequence("each shop", "would put 2 accounts over", "shop:b", "would put 1 account over");
        Path file = folder.resolve("limits.yaml");
        assertThat(run(as(RationServer.VIEWER_KEY), "apply", file.toString(), "--dry-run")
                        .ok())
                .contains("effect on accounts unknown");
        String downgrade = """
                policies: [{resource: storage, subjectType: shop, plan: stall, limit: 1 kB}]
                subjects: [{subject: 'shop:a', plan: stall}]""";
        assertThat(apply(downgrade, "--dry-run").ok())
                .containsSubsequence("would put 0 accounts over", "shop:a", "would put 1 account over");
    }

    @Test
    void usageIsTransferredFreedAndHeldForMore() {
        use("user:giver", 9_000_000_000L);
        for (int i = 0; i < 2; i++) {
            assertThat(ration("transfer", "user:giver", "user:taker", "storage", "6", "GB", "--id", "t")
                            .ok())
                    .containsPattern("user:giver +storage +3 GB")
                    .containsPattern("user:taker +storage +6 GB");
        }
        Run tooMuch = ration("transfer", "user:giver", "user:taker", "storage", "4GB");
        assertThat(tooMuch.exit()).isEqualTo(1);
        assertThat(tooMuch.err()).contains("has only 3000000000");
        assertThat(ration("free", "user:taker", "storage", "1GB").ok()).containsPattern("storage +5 GB");

        target.service()
                .post(
                        "/quota/reserve",
                        "{\"id\": \"up\", \"subject\": \"user:taker\", \"resource\": \"storage\", \"amount\": 1}")
                .expect(201);
        assertThat(ration("extend", "up", "--amount", "2GB").ok()).containsPattern("storage +5 GB +2 GB");
        assertThat(ration("extend", "up", "--item", "storage=3GB", "--ttl", "1h")
                        .ok())
                .containsPattern("5 GB +3 GB");
        Run refused = ration("extend", "up", "--amount", "30GB");
        assertThat(refused.exit()).isEqualTo(1);
        assertThat(refused.err()).contains("short of storage");
        use("user:full", 15_000_000_000L);
        Run noRoom = ration("transfer", "user:giver", "user:full", "storage", "1GB");
        assertThat(noRoom.exit()).isEqualTo(1);
        assertThat(noRoom.err()).contains("user:full is 1000000000 short of storage");
    }

    @Test
    void aCreditIsGivenSpentAndVoidedAndAMonthRestarted() throws IOException {
        apply("policies: [{resource: tokens, subjectType: user, limit: 10, window: month, counting: exact}]")
                .ok();
        assertThat(ration("credit", "user:payer", "tokens", "500", "--reason", "Top-up", "--id", "c")
                        .ok())
                .containsPattern("c +tokens +500 +0 +0 +500 +- +Top-up");
        target.service()
                .post("/quota/consume", "{\"subject\": \"user:payer\", \"resource\": \"tokens\", \"amount\": 30}")
                .expect(200);
        assertThat(ration("credits", "user:payer", "tokens").ok()).containsPattern("500 +20 +0 +480");
        assertThat(ration("usage", "user:payer").ok()).containsPattern("tokens +30 +0 +10 +20 +480 +480");
        assertThat(ration("restart", "user:payer", "--anchor", "2027-01-20").ok())
                .containsPattern("tokens +0 +0 +10 +0 +480 +490 +within +\\S+-20T");
        ration("void", "user:payer", "c").ok();
        assertThat(ration("usage", "user:payer").ok()).doesNotContain("CREDIT");
        assertThat(apply("subjects: [{subject: 'user:payer', anchor: 2027-01-21, restart: true}]")
                        .err())
                .contains("restart", "not a known field");
    }

    private static void use(String subject, long bytes) {
        String body = "{\"subject\": \"%s\", \"resource\": \"storage\", \"amount\": %d}".formatted(subject, bytes);
        target.service().post("/quota/consume", body).expect(200);
    }

    private Run apply(String yaml, String... options) throws IOException {
        Path file = Files.writeString(folder.resolve("limits.yaml"), yaml);
        return ration(Stream.concat(Stream.of("apply", file.toString()), Stream.of(options))
                .toArray(String[]::new));
    }

    private static Run ration(String... arguments) {
        return run(as(RationServer.ADMIN_KEY), arguments);
    }

    private static Map<String, String> as(String key) {
        return Map.of("RATION_URL", target.uri().toString(), "RATION_KEY", key);
    }

    private static Run run(Map<String, String> environment, String... arguments) {
        var out = new StringWriter();
        var err = new StringWriter();
        int exit = Main.run(environment, new PrintWriter(out), new PrintWriter(err), arguments);
        return new Run(exit, out.toString(), err.toString());
    }
}
