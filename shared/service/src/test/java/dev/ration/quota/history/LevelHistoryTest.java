package dev.ration.quota.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.quota.RecordingTable;
import dev.ration.quota.account.AccountKey;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import dev.ration.wiring.InProcess;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LevelHistoryTest extends QuotaFixture {
    private static final String PROPOSED = "lanes.proposed";

    private RecordingTable table;

    @Test
    void eachDayHasItsPeakThoughNoSweepSawIt() {
        limit("user", 100);
        ask("consume", "user:a", 90).expect(200);
        ask("free", "user:a", 80).expect(200);
        ask("consume", "user:a", 30).expect(200);
        ask("free", "user:a", 5).expect(200);
        ration.time().advance(Time.DAY);
        ask("free", "user:a", 35).expect(200);
        expire();
        ration.time().advance(Time.DAY);
        ask("consume", "user:a", 7).expect(200);

        assertThat(peaks("user:a")).containsExactly("35 of 90", "0 of 35", "7 of 7");
    }

    @Test
    void aMoveMakesNoPeakOnAnAncestorOfBothParents() {
        limit("user", 100);
        parent("team:x", "org:o");
        parent("team:y", "org:o");
        parent("user:a", "team:x");
        ask("consume", "user:a", 40).expect(200);

        parent("user:a", "team:y");

        assertThat(Stream.of("org:o", "team:x", "team:y").flatMap(subject -> peaks(subject).stream()))
                .containsExactly("40 of 40", "0 of 40", "40 of 40");
    }

    @Test
    void readingHistoryLeavesTheLanesOfAnAbandonedSpreadToTheJob() {
        ration.close();
        ration = InProcess.start(Map.of(), real -> table = new RecordingTable(real));
        limit("org", 100);
        ask("consume", "org:o", 30).expect(200);
        table.update(new Update(AccountKey.level(new Subject("org:o"), "storage")
                                .key())
                        .set(PROPOSED, "series"))
                .await()
                .indefinitely();
        ration.time().advance(Time.MINUTE);
        table.clear();

        has(ration.get("/quota/history?subject=org:o&resource=storage"), 200, "history/0/used=30");

        assertThat(table.calls).doesNotContain("delete");
        expire();
        assertThat(everyItem()).noneMatch(item -> item.has(PROPOSED));
    }

    private List<String> peaks(String subject) {
        return ration.get("/quota/history?resource=storage&subject=" + subject)
                .json()
                .get("history")
                .valueStream()
                .map(day -> day.get("used") + " of " + day.get("peak"))
                .toList();
    }
}
