package dev.ration.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ration.api.Api;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Steps;
import dev.ration.operation.Csv;
import dev.ration.wire.Urls;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Joins the pages of a report's CSV into one answer, unless the caller gave a limit. A page is read when the one before has left. */
final class WholeReport {
    private WholeReport() {}

    /** Sends all but the last page, which is the reply. Never fails. */
    static Uni<Reply> stream(Api api, HttpServerRequest http, Request request) {
        return api.serve(request).chain(first -> {
            if (!first.headers().containsKey(Csv.NEXT)
                    || Urls.query(request.rawQuery()).has("limit")) {
                return Steps.just(first);
            }
            Map<String, String> headers = new HashMap<>(first.headers());
            headers.remove(Csv.NEXT);
            Function<Reply, Uni<Reply>> following = page -> Chunks.write(http, page.contentType(), headers, page.body())
                    .chain(() -> api.serve(
                            from(request, requireNonNull(page.headers().get(Csv.NEXT)))))
                    .map(WholeReport::withoutHeading);
            return Steps.repeat(first, following, page -> page.headers().containsKey(Csv.NEXT))
                    .onFailure()
                    .recoverWithItem(failure -> Reply.problem(Reply.explain(failure, Replies.trace(http))));
        });
    }

    private static Request from(Request request, String next) {
        String query = Urls.query(request.rawQuery()).properties().stream()
                .filter(field -> !field.getKey().equals("next"))
                .map(field -> field.getKey() + "="
                        + URLEncoder.encode(field.getValue().asText(), UTF_8) + "&")
                .collect(Collectors.joining("", "", "next=" + next));
        return new Request(
                request.route(),
                request.pathValues(),
                query,
                request.headers(),
                request.body(),
                request.actor(),
                request.address(),
                request.scope());
    }

    private static Reply withoutHeading(Reply page) {
        byte[] body = page.body();
        int start = 0;
        while (start < body.length && body[start] != '\n') {
            start++;
        }
        return page.status() != 200
                ? page
                : new Reply(200, page.contentType(), page.headers(), Arrays.copyOfRange(body, start + 1, body.length));
    }
}
