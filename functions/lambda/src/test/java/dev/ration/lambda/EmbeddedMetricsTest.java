package dev.ration.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.metrics.DecisionCounts;
import dev.ration.wire.Json;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EmbeddedMetricsTest {
    private final EmbeddedMetrics metrics = new EmbeddedMetrics("Ration");

    @Test
    void aCounterIsSummedIntoOneLineWithItsLabelsAsDimensions() {
        metrics.counter("job_runs", "job", "flush", "status", "done").accept(2);
        metrics.counter("job_runs", "job", "flush", "status", "done").accept(3);

        assertThat(drain()).containsExactly(Json.read("""
                {"job":"flush","status":"done","job_runs":5,"_aws":{"Timestamp":1000,"CloudWatchMetrics":[
                  {"Namespace":"Ration","Dimensions":[["job","status"]],"Metrics":[{"Name":"job_runs","Unit":"Count"}]}
                ]}}""".getBytes(UTF_8)));
    }

    @Test
    void aDecisionNamesItsResourceInTheLineAndKeepsTheDimensionsThatAlarmsUse() {
        new DecisionCounts(metrics, "consume", DecisionCounts.RESOURCE).refused("storage");

        assertThat(drain()).containsExactly(Json.read("""
                {"operation":"consume","outcome":"refused","resource":"storage","decisions":1,"_aws":{"Timestamp":1000,
                  "CloudWatchMetrics":[{"Namespace":"Ration","Dimensions":[["operation","outcome"]],
                    "Metrics":[{"Name":"decisions","Unit":"Count"}]}]}}""".getBytes(UTF_8)));
    }

    @Test
    void namesPastTheFirstTwoHundredAreCountedTogether() {
        var counts = new DecisionCounts(metrics, "rate-limit", DecisionCounts.RULE);
        IntStream.range(0, 250).forEach(i -> counts.allowed("api" + i, false, false));

        List<JsonNode> lines = drain();
        assertThat(lines).hasSize(201);
        assertThat(lines.get(200).get("rule").asText()).isEqualTo("(other)");
        assertThat(lines.get(200).get("decisions").asLong()).isEqualTo(50);
    }

    @Test
    void aGaugeGivesItsLastValueAndNothingIsGivenTwice() {
        metrics.gauge("drifts").accept(7);
        metrics.gauge("drifts").accept(0);

        assertThat(drain()).extracting(line -> line.get("drifts").asLong()).containsExactly(0L);
        assertThat(drain()).isEmpty();
    }

    @Test
    void timesAreInMillisecondsAndAtMostAHundredToALine() {
        IntStream.range(0, 101).forEach(i -> metrics.timer("request").accept(1_250_000));

        List<JsonNode> lines = drain();
        assertThat(lines).extracting(line -> line.get("request").size()).containsExactly(100, 1);
        assertThat(lines.get(1).at("/request/0").asDouble()).isEqualTo(1.25);
    }

    private List<JsonNode> drain() {
        return new String(metrics.drain(1000), UTF_8)
                .lines()
                .map(line -> Json.read(line.getBytes(UTF_8)))
                .toList();
    }
}
