package dev.ration.acceptance.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/** Makes the calls of {@code shared/clients/scenarios.yaml} with one of the clients. */
interface Driver {
    /** Later calls are made with a new client. */
    void open(URI url, String key, Duration timeout);

    /** Makes the calls, each {@code {call, with}}, at the same moment, and gives their results in the same order. */
    List<JsonNode> run(List<JsonNode> calls);

    default void close() {}
}
