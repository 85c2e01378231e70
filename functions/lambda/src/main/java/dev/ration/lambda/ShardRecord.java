package dev.ration.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.quota.Event;
import dev.ration.wire.EventJson;
import dev.ration.wire.Fields;
import dev.ration.wire.Json;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of the usage stream. Its data is one event, or an array of them.
 *
 * @param shard names the stream as well as the shard
 * @param entries its events, in order, or the one reason why it has none
 */
record ShardRecord(String shard, BigInteger position, List<Entry> entries) {
    /** An event as it was sent, and either what it says or why it cannot be read. */
    record Entry(
            String text, @Nullable Event event, @Nullable Problem problem) {}

    /** Reads an element of a Kinesis event's {@code Records}. Only a fault in Lambda's own wrapping throws. */
    static ShardRecord read(JsonNode record) {
        JsonNode kinesis = record.required("kinesis");
        String shard = record.required("eventSourceARN").asText() + "/"
                + record.required("eventID").asText().split(":")[0];
        // A late delivery must not move an event without a time of its own into a later window.
        long arrivedAt =
                Math.round(kinesis.required("approximateArrivalTimestamp").asDouble() * Time.SECOND);
        return new ShardRecord(
                shard,
                new BigInteger(kinesis.required("sequenceNumber").asText()),
                entries(kinesis.required("data").asText(), arrivedAt));
    }

    private static List<Entry> entries(String base64, long arrivedAt) {
        try {
            JsonNode data = Json.read(Base64.getDecoder().decode(base64));
            return Fields.oneOrMany(data, (node, path) -> entry(node, arrivedAt));
        } catch (Problem problem) {
            return List.of(new Entry(base64, null, problem));
        }
    }

    private static Entry entry(JsonNode node, long arrivedAt) {
        try {
            return new Entry(node.toString(), EventJson.read(node, "", arrivedAt), null);
        } catch (Problem problem) {
            return new Entry(node.toString(), null, problem);
        }
    }
}
