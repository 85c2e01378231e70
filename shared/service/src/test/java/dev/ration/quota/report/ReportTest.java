package dev.ration.quota.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.table.Listing;
import dev.ration.table.Schema;
import dev.ration.table.Update;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.testkit.Answer;
import dev.ration.wiring.InProcess;
import dev.ration.wiring.Parts;
import io.smallrye.mutiny.Uni;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTest extends ReportFixture {
    @Test
    void accountsAreListedByUsageOrShareAndNarrowedByEveryOption() {
        limit("user", 100);
        limit("org", 1000);
        ration.put("/quota/policies", "{'resource':'storage','subject':'user:small','limit':10}")
                .expect(200);
        parent("user:a", "org:o");
        parent("user:small", "org:o");
        parent("team:free", "org:o");
        Map.of("user:a", 80, "user:small", 9, "user:alone", 79, "team:free", 300)
                .forEach(this::use);
        settle();

        assertThat(report("limit=2"))
                .containsExactly(
                        "org:o 389/1000",
                        "team:free 300/null",
                        "user:a 80/100",
                        "user:alone 79/100",
                        "user:small 9/10");
        assertThat(report("limit=1&order=share"))
                .containsExactly(
                        "user:small 9/10",
                        "user:a 80/100",
                        "user:alone 79/100",
                        "org:o 389/1000",
                        "team:free 300/null");
        assertThat(report("type=org")).containsExactly("org:o 389/1000");
        assertThat(report("over=80&limit=1")).containsExactly("user:a 80/100", "user:small 9/10");
        assertThat(report("over=80%25&order=share")).containsExactly("user:small 9/10", "user:a 80/100");
        assertThat(report("over=80.000001&order=share")).containsExactly("user:small 9/10");
        assertThat(report("parent=org:o&limit=1"))
                .containsExactly("team:free 300/null", "user:a 80/100", "user:small 9/10");
        assertThat(report("parent=org:o&type=user&order=share&over=50"))
                .containsExactly("user:small 9/10", "user:a 80/100");
        has(ration.get("/quota/report?resource=storage&over=85"), 200, "accounts/0/parent=org:o accounts/0/share=90.0");
    }

    @Test
    void anAccountThatALongerWindowReopensFollowsLaterChangesOfItsLimit() {
        ration.time().advance(Time.DAY - ration.time().nowMillis() % Time.DAY);
        limit("user", 100, "'window':'hour','counting':'exact'");
        use("user:a", 9);
        ration.time().advance(2 * Time.HOUR);
        settle();
        limit("user", 100, "'window':'day','counting':'exact'");
        use("user:a", 1);
        ration.time().advance(Time.MINUTE);
        settle();
        settle();
        limit("user", 50, "'window':'day','counting':'exact'");
        settle();
        assertThat(report("")).containsExactly("user:a 10/50");
    }

    @Test
    void aBadOptionIsNamed() {
        limit("user", 100);
        use("user:a", 1);
        use("user:b", 1);
        settle();
        String next = ration.get("/quota/report?resource=storage&limit=1")
                .json()
                .get("next")
                .asText();

        for (String option : List.of(
                "over=-1",
                "order=size",
                "at=2027-03-01",
                "type=User",
                "parent=o",
                "next=abc",
                "next=" + next + "&order=share")) {
            has(ration.get("/quota/report?resource=storage&" + option), 400, "field=" + option.split("=", 2)[0]);
        }
        has(ration.get("/quota/report?resource=other"), 404, "code=no-policy");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void pagingMissesAndRepeatsNobodyWhoseUsageStandsStill(boolean onDynamo) {
        if (onDynamo) {
            ration.close();
            ration = InProcess.start(InProcess.onDynamo(), table -> table);
        }
        limit("user", 1000);
        List<String> still = IntStream.range(0, 24)
                .mapToObj(i -> "user:" + List.of("a", "é ", "😀", "\uff21").get(i % 4) + i / 4)
                .toList();
        still.forEach(subject -> use(subject, 10 + subject.length() % 2));
        use("user:rising", 9);
        expire();

        List<String> seen = new ArrayList<>();
        for (String next = ""; !next.equals("&next=null"); ) {
            JsonNode page = ration.get("/quota/report?resource=storage&limit=13" + next)
                    .expect(200)
                    .json();
            page.get("accounts")
                    .forEach(account -> seen.add(account.get("subject").asText()));
            if (next.isEmpty()) {
                use("user:rising", 9);
                expire();
            }
            next = "&next=" + page.get("next").asText();
        }

        assertThat(seen).containsExactlyInAnyOrderElementsOf(still);
        assertThat(search("É")).hasSize(6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fast", "exact"})
    void aClosedWindowEqualsHistoryWithItsLateCharges(String counting) {
        limit("user", 100, "'window':'month'", "'counting':'" + counting + "'");
        limit("org", 500);
        subject("user:late", "'anchor':'2027-01-12','parent':'org:o'").expect(200);
        parent("user:a", "org:o");
        use("user:a", 30);
        use("user:late", 20);
        settle();
        ration.time().advance(22 * Time.DAY);
        settle();
        limit("user", 7);
        use("user:a", 1);
        use("user:late", 2);
        ration.post(
                        "/quota/events",
                        "[{'id':'e','subject':'user:a','resource':'storage','amount':5,'time':'2027-03-31T10:00:00Z'}]")
                .expect(202);
        settle();

        assertThat(report("type=user")).containsExactly("user:late 2/7", "user:a 1/7");
        assertThat(report("type=user&at=2027-03-10")).containsExactly("user:a 35/100", "user:late 20/100");
        assertThat(report("parent=org:o&at=2027-03-20T00:00:00Z")).containsExactly("user:a 35/100", "user:late 2/7");
        JsonNode past = ration.get("/quota/history?subject=user:a&resource=storage")
                .json()
                .at("/history/0");
        JsonNode reported = pages("/quota/report?resource=storage&type=user&at=2027-03-10", "accounts")
                .get(0);
        past.properties()
                .forEach(field -> assertThat(reported.get(field.getKey())).isEqualTo(field.getValue()));
    }

    @Test
    void aWindowThatARedefinitionReplacedLeavesThePresentReport() {
        limit("user", 100, "'window':'day'", "'counting':'exact'");
        use("user:a", 30);
        settle();
        limit("user", 100, "'window':'month'");
        use("user:a", 2);
        settle();

        assertThat(report("")).containsExactly("user:a 2/100");
    }

    @Test
    void sharesFollowPoliciesPlansAndGrants() {
        limit("user", 100);
        limit("user", 400, "'plan':'pro'");
        parent("user:member", "org:o");
        Stream.of("user:a", "user:granted", "user:member").forEach(subject -> use(subject, 10));
        settle();

        limit("user", 50);
        subject("org:o", "'plan':'pro'").expect(200);
        ration.post(
                        "/quota/grants",
                        "{'subject':'user:granted','resource':'storage','amount':5,'validFor':'1h','reason':'r'}")
                .expect(201);
        settle();
        assertThat(report("type=user&order=share"))
                .containsExactly("user:a 10/50", "user:granted 10/55", "user:member 10/400");

        ration.time().advance(Time.HOUR);
        settle();
        assertThat(report("type=user&over=20")).containsExactly("user:a 10/50", "user:granted 10/50");
    }

    @Test
    void aProcessThatFilesWithCachedTermsIsPutRight() {
        limit("user", 100);
        ration.time().advance(Time.MINUTE);
        settle();
        try (InProcess other = ration.another()) {
            other.post("/quota/consume", demand("user:a", 10)).expect(200);
            ration.put("/quota/policies", "{'resource':'storage','subject':'user:a','limit':20}")
                    .expect(200);
            other.post("/jobs/expire", "").expect(200);
        }
        assertThat(report("")).containsExactly("user:a 10/100");

        ration.time().advance(20 * Time.SECOND);
        settle();

        assertThat(report("")).containsExactly("user:a 10/20");
    }

    @Test
    void aMovedSubjectIsUnderItsNewParentAndADeletedOneIsNowhere() {
        limit("user", 100);
        subject("user:ana", "'parent':'org:old','email':'ana@example.com'").expect(200);
        use("user:ana", 10);
        settle();

        parent("user:ana", "org:new");
        assertThat(report("parent=org:old")).isEmpty();
        assertThat(report("parent=org:new")).containsExactly("user:ana 10/100");

        ration.delete("/quota/subjects?subject=user:ana").expect(200);
        assertThat(everyItem())
                .noneMatch(item -> !item.has("holds") && item.toString().contains("user:ana"));
        settle();
        assertThat(report("")).containsExactly("org:new 0/null", "org:old 0/null");
    }

    @Test
    void asOfIsNoLaterThanAnyChangeThatIsMissing() {
        limit("user", 100, "'window':'day'");
        ration.time().advance(Time.MINUTE);
        use("user:a", 10);
        ration.time().advance(Time.MINUTE);
        expire();
        has(ration.get("/quota/report?resource=storage"), 200, "asOf=2027-03-10T12:00:00Z accounts/0/used=");

        settle();

        has(ration.get("/quota/report?resource=storage"), 200, "asOf=2027-03-10T12:02:01Z accounts/0/used=10");
    }

    @Test
    void whatAnEarlierReleaseStoredIsIndexedByTheExpireJob() {
        limit("user", 100, "'window':'day'", "'counting':'exact'");
        subject("user:idle", "'email':'Someone@example.com'").expect(200);
        use("user:a", 30);
        settle();
        ration.time().advance(Time.DAY);
        use("user:a", 4);
        settle();
        everyItem()
                .forEach(item -> (item.key().partition().matches("(report#|rankings#|upgrade-begun).*")
                                ? table().delete(item.key())
                                : table().update(new Update(item.key())
                                        .remove(Schema.RANKING)
                                        .remove(Schema.RANK)
                                        .remove("createdAt")
                                        .remove("doneAsOf")))
                        .await()
                        .indefinitely());
        has(ration.get("/quota/report?resource=storage"), 200, "asOf=1970-01-01T00:00:00Z accounts/0/used=");

        upgrade();

        has(ration.get("/quota/report?resource=storage"), 200, "asOf=2027-03-11T12:00:02Z accounts/0/used=4");
        assertThat(report("at=2027-03-10")).containsExactly("user:a 30/100");
        assertThat(Stream.of("a", "idle", "some").map(this::search))
                .containsExactly(List.of("user:a"), List.of("user:idle"), List.of("user:idle"));
    }

    @Test
    void filtersAreRightAmongMoreAccountsThanAreSorted() {
        limit("user", 100);
        for (int i = 1; i <= 30; i++) {
            parent("user:" + i, i <= 8 ? "org:small" : "org:large");
            use("user:" + i, i);
        }
        settle();
        Parts parts = ration.ration().parts();
        var reports = new Reports(table(), parts.termsCache(), parts.ledger().reportIndex(), parts.time(), 5);

        assertThat(used(reports, new Subject("org:small"), null)).containsExactly(8L, 7L, 6L, 5L, 4L, 3L, 2L, 1L);
        assertThat(used(reports, null, BigDecimal.valueOf(24))).containsExactly(30L, 29L, 28L, 27L, 26L, 25L, 24L);
        assertThat(used(reports, new Subject("org:large"), BigDecimal.valueOf(28)))
                .containsExactly(30L, 29L, 28L);
        Resource storage = await(parts.termsCache().policySet(0)).resources().get("storage");
        assertThat(await(reports.largest(storage, "user"::equals, 24)).next()).isNotNull();
        assertThat(await(reports.largest(storage, "user"::equals, 25)).next()).isNull();
    }

    @Test
    void namesStayOneCellOfTextInTheCsv() {
        limit("user", 100);
        use("user:=1+1;=2,\\\"é\\\"", 5);
        use("user:b", 4);
        settle();

        Answer csv = ration.send("GET", "/quota/report?resource=storage&limit=1", "", Map.of("accept", "text/csv"))
                .join();

        assertThat(csv.text()).startsWith("subject,used,limit,").contains("\r\n\"user:=1+1;=2,\"\"é\"\"\",5,100,");
        assertThat(csv.headers().map()).containsKeys("Ration-Next", "Ration-As-Of");
    }

    private static List<Long> used(Reports reports, @Nullable Subject parent, @Nullable BigDecimal over) {
        List<Long> used = new ArrayList<>();
        String next = null;
        do {
            Listing<ReportRow> page = await(
                            reports.list(new Reports.Query("storage", null, parent, over, null, Order.USED, next, 3)))
                    .rows();
            page.entries().forEach(row -> used.add(row.used()));
            next = page.next();
        } while (next != null);
        return used;
    }

    private static <T> T await(Uni<T> work) {
        return work.await().atMost(Duration.ofMinutes(1));
    }
}
