package dev.ration.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Lists;
import dev.ration.table.Listing;
import dev.ration.wire.CsvText;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** A listing as CSV, for a caller who asks for that with {@code Accept}. */
public final class Csv {
    /** A file has nowhere to say that there is more, so the page token is a header. */
    public static final String NEXT = "Ration-Next";

    private Csv() {}

    static boolean isAsked(Request request) {
        return requireNonNullElse(request.headers().get("accept"), "")
                .toLowerCase(Locale.ROOT)
                .contains("text/csv");
    }

    static <T> Reply reply(List<String> columns, Listing<T> listing, Function<T, Map<String, ?>> fields) {
        String text = CsvText.write(columns, true, Lists.map(listing.entries(), fields));
        var reply = new Reply(200, CsvText.CONTENT_TYPE, Map.of(), text.getBytes(UTF_8));
        return listing.next() == null ? reply : reply.withHeader(NEXT, listing.next());
    }
}
