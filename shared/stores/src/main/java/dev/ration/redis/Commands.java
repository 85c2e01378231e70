package dev.ration.redis;

import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The ways to call Redis. A call that fails with a passing {@link Outage} was sent and may have run; with a lasting one
 * it has not run.
 */
public interface Commands {
    String SCAN_START = "0";
    String SCAN_PAGE = "2000";

    /** The key of that name in this deployment. Every key is made here; a name holds no caller's braces. */
    String key(String name);

    /** Whether one script may touch keys of any slot. False until the first call has found out. */
    boolean isSingle();

    /** The address of the node that owns a key, as last heard. */
    String node(String key);

    Uni<Response> run(Script.Call call);

    /** For a script that is safe to repeat: it is sent once more if its reply is lost. */
    default Uni<Response> runRepeatable(Script.Call call) {
        return run(call).onFailure(Outage::isPassing).recoverWithUni(() -> run(call));
    }

    /** Sends a plain command to the node that owns {@code key}. A nil answer is a null item. */
    Uni<Response> send(String key, Request request);

    default Uni<Response> send(Command command, String key, String... arguments) {
        Request request = Request.cmd(command).arg(key);
        Stream.of(arguments).forEach(request::arg);
        return send(key, request);
    }

    /**
     * Visits a scan of the node that owns {@code key} from a cursor on, to the end or until no more is wanted.
     *
     * @return the cursor to go on from, which is {@link #SCAN_START} at the end
     */
    default Uni<String> scan(
            String key, String from, String pattern, Function<List<String>, Uni<?>> visit, BooleanSupplier wanted) {
        Function<String, Uni<String>> page =
                cursor -> send(key, Request.cmd(Command.SCAN, cursor, "MATCH", pattern, "COUNT", SCAN_PAGE))
                        .call(found -> visit.apply(
                                found.get(1).stream().map(Response::toString).toList()))
                        .map(found -> found.get(0).toString());
        return Steps.repeat(from, page, cursor -> !cursor.equals(SCAN_START) && wanted.getAsBoolean());
    }

    /** A way to make calls that share a script run when they arrive together. */
    <C, R> Function<C, Uni<R>> batched(Batcher.Codec<C, R> codec);
}
