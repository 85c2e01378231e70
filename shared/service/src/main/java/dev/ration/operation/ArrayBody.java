package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.metrics.DecisionCounts;
import dev.ration.problem.Problem;
import dev.ration.wire.Fields;
import dev.ration.wire.Json;
import dev.ration.wire.JsonText;
import dev.ration.wire.Statuses;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * An array of calls to decide. With {@code Prefer: shared} they come from separate callers, so one that cannot be read
 * fails only itself, and none waits for those before it.
 *
 * @param entries those that could be read
 * @param problems for each entry as sent, why it could not
 */
record ArrayBody<T>(List<T> entries, List<Optional<Problem>> problems, boolean shared, Request request) {
    private static final byte[] UNDECIDED = JsonText.literal("\"allowed\":false");
    private static final Pattern SHARED = Pattern.compile("(?i)(^|,)\\s*shared\\s*($|[,;])");

    static <T> ArrayBody<T> read(Request request, JsonNode array, Fields.Reader<T> reader) {
        String prefer = request.headers().get("prefer");
        boolean shared = prefer != null && SHARED.matcher(prefer).find();
        List<T> entries = new ArrayList<>(Math.min(array.size(), Json.LONGEST_ARRAY));
        List<Optional<Problem>> problems = Fields.array(array, "", Json.LONGEST_ARRAY, (node, path) -> {
            try {
                // A place in the array means nothing to a caller who did not make it.
                entries.add(reader.read(node, shared ? "" : path));
                return Optional.empty();
            } catch (Problem problem) {
                if (!shared) {
                    throw problem;
                }
                return Optional.of(problem);
            }
        });
        return new ArrayBody<>(entries, problems, shared, request);
    }

    /** There is one result for each of {@link #entries}. */
    <R> Reply answer(DecisionCounts counts, List<R> results, BiConsumer<JsonText, R> fields) {
        Iterator<R> decided = results.iterator();
        return Reply.objects(problems, (out, problem) -> {
            if (problem.isPresent()) {
                undecided(counts, out, problem.get());
            } else {
                fields.accept(out, decided.next());
            }
        });
    }

    /** The fields of an entry that could not be decided. The other entries are unaffected. */
    static void undecided(DecisionCounts counts, JsonText out, Problem problem) {
        counts.undecided(problem.code().keyword());
        out.put(UNDECIDED).field("status").number(Statuses.of(problem));
        out.field("code").string(problem.code().keyword()).field("detail").string(problem.detail());
    }
}
