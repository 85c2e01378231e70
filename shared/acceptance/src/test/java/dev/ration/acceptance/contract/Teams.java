package dev.ration.acceptance.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.wire.Route;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Two teams that share a server and its subjects, each with one of everything. */
final class Teams {
    static final String OURS = "ours";
    static final String THEIRS = "theirs";
    static final String ADDRESS = "ana@example.com";

    private static final String SET_UP = """
            PUT /quota/policies [{'resource':'$-bytes','subjectType':'user','limit':1000,'thresholds':[1]},{'resource':'$-calls','subjectType':'user','limit':1000,'window':'year'},{'resource':'$-seats','subject':'user:ana','limit':1000},{'resource':'$-seats','subjectType':'org','limit':1}]
            PUT /rate-rules [{'api':'$-api','limits':[{'limit':1000,'per':'1d','algorithm':'sliding-log'}]},{'api':'$-old','limits':[{'limit':1,'per':1}]}]
            PUT /rate-domains {'domain':'$-edge','descriptors':[{'key':'k','rate_limit':{'unit':'year','requests_per_unit':1000}}]}
            PUT /rate-domains {'domain':'$-old','descriptors':[]}
            PUT /quota/policies {'resource':'$-tokens','subjectType':'user','limit':1000,'window':'year','counting':'exact'}
            POST /quota/credits {'id':'$-credit','subject':'user:ana','resource':'$-tokens','amount':1,'reason':'r'}
            POST /quota/grants {'id':'$-grant','subject':'user:ana','resource':'$-bytes','amount':1,'validFor':'1d','reason':'r'}
            POST /quota/consume {'subject':'user:ana','resource':'$-bytes','amount':100,'idempotencyKey':'$-once'}
            POST /quota/consume {'subject':'user:ana','resource':'$-calls','idempotencyKey':'$-fast'}
            POST /quota/events [{'id':'$-event','subject':'user:ana','resource':'$-bytes','amount':1},{'id':'$-fast','subject':'user:ana','resource':'$-calls','amount':1}]
            POST /quota/reserve {'id':'$-hold','subject':'user:ana','resource':'$-bytes','amount':1}
            POST /quota/reserve {'id':'$-small','subject':'user:ana','resource':'$-bytes','amount':1}
            POST /quota/reserve {'id':'$-unwanted','subject':'user:ana','resource':'$-bytes','amount':1}
            POST /quota/reserve {'id':'$-pair','subject':'user:ana','items':[{'resource':'ours-bytes','amount':1},{'resource':'$-seats','amount':1}]}
            POST /quota/transfer {'from':'user:ana','to':'user:bo','resource':'$-bytes','amount':1,'idempotencyKey':'$-moved'}
            POST /rateLimit/reserve {'id':'$-slot','user':'ana','api':'$-api','ttl':'1h'}
            POST /rateLimit/reserve {'id':'$-unwanted','user':'ana','api':'$-api','ttl':'1h'}
            """;

    private final Caller admin;
    private final Map<String, String> keyIds = new HashMap<>();

    /** A line of {@code team-calls.txt}. */
    record Call(Route route, String needs, String uri, String body) {
        static List<Call> all() throws IOException {
            try (InputStream in = Teams.class.getResourceAsStream("/team-calls.txt")) {
                return new String(in.readAllBytes(), UTF_8)
                        .lines()
                        .filter(line -> !line.isBlank() && !line.startsWith("#"))
                        .map(line -> line.split(" *\\| *", -1))
                        .map(cells -> new Call(Route.valueOf(cells[0]), cells[1], cells[2], cells[3]))
                        .toList();
            }
        }
    }

    Teams(Caller admin) {
        this.admin = admin;
        send(admin, "PUT /quota/subjects {'subject':'user:ana','email':'" + ADDRESS + "'}")
                .expect(200);
        for (String team : List.of(OURS, THEIRS)) {
            for (String request : SET_UP.replace("$", team).lines().toList()) {
                Answer answer = send(admin, request);
                if (answer.status() >= 300) {
                    throw new AssertionError(request + ": " + answer);
                }
            }
            keyIds.put(team, makeKey("'role':'viewer'").get("id").asText());
        }
    }

    /** A request as {@code METHOD URI BODY}, with single quotes for double ones. */
    static Answer send(Caller caller, String request) {
        String[] parts = request.strip().split(" ", 3);
        return caller.send(parts[0], parts[1], parts.length > 2 ? parts[2].replace('\'', '"') : null);
    }

    Answer send(Caller caller, Call call, String team) {
        String uri = (call.uri().startsWith("/") ? "" : call.route().path()) + call.uri();
        return send(
                caller,
                (call.route().method() + " " + uri + " " + call.body())
                        .replace("$-key", keyIds.get(team))
                        .replace("$", team));
    }

    JsonNode makeKey(String fields) {
        return send(admin, "POST /keys {'name':'tester'," + fields + "}")
                .expect(201)
                .json();
    }
}
