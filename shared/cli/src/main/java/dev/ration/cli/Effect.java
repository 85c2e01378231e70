package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.client.RationException;
import dev.ration.client.UnavailableException;
import dev.ration.wire.Route;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How many accounts a change would put over their limit, were it made now.
 *
 * @param unknown why the service would not say, or null
 */
record Effect(
        long wouldBeOver,
        boolean more,
        String asOf,
        @Nullable String unknown) {
    private static final Map<String, String> PREVIEW = Map.of("preview", "true");

    /** For each change that can: those of policies, and of subjects' plans and parents. */
    static Map<Change, Effect> of(List<List<Change>> requests, Service service) {
        Map<Change, Effect> effects = new HashMap<>();
        List<JsonNode> policies = requests.stream()
                .flatMap(List::stream)
                .filter(change -> change.section() == Section.POLICIES && change.action() != Change.Action.REMOVE)
                .map(Change::entry)
                .toList();
        for (List<Change> request : requests) {
            List<Change> changes = request.stream().filter(Effect::movesALimit).toList();
            if (!changes.isEmpty()) {
                ask(changes, policies, service, effects);
                service.progress().update("Previewing: " + effects.size() + " changes so far");
            }
        }
        return effects;
    }

    String line() {
        return "    "
                + Human.printable(
                        unknown != null
                                ? "effect on accounts unknown: " + unknown
                                : String.format(
                                        Locale.ROOT,
                                        "would put %s%,d %s limit",
                                        more ? "at least " : "",
                                        wouldBeOver,
                                        wouldBeOver == 1 ? "account over its" : "accounts over their"));
    }

    Map<String, Object> json() {
        return unknown != null ? Map.of() : Map.of("wouldBeOver", wouldBeOver, "more", more, "asOf", asOf);
    }

    private static boolean movesALimit(Change change) {
        return change.section() == Section.POLICIES
                || (change.section() == Section.SUBJECTS
                        && !Collections.disjoint(change.fields(), List.of("plan", "parent")));
    }

    /** The key may not be an admin's, and a change may be refused until an earlier one has been made. */
    private static void ask(
            List<Change> changes, List<JsonNode> policies, Service service, Map<Change, Effect> effects) {
        try {
            JsonNode answer = preview(changes, policies, service);
            for (int i = 0; i < changes.size(); i++) {
                effects.put(
                        changes.get(i),
                        new Effect(
                                answer.path("each").path(i).asLong(),
                                answer.path("more").asBoolean(),
                                answer.path("asOf").asText(),
                                null));
            }
        } catch (UnavailableException e) {
            throw e;
        } catch (RationException refusal) {
            changes.forEach(
                    change -> effects.put(change, new Effect(0, false, "", String.valueOf(refusal.getMessage()))));
        }
    }

    /** Subjects are put after {@code policies}, and so are previewed under them. */
    private static JsonNode preview(List<Change> changes, List<JsonNode> policies, Service service) {
        Change first = changes.get(0);
        if (first.action() != Change.Action.REMOVE) {
            List<JsonNode> entries = changes.stream().map(Change::entry).toList();
            boolean underOthers = first.section() == Section.SUBJECTS && !policies.isEmpty();
            return service.call(
                    first.section().put,
                    "",
                    PREVIEW,
                    underOthers ? Map.of("subjects", entries, "policies", policies) : entries);
        }
        Map<String, String> query = first.section().identity(first.entry());
        query.putAll(PREVIEW);
        return service.call(Route.DELETE_POLICY, query);
    }
}
