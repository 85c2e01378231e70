package dev.ration.redis.spread;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.fast.Repairs;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import dev.ration.redis.charge.ChargeBatch;
import dev.ration.table.Item;
import dev.ration.table.Page;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes back what was counted for charges that did not pass, without depending on this process to live. That a reply was
 * lost is something only this process knows, so it goes into the table before the caller is answered, and the flush job
 * finishes it. A step that is known to have run has left one of the {@link Notes} for that job.
 */
record TakeBacks(Commands redis, RedisKeys keys, Table table, Repairs repairs, Time time) {
    /** For how long after its series began a step can be taken back. Redis remembers for longer that it was. */
    static final long LIFE_MILLIS = 2 * Time.DAY;

    private static final Script UNDO =
            Script.load("counter/layout.lua", "counter/whole.lua", "spread/notes.lua", "spread/undo.lua");
    private static final Script FENCE = Script.load("counter/layout.lua", "spread/fence.lua");
    private static final String STEPS = "steps";

    /** Keeps an item under 400 KB. */
    private static final int ITEM_CHARACTERS = 40_000;

    /** While this holds, no charge may be sent: its take-back would have nowhere to wait. */
    boolean isFull() {
        return repairs.isFull();
    }

    /** For steps that are known to have run. False if Redis is down, and they have to wait. */
    Uni<Boolean> insist(List<TakeBack> steps) {
        return undo(steps).replaceWith(true).onFailure(Outage.class).recoverWithItem(() -> {
            repairs.add(steps, () -> undo(steps));
            return false;
        });
    }

    /** For charges whose present step is in doubt. One charge's steps share an item, so that all are undone or none. */
    Uni<Void> record(List<List<TakeBack>> charges) {
        List<List<TakeBack>> items = new ArrayList<>();
        int characters = ITEM_CHARACTERS;
        for (List<TakeBack> charge : charges) {
            if (characters >= ITEM_CHARACTERS) {
                items.add(new ArrayList<>());
                characters = 0;
            }
            items.get(items.size() - 1).addAll(charge);
            characters += text(charge).length();
        }
        return Steps.each(
                items,
                steps -> write(steps)
                        .invoke(() -> repairs.add(steps, () -> settle(steps)))
                        .onFailure()
                        .recoverWithItem(() -> {
                            repairs.keep(
                                    steps,
                                    () -> settle(steps)
                                            .onFailure()
                                            .recoverWithUni(() -> write(steps)
                                                    .invoke(() -> repairs.add(steps, () -> settle(steps)))));
                            return null;
                        })
                        .call(() -> Steps.ifPossible(undo(Lists.filter(steps, step -> step.doubt() == null)))));
    }

    /** Finishes what is on record, until the deadline. One node's outage does not hold up the rest. */
    Uni<Void> finishRecorded(long deadlineMillis) {
        Function<Item, Uni<?>> finish =
                item -> Steps.ifPossible(settle(steps(item)).chain(() -> table.delete(item.key())));
        Function<@Nullable Item, Uni<Page>> next = after ->
                table.query(TableKeys.TAKE_BACKS, after, Table.PAGE).call(page -> Steps.each(page.items(), finish));
        return time.nowMillis() >= deadlineMillis
                ? Steps.done()
                : Page.follow(null, next, () -> time.nowMillis() < deadlineMillis)
                        .replaceWithVoid();
    }

    /** Carries out what is on record against one counter or claim. The record stays for the flush job. */
    Uni<Void> settleRecorded(String key) {
        return table.pages(
                TableKeys.TAKE_BACKS,
                items -> Steps.each(
                        items.stream()
                                .map(TakeBacks::steps)
                                .filter(steps -> steps.stream()
                                        .anyMatch(step -> step.keys().contains(key)
                                                || step.claim().equals(key)))
                                .toList(),
                        this::settle));
    }

    /** Undoes steps that are known to have run. Safe to repeat. */
    Uni<Void> undo(List<TakeBack> steps) {
        String oldest = Serials.start(time.nowMillis() - LIFE_MILLIS);
        Map<Integer, List<TakeBack>> byBucket = steps.stream()
                .filter(step -> step.id().compareTo(oldest) > 0)
                .collect(groupingBy(TakeBack::bucket, LinkedHashMap::new, toList()));
        return Steps.each(
                byBucket.values().stream()
                        .flatMap(own ->
                                Script.inCalls(own, step -> 4 + 2 * step.keys().size()).stream())
                        .toList(),
                together -> redis.runRepeatable(call(together)));
    }

    private static List<TakeBack> steps(Item item) {
        return Stream.of(item.text(STEPS).split("\n", -1)).map(TakeBack::parse).toList();
    }

    private Uni<Void> write(List<TakeBack> steps) {
        return table.update(new Update(TableKeys.takeBack(steps.get(0).id()))
                        .set(STEPS, text(steps))
                        .lapseAfter(time.nowMillis() + LIFE_MILLIS)
                        .repeatable())
                .replaceWithVoid();
    }

    /** Asks each receipt for its reply, which also fences off a batch that has not arrived. */
    private Uni<Void> settle(List<TakeBack> steps) {
        Map<String, Uni<byte[]>> replies = new HashMap<>();
        return Steps.all(steps, 1, step -> {
                    ChargeBatch.Doubt doubt = step.doubt();
                    if (doubt == null) {
                        return Steps.just(List.of(step));
                    }
                    return replies.computeIfAbsent(doubt.receipt(), receipt -> fence(doubt))
                            .map(reply -> {
                                OptionalLong replaced = ChargeBatch.took(reply, doubt);
                                return replaced.isEmpty()
                                        ? List.<TakeBack>of()
                                        : List.of(step.certain(replaced.getAsLong()));
                            });
                })
                .chain(ran -> undo(ran.stream().flatMap(List::stream).toList()));
    }

    private Uni<byte[]> fence(ChargeBatch.Doubt doubt) {
        return redis.runRepeatable(FENCE.call().key(doubt.receipt()).arg(doubt.sequence()))
                .map(reply -> reply.toBytes())
                .memoize()
                .indefinitely();
    }

    private Script.Call call(List<TakeBack> steps) {
        int bucket = steps.get(0).bucket();
        Script.Call call = UNDO.call()
                .key(keys.begun(bucket))
                .key(keys.ended(bucket))
                .key(keys.changed(bucket))
                .arg(time.nowMillis());
        for (TakeBack step : steps) {
            call.arg(step.id())
                    .arg(step.claim().isEmpty() ? 0 : 1)
                    .arg(step.keys().size());
            if (!step.claim().isEmpty()) {
                call.key(step.claim());
            }
            step.keys().forEach(call::key);
            step.amounts().forEach(call::arg);
        }
        return call;
    }

    private static String text(List<TakeBack> steps) {
        return steps.stream().map(TakeBack::text).collect(joining("\n"));
    }
}
