package dev.ration.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import java.util.Base64;

/** The opaque {@code next} of a listing: the sort key to go on from. */
public final class PageTokens {
    private PageTokens() {}

    public static String encode(String position) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(position.getBytes(UTF_8));
    }

    public static String decode(String token) {
        try {
            String position = Texts.plain(new String(Base64.getUrlDecoder().decode(token), UTF_8), 1024);
            if (encode(position).equals(token)) {
                return position;
            }
        } catch (IllegalArgumentException | Problem e) {
            throw malformed();
        }
        throw malformed();
    }

    /** A place in a scan, which takes both parts of a key. */
    public static String encode(Key key) {
        return encode(key.partition()) + "." + encode(key.sort());
    }

    public static Item decodeKey(String token) {
        String[] parts = token.split("\\.", -1);
        if (parts.length != 2) {
            throw malformed();
        }
        return Item.missing(new Key(decode(parts[0]), decode(parts[1])));
    }

    /** For one that is well formed, but from another listing. */
    public static Problem foreign() {
        return Problem.invalid("is not a page token of this listing").at("next");
    }

    private static Problem malformed() {
        return Problem.invalid("is not a page token that a listing gave").at("next");
    }
}
