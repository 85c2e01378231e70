package dev.ration.quota.exact;

import dev.ration.quota.QuotaFixture;
import dev.ration.testkit.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** Users have a hard limit of 100 a day, counted exactly. */
abstract class CreditFixture extends QuotaFixture {
    static final String ANA = "user:ana";
    static final String DAILY = "'window':'day','counting':'exact'";

    @BeforeEach
    void limitUsers() {
        limit("user", 100, DAILY);
    }

    Answer give(String subject, String id, long amount, String... more) {
        return ration.post(
                "/quota/credits",
                demand(
                        subject,
                        amount,
                        Stream.concat(Stream.of("'reason':'top-up','id':'" + id + "'"), Stream.of(more))
                                .toArray(String[]::new)));
    }

    Answer end(String subject, String id) {
        return ration.delete("/quota/credits/" + id + "?subject=" + subject);
    }

    /** As "id=remaining", in the order of spending. */
    String left(String subject) {
        List<String> all = new ArrayList<>();
        ration.get("/quota/credits?subject=" + subject)
                .expect(200)
                .json()
                .get("credits")
                .forEach(credit -> all.add(credit.get("id").asText() + "=" + credit.get("remaining")));
        return String.join(" ", all);
    }

    void report(String subject, long amount, String... more) {
        has(ration.post("/quota/events", "[" + demand(subject, amount, more) + "]"), 202, "accepted=1");
    }

    void pass(long millis) {
        ration.time().advance(millis);
    }
}
