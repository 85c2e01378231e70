package dev.ration.acceptance.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.testkit.Caller;
import dev.ration.testkit.RationServer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/** What the console is shown. Tests leave it as it is, and change subjects, resources and APIs of their own. */
final class Scene {
    private static final long[] CALLS_BY_DAY = {4100, 5300, 4800, 7200, 8600, 6900, 3250};
    private static final Map<String, Double> GIGABYTES = Map.of("ana", 15.6, "andre", 12.9, "bo", 9.25, "chen", 4.0);

    private Scene() {}

    static void set(RationServer ration) {
        Caller admin = ration.admin();
        admin.put("/quota/policies", """
                [{"resource": "storage", "subjectType": "user", "limit": "15 GB", "mode": "soft"},
                 {"resource": "storage", "subjectType": "org", "limit": "100 GB"},
                 {"resource": "files", "subjectType": "user", "plan": "team", "limit": 50000},
                 {"resource": "api-calls", "subjectType": "user", "limit": 10000, "window": "day", "counting": "exact"}]""").expect(200);
        GIGABYTES.forEach((user, gigabytes) -> {
            admin.put("/quota/subjects", """
                    {"subject": "user:%s", "parent": "org:acme", "plan": "team", "email": "%1$s.lima@example.com"}""".formatted(user)).expect(200);
            admin.post("/quota/consume", """
                    {"subject": "user:%s", "items": [{"resource": "storage", "amount": %d}, {"resource": "files", "amount": %d}]}""".formatted(user, Math.round(gigabytes * 1e9), Math.round(gigabytes * 800)))
                    .expect(200);
        });
        admin.post("/quota/reserve", """
                {"subject": "user:ana", "resource": "storage", "amount": 250000000, "id": "upload-7", "ttl": "1h"}""").expect(201);
        Instant now = Instant.now();
        for (int day = 0; day < CALLS_BY_DAY.length; day++) {
            Instant time = now.minus(CALLS_BY_DAY.length - 1 - day, ChronoUnit.DAYS);
            admin.post("/quota/events", """
                    [{"id": "day-%d", "subject": "user:ana", "resource": "api-calls", "amount": %d, "time": "%s"}]""".formatted(day, CALLS_BY_DAY[day], time))
                    .expect(202);
        }
        rates(admin);
        // Nothing runs rollover, which is therefore overdue.
        List.of("flush", "expire", "notify")
                .forEach(job -> admin.post("/jobs/" + job).expect(200));
    }

    private static void rates(Caller admin) {
        admin.put("/rate-rules", """
                [{"api": "search", "limits": [{"limit": 20, "per": "1d", "algorithm": "sliding-log"}]},
                 {"api": "search", "by": "type:org", "limits": [{"limit": 5000, "per": "1d", "algorithm": "sliding-log"}]}]""").expect(200);
        admin.put("/rate-domains", """
                {"domain": "edge", "descriptors": [{"key": "path", "value": "/reports", "descriptors": [
                  {"key": "api_key", "rate_limit": {"unit": "minute", "requests_per_unit": 1200}}]}]}""").expect(200);
        Map.of("bo", 64, "chen", 31, "ana", 12).forEach((user, calls) -> {
            String call = "{\"user\": \"" + user + "\", \"api\": \"search\"}";
            admin.post("/rateLimit", "[" + (call + ",").repeat(calls - 1) + call + "]")
                    .expect(200);
        });
        // The server sends its counts once a second, and a test that kills Redis must not get there first.
        Browser.patiently(() -> assertThat(admin.get("/rate-activity").json().get("busiest"))
                .extracting(row -> row.get("count").asInt())
                .containsExactly(64, 31, 12));
    }
}
