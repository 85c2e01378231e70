package dev.ration.operation;

import dev.ration.api.Reply;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Problem;
import dev.ration.wire.JsonText;
import dev.ration.wire.Operation;
import dev.ration.wire.Statuses;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What the operations that decide have in common: they answer one decision, or an array of them. */
final class Answers {
    private static final byte[] UNDECIDED = JsonText.literal("\"allowed\":false");

    private final Operation operation;
    private final Metrics metrics;

    Answers(Operation operation, Metrics metrics) {
        this.operation = operation;
        this.metrics = metrics;
    }

    static Reply one(Consumer<JsonText> fields) {
        return json(JsonText.write(out -> {
            fields.accept(out.put('{'));
            out.put('}');
        }));
    }

    static <T> Reply array(List<T> entries, BiConsumer<JsonText, T> fields) {
        return json(JsonText.writeArray(entries, (out, entry) -> {
            fields.accept(out.put('{'), entry);
            out.put('}');
        }));
    }

    /** The fields of an array's entry that could not be decided. The other entries are unaffected. */
    void undecided(JsonText out, Problem problem) {
        metrics.counter(
                        "errors",
                        "operation",
                        operation.keyword(),
                        "code",
                        problem.code().keyword())
                .accept(1);
        out.put(UNDECIDED).field("status").number(Statuses.of(problem));
        out.field("code").string(problem.code().keyword()).field("detail").string(problem.detail());
    }

    private static Reply json(byte[] body) {
        return new Reply(200, Reply.JSON, Map.of(), body);
    }
}
