package dev.ration.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.testkit.Caller;
import dev.ration.testkit.Postgres;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Times both sightings of a reconciliation on a server with a 256 MB heap, at ten files for each subject. In a
 * {@code nightly} run one account in a hundred has drifted; in {@code onboarding} Ration starts empty.
 */
public final class ReconcileBenchmark {
    private static final int FILES = 10;
    private static final long FILE_BYTES = StoredUsers.USED / FILES;
    private static final int ONE_IN = 100;
    private static final int MOST_REQUESTS = 6;

    private ReconcileBenchmark() {}

    public static void main(String... arguments) throws InterruptedException {
        if (arguments.length < 2 || !List.of("nightly", "onboarding").contains(arguments[0])) {
            throw new IllegalArgumentException("Usage: scripts/bench reconcile nightly|onboarding SUBJECTS...");
        }
        System.out.println("| Run | Rows | Subjects | Corrections | Seconds |");
        System.out.println("| --- | --: | --: | --: | --: |");
        for (int i = 1; i < arguments.length; i++) {
            measure(arguments[0], Integer.parseInt(arguments[i]));
        }
    }

    private static void measure(String kind, int subjects) throws InterruptedException {
        try (Postgres postgres = Postgres.start();
                RedisServer redis = RedisServer.start();
                RationServer server = RationServer.embedded(
                        redis.url(),
                        Map.of("RATION_SOURCE_URL", postgres.url(), "RATION_RECONCILE_SETTLE", "0"),
                        List.of("-Xmx256m"),
                        table -> StoredUsers.fill(table, kind.equals("nightly") ? subjects : 0))) {
            fillSource(postgres, subjects);
            server.admin().put("/quota/policies", """
                            {"resource": "exact0", "subjectType": "user", "limit": "15 GB"}""").expect(200);
            if (kind.equals("nightly")) {

                postgres.sql("insert into files select n, 1 from generate_series(0, %d, %d) n"
                        .formatted(subjects - 1, ONE_IN));
            }
            long startedAt = System.nanoTime();
            long corrections = reconcile(server.admin());
            double seconds = (System.nanoTime() - startedAt) / 1e9;
            if (corrections != (kind.equals("nightly") ? subjects / ONE_IN : subjects)) {
                throw new IllegalStateException("The run made " + corrections + " corrections");
            }
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,d | %,d | %,d | %.1f |%n",
                    kind,
                    subjects * FILES,
                    subjects,
                    corrections,
                    seconds);
        }
    }

    private static void fillSource(Postgres postgres, int subjects) {
        postgres.sql("""
                create table files as select n %% %d as owner_id, %d::bigint as size from generate_series(1, %d) n;
                create view ration_source as
                  select 'user:' || owner_id as subject, 'exact0' as resource, size as amount from files;
                create index on files (('user:' || owner_id));
                analyze files
                """.formatted(subjects, FILE_BYTES, subjects * FILES));
    }

    /** A request works for ten minutes at most and outlasts the caller's patience, so the report tells its end. */
    private static long reconcile(Caller admin) throws InterruptedException {
        for (int requests = 0; requests < MOST_REQUESTS; requests++) {
            var unused = admin.postAsync("/jobs/reconcile", "{\"silent\": true}");
            long askAgainAt = System.currentTimeMillis() + 10 * Time.MINUTE + 20 * Time.SECOND;
            while (System.currentTimeMillis() < askAgainAt) {
                JsonNode run =
                        admin.get("/reconciliation?limit=1").expect(200).json().get("run");
                String status = run.path("status").asText("running");
                if (status.equals("done")) {
                    return run.at("/counts/corrected").asLong();
                }
                if (!status.equals("running")) {
                    throw new IllegalStateException("The run stopped: " + run);
                }
                Thread.sleep(100);
            }
        }
        throw new IllegalStateException("The run did not end within an hour");
    }
}
