package dev.ration.quota.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.api.KeyScope;
import dev.ration.value.Names;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SearchTest extends ReportFixture {
    @Test
    void subjectsAreFoundOnceByTheStartOfAnIdOrAnEmailInAnyCase() {
        limit("user", 100);
        subject("user:Ana", "'email':'ana@example.com'").expect(200);
        subject("user:17", "'email':'ANDERS@example.com'").expect(200);
        subject("org:antΟΣx", "'plan':null").expect(200);
        subject("user:user:an", "'plan':null").expect(200);
        use("user:an other", 1);
        use("user:bob", 1);
        settle();

        assertThat(search("aN")).containsExactlyInAnyOrder("user:Ana", "user:17", "org:antΟΣx", "user:an other");
        assertThat(search("ANTΟΣ")).containsExactly("org:antΟΣx");
        assertThat(search("user:an")).containsExactlyInAnyOrder("user:Ana", "user:an other", "user:user:an");
        assertThat(search("ana@")).containsExactly("user:Ana");
        assertThat(search("na")).isEmpty();
    }

    @Test
    void aChangedEmailOrADeletedSubjectIsFoundNoMore() {
        subject("user:1", "'email':'old@example.com'").expect(200);
        subject("user:2", "'email':'old2@example.com'").expect(200);

        subject("user:1", "'email':'new@example.com','parent':'org:o'").expect(200);
        ration.delete("/quota/subjects?subject=user:2").expect(200);

        assertThat(Stream.of("old", "2", "new").map(this::search))
                .containsExactly(List.of(), List.of(), List.of("user:1"));
    }

    @Test
    void theLongestIdsAreToldApart() {
        String start = "İ".repeat(127);
        subject("user:" + start + "a", "'plan':null").expect(200);
        subject("user:" + start + "b", "'plan':null").expect(200);

        assertThat(search(start + "B")).containsExactly("user:" + start + "b");
    }

    @Test
    void aLimitedKeyReportsOnlyItsOwnResources() {
        limit("user", 100);
        var mine = new KeyScope(true, new Names(List.of("mine")), new Names(List.of()));
        var storage = new KeyScope(true, new Names(List.of("stor*")), new Names(List.of()));

        ration.send(mine, "GET", "/quota/report?resource=storage", "").expect(403);
        ration.send(storage, "GET", "/quota/report?resource=storage", "").expect(200);
    }
}
