package dev.ration.admin;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.testkit.Answer;
import dev.ration.wiring.InProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ImportTest extends QuotaFixture {
    private CutTable table;

    @ParameterizedTest
    @CsvSource({"none,exact", "month,exact", "day,fast"})
    void parentsHaveTheSumOfTheirMembersAndNobodyIsNotifiedUntilRealUseCrossesAThreshold(
            String window, String counting) {
        String counted = "'window':'%s','counting':'%s'".formatted(window, counting);
        limit("user", 100, counted);
        limit("org", 150, counted);
        String[] rows = {
            row("org:acme", null, 210),
            row("user:ana", "team:a", 120),
            row("user:bo", "org:acme", 85),
            "{'subject':'team:a','parent':'org:acme'}",
            row("user:cy", null, 79)
        };

        has(load(ration, rows), 200, "imported=5");
        runJobs();

        assertThat(usage("user:ana", "team:a", "user:bo", "org:acme", "user:cy"))
                .containsExactly(120L, 120L, 85L, 210L, 79L);
        assertNobodyIsNotified("user:ana", "team:a", "user:bo", "org:acme", "user:cy");
        ask("consume", "user:bo", 1).expect(429);

        load(ration, row("user:ana", "team:a", 0), row("user:bo", "org:acme", 140))
                .expect(200);
        ask("consume", "user:cy", 1).expect(200);
        runJobs();

        assertThat(usage("user:ana", "user:bo", "org:acme")).containsExactly(0L, 140L, 145L);
        assertNobodyIsNotified("user:ana", "user:bo", "org:acme");
        assertThat(notifications("user:cy")).containsExactly("threshold 80");
    }

    @Test
    void whenAskedItLeavesTheUsageOfParentsForLaterAndGivesTheirDepths() {
        Stream.of("user", "team", "org").forEach(type -> limit(type, 100));
        parent("team:a", "org:acme");
        String rows =
                String.join(",", row("org:acme", null, 50), row("team:a", null, 40), row("user:ana", "team:a", 30));

        has(
                ration.post("/quota/import?parentsLater=true", "[" + rows + "]"),
                200,
                "imported=1 later/org:acme=0 later/team:a=1");
        assertThat(usage("user:ana", "team:a", "org:acme")).containsExactly(30L, 30L, 30L);
    }

    @Test
    void aSecondRunWritesNothingAndTheFirstTakesFewWritesAndAuditEntries() {
        limit("user", 100);
        limit("org", 1000);
        String[] rows = IntStream.range(0, 250)
                .mapToObj(
                        i -> "{'subject':'user:%d','parent':'org:%d','email':'u%1$d@example.com','usage':{'storage':2}}"
                                .formatted(i, i % 2))
                .toArray(String[]::new);

        try (InProcess counted = cuttable()) {
            load(counted, rows).expect(200);
            assertThat(table.writes).hasValueLessThan(8 * rows.length);
            table.mend();
            load(counted, rows).expect(200);
            assertThat(table.writes).hasValue(0);
        }

        assertThat(usage("org:0", "org:1")).containsExactly(250L, 250L);
        assertThat(ration.get("/audit?kind=import").json().findValuesAsText("after"))
                .hasSize(2);
        assertThat(ration.get("/quota/subjects?search=U249@").json().findValuesAsText("subject"))
                .containsExactly("user:249");
        has(ration.delete("/quota/subjects?subject=org:0"), 409, "code=has-children");
        ration.delete("/quota/subjects?subject=user:0").expect(200);
        assertThat(used("org:0")).isEqualTo(248);
    }

    @Test
    void movesAndChangesOfPlanAreSilentToo() {
        limit("user", 1000);
        limit("user", 10, "'plan':'small'");
        limit("org", 100);
        parent("user:member", "org:old");
        ask("consume", "user:member", 50).expect(200);
        ask("consume", "user:loner", 150).expect(200);
        ask("consume", "user:cut", 50).expect(200);

        load(
                        ration,
                        "{'subject':'org:old','plan':'small'}",
                        "{'subject':'user:loner','parent':'org:new'}",
                        "{'subject':'user:cut','plan':'small','usage':{'storage':60}}")
                .expect(200);
        runJobs();

        assertThat(usage("org:new", "user:cut")).containsExactly(150L, 60L);
        has(standing("user:member"), "limit=10 state=grace");
        assertNobodyIsNotified("user:member", "org:old", "user:loner", "org:new", "user:cut");
    }

    @ParameterizedTest
    @EnumSource(CutTable.Cut.class)
    void cutAtAnyWriteARepeatEndsWithEachFigureOnce(CutTable.Cut how) {
        limit("user", 10);
        limit("org", 10);
        List<String> all = new ArrayList<>();
        try (InProcess cut = cuttable()) {
            for (int write = 0; write == 0 || table.mend(); write++) {
                List<String> names = List.of("user:a" + write, "user:b" + write, "org:" + write);
                String[] rows = {row(names.get(0), names.get(2), 12), row(names.get(1), names.get(2), 30)};
                all.addAll(names);
                table.cut(write, how);
                load(cut, rows);
                load(ration, rows).expect(200);
            }
        }
        runJobs();

        assertThat(all).hasSizeGreaterThan(3 * 15);
        for (int i = 0; i < all.size(); i += 3) {
            assertThat(usage(all.get(i), all.get(i + 1), all.get(i + 2)))
                    .as(all.get(i))
                    .containsExactly(12L, 30L, 42L);
        }
        assertNobodyIsNotified(all.toArray(String[]::new));
    }

    @Test
    void aRefusalNamesItsRow() {
        limit("user", 100);
        load(ration, row("user:ana", "org:acme", 5)).expect(200);
        String other = row("user:bo", null, 1);

        has(load(ration, other, row("org:acme", null, 4)), 422, "code=below-descendants field=[1].usage.storage");
        has(load(ration, other, row("org:acme", "user:ana", 5)), 422, "code=cycle field=[1].parent");
        has(load(ration, other, other), 400, "field=[1].subject");
        has(load(ration, "{'subject':'user:cy','usage':{'typo':1}}"), 404, "code=no-policy field=[0].usage.typo");
        load(ration, row("a:1", "user:ana", 0), row("b:1", "a:1", 0)).expect(200);
        has(load(ration, other, row("c:1", "b:1", 0)), 400, "field=[1].parent");
    }

    private InProcess cuttable() {
        return ration.another(real -> {
            table = new CutTable(real);
            return table;
        });
    }

    private void runJobs() {
        for (int round = 0; round < 2; round++) {
            ration.time().advance(2 * Time.MINUTE);
            ration.post("/jobs/flush", "").expect(200);
            expire();
        }
    }

    private void assertNobodyIsNotified(String... subjects) {
        assertThat(subjects)
                .allSatisfy(subject -> assertThat(notifications(subject)).isEmpty());
    }

    private List<Long> usage(String... subjects) {
        return Stream.of(subjects).map(this::used).toList();
    }

    private static String row(String subject, String parent, long used) {
        return "{'subject':'%s',%s'usage':{'storage':%d}}"
                .formatted(subject, parent == null ? "" : "'parent':'" + parent + "',", used);
    }

    private static Answer load(InProcess process, String... rows) {
        return process.post("/quota/import", Stream.of(rows).collect(joining(",", "[", "]")));
    }
}
