package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.client.ClientOptions;
import dev.ration.client.Credentials;
import dev.ration.client.RationClient;
import dev.ration.client.SigV4;
import dev.ration.problem.Problem;
import dev.ration.wire.Progress;
import dev.ration.wire.Route;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;

/** The deployment that the environment names. */
record Service(URI uri, Credentials credentials, RationClient client, Progress progress) {
    private static final Pattern GATEWAY = Pattern.compile(".*\\.execute-api\\.([a-z0-9-]+)\\.amazonaws\\.com(\\.cn)?");

    static Service of(Map<String, String> environment, Duration timeout, Progress progress) {
        String url = setting(environment, "RATION_URL");
        if (url.isEmpty()) {
            throw Problem.invalid("Set RATION_URL to Ration's address, such as http://127.0.0.1:8080");
        }
        URI uri;
        try {
            uri = URI.create(url);
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("RATION_URL is not a URL such as http://127.0.0.1:8080");
        }
        try {
            var options = ClientOptions.DEFAULT.withTimeout(timeout);
            Credentials credentials = credentials(environment, uri);
            return new Service(uri, credentials, new RationClient(uri, credentials, options), progress);
        } catch (IllegalArgumentException e) {
            throw Problem.invalid(e.getMessage() + " (RATION_URL, RATION_KEY)");
        }
    }

    /** A query from names and values, without the values that are null. */
    static Map<String, String> query(@Nullable String... pairs) {
        Map<String, String> query = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            if (pairs[i + 1] != null) {
                query.put(pairs[i], pairs[i + 1]);
            }
        }
        return query;
    }

    JsonNode call(Route route, Map<String, String> query) {
        return call(route, "", query, null);
    }

    JsonNode send(Route route, Object body) {
        return call(route, "", Map.of(), body);
    }

    /** {@code pathValue} is for a route with one placeholder, and needs no escaping. */
    JsonNode call(Route route, String pathValue, Map<String, String> query, @Nullable Object body) {
        JsonNode answer = client.call(route.method(), route.path().replaceFirst("\\{\\w+}", pathValue), query, body);
        // The client gives a refusal by a limit as an answer.
        if (answer.path("status").asInt() == 429) {
            throw new Refused(answer.path("detail").asText());
        }
        return answer;
    }

    /** The entries of every page. */
    List<JsonNode> list(Route route, String field, Map<String, String> query) {
        List<JsonNode> entries = new ArrayList<>();
        Map<String, String> page = new LinkedHashMap<>(query);
        while (true) {
            JsonNode answer = call(route, page);
            answer.path(field).forEach(entries::add);
            if (!answer.hasNonNull("next")) {
                return entries;
            }
            page.put("next", answer.get("next").asText());
            progress.update("Reading " + field + ": " + entries.size() + " so far");
        }
    }

    private static Credentials credentials(Map<String, String> environment, URI uri) {
        String key = setting(environment, "RATION_KEY");
        if (!key.isEmpty()) {
            return Credentials.key(key);
        }
        Matcher gateway = GATEWAY.matcher(String.valueOf(uri.getHost()));
        String region = gateway.matches() ? gateway.group(1) : setting(environment, "AWS_REGION");
        if (region.isEmpty()) {
            throw Problem.invalid(
                    "Set RATION_KEY to one of the server's keys, or AWS_REGION to sign with AWS credentials");
        }
        return new SigV4(region, DefaultCredentialsProvider.builder().build());
    }

    private static String setting(Map<String, String> environment, String name) {
        return environment.getOrDefault(name, "").strip();
    }
}
