package dev.ration.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.wire.Json;
import dev.ration.wiring.InProcess;
import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamTriggerTest {
    private static final BigInteger FIRST = BigInteger.TEN.pow(56).subtract(BigInteger.TWO);

    private final AtomicReference<Predicate<Update>> failing = new AtomicReference<>(update -> false);
    private final InProcess process = InProcess.start(Map.of(), this::withFaults);
    private final long arrivedAt = process.time().nowMillis();

    @BeforeEach
    void setPolicies() {
        process.put("/quota/policies", """
                        [{'resource':'fast','subjectType':'user','limit':5,'window':'month'},
                         {'resource':'exact','subjectType':'user','limit':5,'window':'month','counting':'exact'},
                         {'resource':'daily','subjectType':'user','limit':5,'window':'day','counting':'exact'}]""").expect(200);
    }

    @AfterEach
    void stop() {
        process.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fast", "exact"})
    void eventsAreCountedPastTheLimitAndAnIdThatAProducerSentTwiceCountsOnce(String resource) {
        String array = "[" + event("b", resource, 4) + "," + event("a", resource, 3) + "]";

        assertThat(deliver("one", 0, event("a", resource, 3), array)).isEmpty();

        assertThat(used(resource)).isEqualTo(7);
        assertThat(setAside()).isEmpty();
    }

    @Test
    void cloudEventsAreTakenAloneAndInArrays() {
        String event = """
                {"specversion":"1.0","source":"/app","id":"%s","type":"fast","subject":"user:ana","data":{"amount":3}}""";

        deliver("one", 0, event.formatted("a"), "[" + event.formatted("a") + "," + event.formatted("b") + "]");

        assertThat(used("fast")).isEqualTo(6);
        assertThat(setAside()).isEmpty();
    }

    @Test
    void aRedeliveredRecordIsSkippedWithoutHelpFromItsId() {
        deliver("one", 0, event("a", "fast", 1), event("b", "fast", 2));

        // Other ids at the same positions stand for ids that have been forgotten. The positions grow by a digit here.
        assertThat(deliver("one", 0, event("c", "fast", 1), event("d", "fast", 2), event("e", "fast", 4)))
                .isEmpty();
        deliver("one", 0, event("f", "fast", 1));
        deliver("one", 2, event("g", "fast", 4));

        assertThat(used("fast")).isEqualTo(7);
    }

    @Test
    void eachShardHasItsOwnCheckpoint() {
        deliver("one", 9, event("a", "fast", 1));
        deliver("two", 0, event("b", "fast", 2));

        assertThat(used("fast")).isEqualTo(3);
    }

    @Test
    void whatCannotBeCountedIsSetAsideWithItsReasonAndHoldsNothingUp() {
        String mixed = "[" + event("a", "exact", -1) + "," + event("b", "exact", 2) + "]";

        assertThat(deliver("one", 2, "{oops", mixed, event("c", "unknown", 1), "", event("d", "exact", 4)))
                .isEmpty();

        assertThat(used("exact")).isEqualTo(6);
        assertThat(setAside())
                .extracting(item -> item.text("code"))
                .containsExactly("malformed-json", "invalid", "no-policy", "invalid");
        assertThat(setAside().get(1).text("data")).isEqualTo(event("a", "exact", -1));
    }

    @Test
    void anOutageAsksAgainForTheRecordsFromTheFirstThatIsNotDone() {
        String full = IntStream.range(0, 1000)
                .mapToObj(i -> event("e" + i, "fast", 1))
                .collect(Collectors.joining(",", "[", "]"));
        String[] batch = {full, event("late", "fast", 1), "{oops"};

        failing.set(update -> update.key().partition().equals("set-aside"));
        assertThat(deliver("one", 0, batch)).containsExactly(position(1));
        failing.set(update -> false);
        assertThat(deliver("one", 0, batch)).isEmpty();

        assertThat(used("fast")).isEqualTo(1001);
        assertThat(setAside()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fast", "exact"})
    void anEventWithNoIdCountsOnceHoweverOftenAnOutageHasItsBatchRetried(String resource) {
        String[] batch = {event("a", resource, 3).replaceFirst(".id.: ?.a., ?", ""), "{oops"};
        assertThat(batch[0]).doesNotContain("id");

        failing.set(update -> update.key().partition().equals("set-aside"));
        assertThat(deliver("one", 0, batch)).containsExactly(position(0));
        assertThat(deliver("one", 0, batch)).containsExactly(position(0));
        failing.set(update -> false);
        assertThat(deliver("one", 0, batch)).isEmpty();

        assertThat(used(resource)).isEqualTo(3);
        assertThat(setAside()).hasSize(1);
    }

    @Test
    void aRetryLongAfterALostCheckpointCountsAnIdOnce() {
        failing.set(update -> update.key().partition().startsWith("shard#"));
        deliver("one", 0, event("a", "fast", 1));
        process.time().advance(Time.DAY);
        deliver("one", 0, event("a", "fast", 1));

        assertThat(used("fast")).isEqualTo(1);
    }

    @Test
    void countedRecordsAreNotAskedForAgainWhenOnlyTheCheckpointFails() {
        failing.set(update -> update.key().partition().startsWith("shard#"));

        assertThat(deliver("one", 0, event("a", "fast", 1))).isEmpty();
        assertThat(used("fast")).isEqualTo(1);
    }

    @Test
    void anEventWithoutATimeCountsInTheWindowInWhichItReachedTheStream() {
        process.time().advance(Time.DAY);

        deliver("one", 0, event("a", "daily", 3));

        assertThat(used("daily")).isZero();
        process.time().advance(-Time.DAY);
        assertThat(used("daily")).isEqualTo(3);
    }

    /** Gives the positions from which Lambda is asked to deliver again. */
    private List<String> deliver(String shard, int from, String... data) {
        List<Map<String, Object>> records = IntStream.range(0, data.length)
                .mapToObj(i -> Map.<String, Object>of(
                        "eventSourceARN",
                        "arn:aws:kinesis:us-east-1:123456789012:stream/usage",
                        "eventID",
                        shard + ":" + position(from + i),
                        "kinesis",
                        Map.of(
                                "sequenceNumber", position(from + i),
                                "approximateArrivalTimestamp", arrivedAt / 1000.0,
                                "data", data[i].getBytes(UTF_8))))
                .toList();
        JsonNode event = new ObjectMapper().valueToTree(Map.of("Records", records));
        return Json.read(new StreamTrigger(process.ration()).handle(event, new TimeLeft(Time.HOUR)))
                .findValuesAsText("itemIdentifier");
    }

    private static String position(int index) {
        return FIRST.add(BigInteger.valueOf(index)).toString();
    }

    private static String event(String id, String resource, long amount) {
        return "{\"id\":\"%s\",\"subject\":\"user:ana\",\"resource\":\"%s\",\"amount\":%d}"
                .formatted(id, resource, amount);
    }

    private long used(String resource) {
        return process.post("/quota/check", "{'subject':'user:ana','resource':'" + resource + "','amount':0}")
                .expect(200)
                .json()
                .get("used")
                .asLong();
    }

    private List<Item> setAside() {
        return process.ration()
                .parts()
                .table()
                .queryAll(TableKeys.SET_ASIDE)
                .await()
                .indefinitely();
    }

    private Table withFaults(Table table) {
        return (Table) Proxy.newProxyInstance(
                Table.class.getClassLoader(),
                new Class<?>[] {Table.class},
                (proxy, method, arguments) -> arguments != null
                                && arguments[0] instanceof Update update
                                && failing.get().test(update)
                        ? Steps.fail(Outage.lasting("DynamoDB is down"))
                        : method.invoke(table, arguments));
    }
}
