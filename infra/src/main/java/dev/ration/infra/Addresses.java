package dev.ration.infra;

import dev.ration.problem.Problem;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks the addresses in the options. A URL is never repeated in an error, since it may hold a password. */
final class Addresses {
    private static final String BYTE = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";

    static final Function<String, String> RANGE =
            Forms.matching(BYTE + "(\\." + BYTE + "){3}/(3[0-2]|[12]?\\d)", "10.0.0.0/16");

    private Addresses() {}

    static void check(String option, String url, List<String> schemes) {
        URI uri = parse(url);
        if (uri == null || uri.getHost() == null || !schemes.contains(String.valueOf(uri.getScheme()))) {
            throw Problem.invalid("must be a URL that starts with " + String.join(":// or ", schemes) + "://")
                    .at(option);
        }
        if (String.valueOf(uri.getRawUserInfo()).contains(":")
                || String.valueOf(uri.getRawQuery()).contains("password=")) {
            throw Problem.invalid("must not hold a password, which the template would show: give it as a secret")
                    .at(option);
        }
    }

    private static @Nullable URI parse(String url) {
        try {
            return URI.create(url);
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
