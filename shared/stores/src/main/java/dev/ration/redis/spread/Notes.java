package dev.ration.redis.spread;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Puts right the charges whose process ended between two of their steps. Every step but the last leaves a note in its
 * bucket, by the script that counts it, and the last step's bucket knows whether the charge got that far. If it did not
 * and is overdue, it is fenced off there and then taken back.
 */
record Notes(Commands redis, RedisKeys keys, TakeBacks takeBacks, Time time) {
    private static final Script FATE = Script.load("spread/notes.lua", "spread/fate.lua");
    private static final int PAGE = 200;
    private static final long PATIENCE_MILLIS = 500;

    /** In the order of fate.lua. Of two buckets' answers, the earlier here holds. */
    private enum Fate {
        OVER,
        UNDER_WAY,
        FENCED
    }

    /**
     * A note, to which charge.lua adds the count that the step replaced.
     *
     * @param lastBuckets where the last step may run: a spread key's bucket, and its main key's
     */
    static String text(TakeBack step, long openedMillis, List<Integer> lastBuckets) {
        return step.text()
                + '\n'
                + openedMillis
                + '\n'
                + lastBuckets.stream().map(String::valueOf).collect(Collectors.joining(" "))
                + '\n';
    }

    /** Goes once through a bucket's notes. One whose last bucket is down stays for the next time. */
    Uni<Void> resolveAll(int bucket, long deadlineMillis) {
        return each(bucket, deadlineMillis, note -> Steps.ifPossible(resolve(bucket, note, Serials.OVERDUE_MILLIS)));
    }

    /** Leaves nothing that was under way on a counter or a claim to be taken back later, though it must be cut off for that. */
    Uni<Void> resolveOn(int bucket, String key) {
        return each(
                bucket,
                Time.NEVER,
                note -> note.contains('\t' + key + '\t')
                        ? resolve(bucket, note, Serials.OVERDUE_MILLIS)
                                .chain(fate -> fate == Fate.UNDER_WAY
                                        ? time.pause(PATIENCE_MILLIS).chain(() -> resolve(bucket, note, Long.MIN_VALUE))
                                        : Steps.just(fate))
                        : Steps.done());
    }

    @SuppressWarnings("deprecation") // Redis 6.0 has no other form of the command.
    private Uni<Void> each(int bucket, long deadlineMillis, Function<String, Uni<?>> visit) {
        var from = new AtomicReference<>("-");
        return Steps.repeat(() -> time.nowMillis() >= deadlineMillis
                ? Steps.just(false)
                : send(bucket, Command.ZRANGEBYLEX, String.valueOf(from.get()), "+", "LIMIT", "0", "" + PAGE)
                        .chain(notes -> {
                            notes.forEach(note -> from.set("(" + note));
                            return Steps.each(notes, visit).replaceWith(notes.size() == PAGE);
                        }));
    }

    private Uni<Fate> resolve(int bucket, String note, long overdueMillis) {
        String[] lines = note.split("\n", -1);
        TakeBack step = TakeBack.parse(lines[0]).certain(Long.parseLong(lines[3]));
        boolean overdue = time.nowMillis() - Long.parseLong(lines[1]) >= overdueMillis;
        return Steps.all(List.of(lines[2].split(" ", -1)), last -> fate(Integer.parseInt(last), step, overdue))
                .map(Collections::min)
                .call(fate -> switch (fate) {
                    case OVER -> remove(bucket, note);
                    case UNDER_WAY -> Steps.done();
                    case FENCED -> takeBacks.undo(List.of(step)).chain(() -> remove(bucket, note));
                });
    }

    private Uni<Fate> fate(int bucket, TakeBack step, boolean overdue) {
        return redis.runRepeatable(FATE.call()
                        .key(keys.ended(bucket))
                        .arg(step.id().substring(0, Serials.LENGTH))
                        .arg(overdue ? 1 : 0))
                .map(answer -> Fate.values()[answer.toInteger()]);
    }

    private Uni<Void> remove(int bucket, String note) {
        return redis.send(Command.ZREM, keys.begun(bucket), note).replaceWithVoid();
    }

    private Uni<List<String>> send(int bucket, Command command, String... arguments) {
        return redis.send(command, keys.begun(bucket), arguments)
                .map(page -> page.stream().map(String::valueOf).toList());
    }
}
