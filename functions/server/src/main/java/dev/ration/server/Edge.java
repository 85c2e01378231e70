package dev.ration.server;

import dev.ration.api.Api;
import dev.ration.api.KeyScope;
import dev.ration.api.Keys;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.api.Trace;
import dev.ration.embedded.EmbeddedTable;
import dev.ration.operation.Addresses;
import dev.ration.problem.Problem;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import dev.ration.wire.Role;
import dev.ration.wire.Route;
import dev.ration.wire.Urls;
import dev.ration.wiring.Ration;
import dev.ration.wiring.Tables;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns an HTTP request into a {@link Request}: its route, its key, its size, and room for it. */
@Singleton
class Edge {
    private static final Keys.Holder OPEN_NETWORK = new Keys.Holder("envoy", Role.SERVICE, KeyScope.UNLIMITED);

    private final Api api;
    private final Addresses openToEnvoy;
    private final Keys keys;
    private final Budget budget;
    private final Costs costs;
    private final @Nullable BackupRoute backup;

    record Admitted(Route.Match match, String rawQuery, Keys.Holder holder) {}

    Edge(Ration ration, Tables tables, Keys keys, Budget budget) {
        this.api = ration.api();
        this.keys = keys;
        this.openToEnvoy = ration.parts().settings().grpcOpenTo;
        this.budget = budget;
        this.costs = new Costs(ration.parts().termsCache());
        this.backup = tables.home() instanceof EmbeddedTable table ? new BackupRoute(table, ration) : null;
    }

    /** Judges a request by its head. Null means that {@code answer} has been given its refusal. */
    @Nullable
    Admitted admit(HttpServerRequest http, Consumer<Reply> answer) {
        Route route = null;
        try {
            Route.Match match = Route.match(http.method().name(), encoded(http.path()));
            route = match.route();
            Keys.Holder holder = match.route() == Route.ENVOY_JSON
                            && openToEnvoy.includes(http.remoteAddress().hostAddress())
                    ? OPEN_NETWORK
                    : keys.holder(authorization(http, match.route()));
            holder.mustBeAdmittedTo(match.route());
            String length = http.headers().get(HttpHeaders.CONTENT_LENGTH);
            if (length != null && Long.parseLong(length) > Json.LARGEST_BODY_BYTES) {
                throw Json.tooLarge();
            }
            String query = encoded(http.query());
            if (match.route().operation() == Operation.ADMIN) {
                // Quarkus's router would refuse a malformed query before Ration could say why.
                Urls.query(query);
            }
            return new Admitted(match, query, holder);
        } catch (Problem problem) {
            logged(http, route, answer).accept(Replies.refusal(http, problem));
            return null;
        }
    }

    /** Reads the body, whatever its content type, and runs the request to its end even if the caller hangs up. */
    void serve(HttpServerRequest http, Admitted admitted, Consumer<Reply> send) {
        Consumer<Reply> answer = logged(http, admitted.match().route(), send);
        Connection connection = Connection.of(http);
        connection.showedAKey();
        if (http.method().equals(HttpMethod.GET) || http.isEnded()) {
            enter(http, connection, admitted, Upload.NO_BODY, answer);
        } else {
            new Upload(http, connection, answer).read(body -> enter(http, connection, admitted, body, answer));
        }
    }

    /** Finds room for a request that needs no key. None takes a body, so Quarkus is never kept waiting for one. */
    void serveOpen(HttpServerRequest http, String path, Consumer<Reply> answer, Runnable quarkus) {
        Connection connection = Connection.of(http);
        new Upload(http, connection, answer)
                .read(body -> findRoom(connection, budget.forOpenPath(path), "", Costs.OPEN_PAGE, 0, room -> {
                    if (room == null) {
                        answer.accept(Reply.problem(budget.refusal()));
                        return;
                    }
                    connection.keepUntilSent(room);
                    if (connection.isOpen()) {
                        quarkus.run();
                    }
                }));
    }

    private Consumer<Reply> logged(HttpServerRequest http, @Nullable Route route, Consumer<Reply> send) {
        return reply -> {
            api.log().answered(route, reply, Replies.trace(http));
            send.accept(reply);
        };
    }

    private void enter(
            HttpServerRequest http, Connection connection, Admitted admitted, byte[] body, Consumer<Reply> answer) {
        if (!budget.enter()) {
            answer.accept(Reply.problem(budget.refusal()));
            return;
        }
        Request request = request(http, admitted, body);
        long cost = costs.of(request.route(), body) + Costs.ofPreview(request);
        findRoom(connection, budget.forCost(cost), request.route().name(), cost, body.length, room -> {
            if (room == null) {
                finish(answer, Reply.problem(budget.refusal()));
                return;
            }
            // Answers wait until the loop has worked out all that it can: sockets written in a row cost less each.
            work(http, request)
                    .subscribe()
                    .with(reply -> connection.later(() -> {
                        connection.keepUntilSent(room);
                        finish(answer, reply);
                    }));
        });
    }

    private Uni<Reply> work(HttpServerRequest http, Request request) {
        if (request.route() == Route.BACKUP && backup != null) {
            return backup.stream(http, request);
        }
        return request.route() == Route.REPORT ? WholeReport.stream(api, http, request) : api.serve(request);
    }

    /** Calls {@code then} on the connection's loop, with null if there is no room. */
    private static void findRoom(
            Connection connection,
            HeapShare share,
            String route,
            long cost,
            int bodyBytes,
            Consumer<HeapShare.@Nullable Room> then) {
        long held = connection.handOver() + bodyBytes;
        HeapShare.Room room = share.take(held + cost);
        if (room != null) {
            then.accept(room);
        } else {
            share.await(route, held + cost, held, found -> connection.later(() -> then.accept(found)));
        }
    }

    private void finish(Consumer<Reply> answer, Reply reply) {
        try {
            answer.accept(reply);
        } finally {
            budget.leave();
        }
    }

    private static Request request(HttpServerRequest http, Admitted admitted, byte[] body) {
        return new Request(
                admitted.match().route().calledBy(admitted.holder().role()),
                admitted.match().pathValues(),
                admitted.rawQuery(),
                name -> header(http, name),
                () -> body,
                admitted.holder().name(),
                http.remoteAddress().hostAddress(),
                admitted.holder().scope());
    }

    /** A proxy that asks on a caller's behalf may have to leave Authorization to that caller. */
    private static @Nullable String authorization(HttpServerRequest http, Route route) {
        String key = route == Route.FORWARD_AUTH ? http.getHeader("X-Ration-Key") : null;
        return key == null ? http.headers().get(HttpHeaders.AUTHORIZATION) : "Bearer " + key;
    }

    /** A proxy may add a line of its own to X-Forwarded-For, and the first line is then the caller's word alone. */
    private static @Nullable String header(HttpServerRequest http, String name) {
        if (name.equals(Trace.REQUEST_ID)) {
            return Replies.trace(http).requestId();
        }
        String first = http.getHeader(name);
        return first != null && name.equals("x-forwarded-for")
                ? String.join(",", http.headers().getAll(name))
                : first;
    }

    /** Clients such as curl send a URL's non-ASCII bytes as they are, and Netty gives a character for each. */
    private static String encoded(@Nullable String raw) {
        for (int i = 0; raw != null && i < raw.length(); i++) {
            if (raw.charAt(i) >= 0x80) {
                return raw.chars()
                        .mapToObj(c -> c < 0x80 ? Character.toString(c) : "%" + Integer.toHexString(c))
                        .collect(Collectors.joining());
            }
        }
        return raw == null ? "" : raw;
    }
}
