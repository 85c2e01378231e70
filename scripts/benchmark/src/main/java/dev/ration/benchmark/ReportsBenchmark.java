package dev.ration.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reports over many subjects on the embedded table, and what keeping their index costs on both stores. */
public final class ReportsBenchmark {
    private static final String REPORT = "/quota/report?resource=" + IndexedUsers.RESOURCE;
    private static final int PAGES = 11;
    private static final Map<String, String> DEFAULTS = Map.of(
            "parts", "pages decisions units", "subjects", "1000000", "seconds", "15", "rounds", "3", "jvm", "-Xmx256m");

    private final Options options;
    private final RedisServer redis;

    private ReportsBenchmark(Options options, RedisServer redis) {
        this.options = options;
        this.redis = redis;
    }

    public static void main(String[] arguments) throws IOException {
        Options options = Options.parse(arguments, DEFAULTS);
        List<String> parts = options.among("parts", "pages", "decisions", "units");
        try (RedisServer redis = RedisServer.start()) {
            var benchmark = new ReportsBenchmark(options, redis);
            if (parts.contains("pages")) {
                benchmark.pages();
            }
            if (parts.contains("decisions")) {
                IndexCost.ofDecisions(
                        redis, options.number("subjects"), options.number("seconds"), options.number("rounds"));
            }
            if (parts.contains("units")) {
                IndexCost.inWriteUnits();
            }
        }
    }

    private void pages() throws IOException {
        int subjects = options.number("subjects");
        try (var server = RationServer.embedded(
                redis.url(), Map.of(), options.words("jvm"), table -> IndexedUsers.fill(table, subjects))) {
            Processes.awaitQuiet(List.of(server));
            Rows.heading(1, Rows.format("Among %,d subjects | Accounts | Median ms | Slowest ms", subjects));
            csv(server, subjects);
            Caller viewer = server.viewer();
            String deep = viewer.get(REPORT + "&limit=1000")
                    .expect(200)
                    .json()
                    .get("next")
                    .asText();
            time("By usage", () -> viewer.get(REPORT));
            time("By usage, a later page", () -> viewer.get(REPORT + "&next=" + deep));
            time("By usage, 1,000", () -> viewer.get(REPORT + "&limit=1000"));
            time("By share", () -> viewer.get(REPORT + "&order=share"));
            time("Over 80%", () -> viewer.get(REPORT + "&over=80"));
            time("Over 99.9%", () -> viewer.get(REPORT + "&over=99.9"));
            IndexedUsers.ORGANISATIONS.forEach(members -> time(
                    Rows.format("An organisation of %,d", members),
                    () -> viewer.get(REPORT + "&parent=org:" + members)));
            time("Search", () -> viewer.get("/quota/subjects?search=123"));
            String cut = "{\"resource\":\"" + IndexedUsers.RESOURCE + "\",\"subjectType\":\"user\",\"limit\":5}";
            time("Preview of a cut", () -> server.admin().put("/quota/policies?preview=true", cut));
        }
    }

    /** As many calls again come first, to warm the server up. */
    private static void time(String name, Supplier<Answer> call) {
        List<Double> millis = new ArrayList<>();
        int found = 0;
        for (int i = -PAGES; i < PAGES; i++) {
            long start = System.nanoTime();
            Answer answer = call.get().expect(200);
            if (i >= 0) {
                millis.add((System.nanoTime() - start) / 1e6);
            }
            found = answer.json().path("accounts").size()
                    + answer.json().path("subjects").size();
        }
        Rows.print("%s | %,d | %.1f | %.1f", name, found, Rows.median(millis, each -> each), Collections.max(millis));
    }

    /** On a server that has just started. It checks that every subject is there once, in order. */
    private static void csv(RationServer server, int subjects) throws IOException {
        long start = System.nanoTime();
        URLConnection http = server.uri().resolve(REPORT).toURL().openConnection();
        http.setRequestProperty("Authorization", "Bearer " + RationServer.VIEWER_KEY);
        http.setRequestProperty("Accept", "text/csv");
        var seen = new BitSet();
        long rows = 0;
        try (var lines = new BufferedReader(new InputStreamReader(http.getInputStream(), UTF_8))) {
            lines.readLine();
            long before = Long.MAX_VALUE;
            for (String line; (line = lines.readLine()) != null; rows++) {
                String[] cells = line.split(",", -1);
                int user = Integer.parseInt(cells[0].substring("\"user:".length(), cells[0].length() - 1));
                long used = Long.parseLong(cells[1]);
                if (used > before || used != IndexedUsers.used(user)) {
                    throw new IllegalStateException("Wrong, or out of order: " + line);
                }
                before = used;
                seen.set(user);
            }
        }
        if (rows != subjects || seen.cardinality() != subjects) {
            throw new IllegalStateException(rows + " rows for " + seen.cardinality() + " subjects");
        }
        double millis = (System.nanoTime() - start) / 1e6;
        Rows.print("The whole CSV, once | %,d | %,.0f | %,.0f", rows, millis, millis);
    }
}
