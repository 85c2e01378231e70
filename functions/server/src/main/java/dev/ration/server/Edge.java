package dev.ration.server;

import dev.ration.api.Api;
import dev.ration.api.Keys;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;
import dev.ration.wire.Urls;
import dev.ration.wiring.Ration;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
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
    private static final byte[] NO_BODY = {};
    private static final int SMALL_BODY_BYTES = 1024;
    private static final int UPLOAD_SECONDS = 30;

    private final Vertx vertx;
    private final Api api;
    private final Keys keys;
    private final Load load;

    record Admitted(Route.Match match, String rawQuery, Keys.Holder holder) {}

    Edge(Ration ration, Keys keys, Load load) {
        this.vertx = ration.base().vertx();
        this.api = ration.base().api();
        this.keys = keys;
        this.load = load;
    }

    /** Judges a request by its head. Null means that {@code answer} has been given its refusal. */
    @Nullable
    Admitted admit(HttpServerRequest http, Consumer<Reply> answer) {
        try {
            Route.Match match = Route.match(http.method().name(), encoded(http.path()));
            Keys.Holder holder = keys.holder(authorization(http, match.route()));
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
            answer.accept(Replies.refusal(http, problem));
            return null;
        }
    }

    /** Reads the body, whatever its content type, and runs the request to its end even if the caller hangs up. */
    void serve(HttpServerRequest http, Admitted admitted, Consumer<Reply> answer) {
        if (http.method().equals(HttpMethod.GET) || http.isEnded()) {
            run(http, admitted, NO_BODY, answer);
            return;
        }
        var upload = new Upload(http, admitted, answer);
        http.handler(upload::add).endHandler(nothing -> upload.end()).exceptionHandler(cause -> upload.drop());
        if (Replies.awaitsContinue(http)) {
            http.response().writeContinue();
        }
        http.resume();
    }

    private void run(HttpServerRequest http, Admitted admitted, byte[] body, Consumer<Reply> answer) {
        if (!load.enter()) {
            load.release(body.length);
            answer.accept(Reply.problem(load.refusal()));
            return;
        }
        var request = new Request(
                admitted.match().route(),
                admitted.match().pathValues(),
                admitted.rawQuery(),
                name -> header(http, name),
                () -> body,
                admitted.holder().name(),
                http.remoteAddress().hostAddress());
        api.serve(request).subscribe().with(reply -> {
            try {
                answer.accept(reply);
            } finally {
                load.release(body.length);
                load.leave();
            }
        });
    }

    /** A proxy that asks on a caller's behalf may have to leave Authorization to that caller. */
    private static @Nullable String authorization(HttpServerRequest http, Route route) {
        String key = route == Route.FORWARD_AUTH ? http.getHeader("X-Ration-Key") : null;
        return key == null ? http.headers().get(HttpHeaders.AUTHORIZATION) : "Bearer " + key;
    }

    /** A proxy may add a line of its own to X-Forwarded-For, and the first line is then the caller's word alone. */
    private static @Nullable String header(HttpServerRequest http, String name) {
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

    /** A body on its way in. Its bytes count as load from when they arrive. */
    private final class Upload {
        private final HttpServerRequest http;
        private final Admitted admitted;
        private final Consumer<Reply> answer;
        private @Nullable Buffer body;
        private long timer = -1;
        private boolean over;

        Upload(HttpServerRequest http, Admitted admitted, Consumer<Reply> answer) {
            this.http = http;
            this.admitted = admitted;
            this.answer = answer;
        }

        void add(Buffer chunk) {
            if (length() + chunk.length() > Json.LARGEST_BODY_BYTES) {
                refuse(Json.tooLarge());
            } else if (load.hold(chunk.length())) {
                body = body == null ? chunk : body.appendBuffer(chunk);
                watch();
            } else {
                refuse(load.refusal());
            }
        }

        void end() {
            if (finish()) {
                run(http, admitted, body == null ? NO_BODY : body.getBytes(), answer);
            }
        }

        void drop() {
            if (finish()) {
                load.release(length());
                body = null;
            }
        }

        /** A large body that stalls would keep its share of the load from everyone else. */
        private void watch() {
            if (timer < 0 && length() > SMALL_BODY_BYTES) {
                timer = vertx.setTimer(
                        UPLOAD_SECONDS * Time.SECOND,
                        fired -> refuse(new Problem(
                                408, "too-slow", "The body did not arrive within " + UPLOAD_SECONDS + " s")));
            }
        }

        /** True the first time. */
        private boolean finish() {
            if (timer >= 0) {
                vertx.cancelTimer(timer);
            }
            boolean first = !over;
            over = true;
            return first;
        }

        private void refuse(Problem problem) {
            drop();
            Replies.discardBody(http);
            answer.accept(Reply.problem(problem));
        }

        private int length() {
            return body == null ? 0 : body.length();
        }
    }
}
