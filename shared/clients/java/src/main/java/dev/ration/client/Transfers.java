package dev.ration.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;

/** Moves a level's usage between subjects. No allowance covers that, so an outage is always unavailable. */
record Transfers(Transport transport, Accounts accounts, Backlog backlog) {
    private static final String PATH = "/quota/transfer";

    /** The standings of one that is allowed are the receiver's. */
    Decision transfer(Demand sent, String to, String key) {
        // It would overtake them, and find too little to move or too much room.
        if (backlog.concerns(sent.subject()) || backlog.concerns(to)) {
            return new Decision.Unavailable("Earlier reports for these subjects have yet to reach Ration");
        }
        try {
            Transport.Answer answer = transport.post(
                    PATH, Map.of("from", sent.subject(), "to", to, "items", sent.items(), "idempotencyKey", key));
            JsonNode body = answer.body();
            if (!body.has("allowed")) {
                throw Transport.notRation(PATH);
            }
            transport.noteChange();
            accounts.see(body.path("from"), answer.askedAtNanos());
            return accounts.see(body.has("to") ? body.path("to") : body, answer.askedAtNanos());
        } catch (UnavailableException outage) {
            return Decision.Unavailable.of(outage);
        }
    }
}
