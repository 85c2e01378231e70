package dev.ration.simulation.fast;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.simulation.World;
import dev.ration.simulation.fast.Model.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Makes requests as a careful program would, and tells the model what each answer promises. */
final class Callers {
    private static final int MOST_ATTEMPTS = 3;

    private final World world;
    private final Model model;
    private final Driver driver;
    private final List<String> acceptedEvents = new ArrayList<>();
    private final List<Runnable> unanswered = new ArrayList<>();
    private int ids;

    Callers(World world, Model model, Driver driver) {
        this.world = world;
        this.model = model;
        this.driver = driver;
    }

    void startOne(String user) {
        world.<Runnable>pick(List.of(
                        () -> consume(List.of(entry(user))),
                        () -> consume(List.of(entry(user))),
                        () -> consume(
                                Stream.generate(() -> entry(user)).limit(3).toList()),
                        () -> consumeWithKey(entry(user), "k" + ids++),
                        () -> consumeAndFree(entry(user)),
                        () -> reportWithId(entry(user)),
                        () -> reportWithoutId(entry(user)),
                        this::reportAgain,
                        () -> send("/quota/check", demand(user, 1), Map.of(), result -> {}),
                        () -> reserve(user)))
                .run();
    }

    /** So many calls at once that a cluster spreads the counters. */
    void flood(String user) {
        consume(Stream.generate(() -> model.enter(user, 1)).limit(1000).toList());
    }

    /** The user must be left alone for the round, so that the model knows what the correction replaces. */
    void correct(String user) {
        long used = world.random.nextLong(600);
        correct(model.enter(user, used - model.count(user, world.nowMillis())), used);
    }

    /** Frees, and events with ids, are sent until they are answered. */
    void finish() {
        List<Runnable> waiting = List.copyOf(unanswered);
        unanswered.clear();
        waiting.forEach(Runnable::run);
    }

    private void consume(List<Entry> entries) {
        consume(entries, () -> {});
    }

    private void consume(List<Entry> entries, Runnable then) {
        String array =
                entries.stream().map(entry -> demand(entry.user, entry.amount)).collect(joining(",", "[", "]"));
        attempt(entries, "/quota/consume", array, Map.of(), result -> {
            JsonNode answers = result.isOk() ? result.json() : null;
            for (int i = 0; i < entries.size(); i++) {
                JsonNode answer = answers == null ? null : answers.get(i);
                Entry entry = entries.get(i);
                if (answer != null && answer.path("allowed").asBoolean()) {
                    allowed(entry, result, answer);
                } else if (answer != null && answer.path("status").asInt() != 503) {
                    refused(entry, result, answer);
                } else {
                    failed(entry, result);
                }
            }
            then.run();
        });
    }

    /** Only what was just allowed is given back, so that the model knows the free to have found all of its amount. */
    private void consumeAndFree(Entry charge) {
        consume(List.of(charge), () -> {
            if (charge.least == 1) {
                Entry entry = model.enter(charge.user, -world.random.nextLong(1, charge.amount + 1));
                entry.durable = true;
                entry.most = 1;
                String key = "f" + ids++;
                world.after(world.random.nextLong(500), () -> free(entry, key));
            }
        });
    }

    private void free(Entry entry, String key) {
        attempt(
                List.of(entry),
                "/quota/free",
                demand(entry.user, -entry.amount),
                Map.of("idempotency-key", key),
                result -> {
                    expect(
                            result.isOk()
                                    || result.status() == 409
                                    || result.status() == 503
                                    || result.status() == Result.DIED,
                            result);
                    if (result.isOk() && driver.keepsItsCounts()) {
                        driver.reach("free");
                        entry.least = 1;
                    }
                    entry.uneven = 1 - entry.least;
                    if (entry.attempts < MOST_ATTEMPTS && (!result.isOk() || world.chance(0.3))) {
                        world.after(world.random.nextLong(2000), () -> free(entry, key));
                    } else if (!result.isOk()) {
                        unanswered.add(() -> free(entry, key));
                    }
                });
    }

    private void consumeWithKey(Entry entry, String key) {
        attempt(
                List.of(entry),
                "/quota/consume",
                demand(entry.user, entry.amount),
                Map.of("idempotency-key", key),
                result -> {
                    int before = entry.most;
                    entry.most = 0;
                    if (result.isOk()) {
                        allowed(entry, result, result.json());
                    } else if (result.status() == 429) {
                        refused(entry, result, result.json());
                    } else {
                        failed(entry, result);
                    }
                    // A key is kept where it was first used, so one that meets both Redis and the table may count in
                    // each.
                    entry.most =
                            entry.troubled || driver.mayBeExact() ? before + entry.most : Math.max(before, entry.most);
                    if (entry.attempts < MOST_ATTEMPTS && (!result.isOk() || world.chance(0.3))) {
                        world.after(world.random.nextLong(2000), () -> consumeWithKey(entry, key));
                    }
                });
    }

    private void reportWithId(Entry entry) {
        long time = world.nowMillis() - world.pick(List.of(0L, 0L, Time.HOUR));
        entry.windows.add(Model.window(time));
        entry.durable = true;
        entry.least = 1;
        entry.most = 1;
        report(entry, event("'id':'e" + ids++ + "',", entry, time));
    }

    private void report(Entry entry, String event) {
        entry.attempts++;
        send("/quota/events", event, Map.of(), result -> {
            if (result.isOk()) {
                expect(result.json().path("rejected").isEmpty(), result);
                acceptedEvents.add(event);
            } else if (entry.attempts < MOST_ATTEMPTS) {
                world.after(world.random.nextLong(2000), () -> report(entry, event));
            } else {
                unanswered.add(() -> report(entry, event));
            }
        });
    }

    /** Rounds lie minutes or days apart. The model hears nothing, so any charge shows as too high. */
    private void reportAgain() {
        if (!acceptedEvents.isEmpty()) {
            send("/quota/events", world.pick(acceptedEvents), Map.of(), result -> driver.reach("event repeated"));
        }
    }

    private void reportWithoutId(Entry entry) {
        long time = world.nowMillis() - world.pick(List.of(0L, 0L, Time.HOUR));
        entry.windows.add(Model.window(time));
        entry.attempts++;
        send("/quota/events", event("", entry, time), Map.of(), result -> {
            if (result.isOk()) {
                expect(result.json().path("accepted").asInt() == 1, result);
                entry.least = 1;
                entry.most = 1;
            } else {
                failed(entry, result);
            }
        });
    }

    private void reserve(String user) {
        if (driver.mayBeExact()) {
            Entry entry = entry(user);
            String id = "r" + ids++;
            String body = "{'id':'" + id + "'," + demand(user, entry.amount).substring(1);
            attempt(List.of(entry), "/quota/reserve", body, Map.of(), reserved -> {
                if (reserved.isOk()) {
                    entry.most = 1;
                    entry.durable = true;
                    world.after(world.random.nextLong(3000), () -> commit(entry, id));
                }
            });
        }
    }

    private void commit(Entry entry, String id) {
        send("/quota/reservations/" + id + "/commit", "{}", Map.of(), committed -> {
            if (committed.isOk()) {
                driver.reach("commit");
                entry.least = 1;
            }
        });
    }

    private void correct(Entry entry, long used) {
        String body = "{'subject':'%s','resource':'calls','used':%d,'reason':'test'}".formatted(entry.user, used);
        attempt(List.of(entry), "/quota/corrections", body, Map.of(), result -> {
            entry.most = 1;
            if (result.isOk()) {
                driver.reach("correction");
                entry.least = 1;
            } else if (entry.attempts < MOST_ATTEMPTS) {
                world.after(world.random.nextLong(2000), () -> correct(entry, used));
            }
        });
    }

    private void allowed(Entry entry, Result result, JsonNode answer) {
        boolean degraded = answer.path("degraded").asBoolean();
        driver.reach(degraded ? "degraded" : "allowed");
        entry.bounded = !entry.troubled;
        entry.least = 1;
        entry.most++;
        inDoubt(entry, result);
    }

    private void refused(Entry entry, Result result, JsonNode answer) {
        expect(answer.has("allowed"), result);
        driver.reach("refused");
        entry.refused = true;
        inDoubt(entry, result);
    }

    /** A 503 counts nothing, unless a write to the table was left in doubt. */
    private void failed(Entry entry, Result result) {
        driver.reach(result.status() == Result.DIED ? "died" : "503");
        if (result.status() == Result.DIED || driver.tableMayFail() || driver.mayBeExact()) {
            entry.most++;
            // The allowance is drawn from one account after another.
            entry.uneven += result.troubled() ? 1 : 0;
        }
        inDoubt(entry, result);
    }

    /** With both stores failing, a process that dies can take with it the knowledge that a reply was lost. */
    private void inDoubt(Entry entry, Result result) {
        if (result.troubled() && driver.tableMayFail()) {
            entry.most++;
            entry.uneven++;
        }
    }

    private void attempt(
            List<Entry> entries, String path, String body, Map<String, String> headers, Consumer<Result> then) {
        long start = world.nowMillis();
        entries.forEach(entry -> entry.attempts++);
        send(path, body, headers, result -> {
            for (Entry entry : entries) {
                entry.troubled |= result.troubled();
                entry.windows.add(Model.window(start - Node.MOST_SKEW_MILLIS));
                entry.windows.add(Model.window(world.nowMillis() + Node.MOST_SKEW_MILLIS));
            }
            then.accept(result);
        });
    }

    private void send(String path, String body, Map<String, String> headers, Consumer<Result> then) {
        driver.anyNode().send("POST", path, body, headers, result -> {
            expect(result.status() != 500 && result.status() != 400, result);
            then.accept(result);
        });
    }

    private Entry entry(String user) {
        return model.enter(user, world.chance(0.8) ? world.random.nextLong(1, 6) : world.random.nextLong(50, 400));
    }

    private static String demand(String user, long amount) {
        return "{'subject':'%s','resource':'calls','amount':%d}".formatted(user, amount);
    }

    private static String event(String id, Entry entry, long time) {
        return "[{%s'time':'%s',%s]"
                .formatted(
                        id,
                        Instant.ofEpochMilli(time),
                        demand(entry.user, entry.amount).substring(1));
    }

    private static void expect(boolean holds, Result result) {
        if (!holds) {
            throw new AssertionError("Unexpected: " + result);
        }
    }
}
