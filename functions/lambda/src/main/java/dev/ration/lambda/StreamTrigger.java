package dev.ration.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.Event;
import dev.ration.quota.Intake;
import dev.ration.wire.Json;
import dev.ration.wiring.Ration;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Counts usage events from Kinesis. Records are counted first and the shard's checkpoint moves after: the events' own
 * ids cover a retry between the two, and the checkpoint covers a redelivery however late it is. A fold that an outage
 * stops notes what it has counted, since Lambda may retry it many times and some events have no id.
 */
final class StreamTrigger implements Trigger {
    private static final System.Logger LOG = System.getLogger(StreamTrigger.class.getName());
    private static final long TO_FINISH_MILLIS = 10 * Time.SECOND;

    private final Intake intake;
    private final Checkpoints checkpoints;
    private final SetAside setAside;

    StreamTrigger(Ration ration) {
        intake = ration.parts().intake();
        checkpoints = new Checkpoints(ration.parts().table());
        setAside = new SetAside(ration.parts());
    }

    @Override
    public byte[] handle(JsonNode event, TimeLeft left) {
        if (!event.path("Records").isArray()) {
            throw new IllegalArgumentException("The function aggregate takes Kinesis events");
        }
        Map<String, List<ShardRecord>> byShard = event.path("Records")
                .valueStream()
                .map(ShardRecord::read)
                .collect(Collectors.groupingBy(ShardRecord::shard));
        long stopAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(left.forNewWorkMillis(TO_FINISH_MILLIS));
        List<Map<String, String>> failures = new ArrayList<>();
        byShard.forEach((shard, records) -> {
            int done = count(shard, records, stopAt, left);
            if (done < records.size()) {
                failures.add(
                        Map.of("itemIdentifier", records.get(done).position().toString()));
            }
        });
        return Json.bytes(Map.of("batchItemFailures", failures));
    }

    /** How many of the records are done with. Lambda sends the others again. */
    private int count(String shard, List<ShardRecord> records, long stopAtNanos, TimeLeft left) {
        int done = 0;
        try {
            Checkpoints.Checkpoint checkpoint = left.await(checkpoints.of(shard));
            while (done < records.size() && records.get(done).position().compareTo(checkpoint.position()) <= 0) {
                done++;
            }
            while (done < records.size() && System.nanoTime() - stopAtNanos < 0) {
                List<ShardRecord> fold = nextFold(records, done);
                left.await(take(fold, checkpoint.countedFrom(fold.get(0).position())));
                // They are counted, so they must not be asked for again even if the checkpoint cannot be saved.
                done += fold.size();
                left.await(Steps.ifPossible(
                        checkpoints.advance(shard, records.get(done - 1).position())));
            }
        } catch (Outage outage) {
            LOG.log(System.Logger.Level.WARNING, "Stopped in " + shard + ": " + outage.getMessage());
        }
        return done;
    }

    /** As many whole records as hold the events of one call to the API. */
    private static List<ShardRecord> nextFold(List<ShardRecord> records, int from) {
        int to = from;
        int events = 0;
        while (to < records.size() && events + records.get(to).entries().size() <= Json.LONGEST_ARRAY) {
            events += records.get(to++).entries().size();
        }
        return records.subList(from, to);
    }

    private Uni<Void> take(List<ShardRecord> records, BitSet counted) {
        List<Event> events = records.stream()
                .flatMap(record -> record.entries().stream())
                .map(ShardRecord.Entry::event)
                .filter(Objects::nonNull)
                .toList();
        List<Integer> left = IntStream.range(0, events.size())
                .filter(i -> !counted.get(i))
                .boxed()
                .toList();
        ShardRecord first = records.get(0);
        return intake.take(Lists.map(left, events::get), index -> {
                    synchronized (counted) {
                        counted.set(left.get(index));
                    }
                })
                .chain(taken -> {
                    var receipts = new ArrayList<>(Collections.nCopies(events.size(), new Intake.Receipt(true, null)));
                    IntStream.range(0, left.size()).forEach(i -> receipts.set(left.get(i), taken.get(i)));
                    return setAsideRejected(records, receipts.iterator());
                })
                .onFailure(Outage.class)
                .call(() -> counted.isEmpty()
                        ? Steps.done()
                        : Steps.ifPossible(checkpoints.stoppedIn(first.shard(), first.position(), counted)));
    }

    private Uni<Void> setAsideRejected(List<ShardRecord> records, Iterator<Intake.Receipt> receipts) {
        List<Uni<Void>> writes = new ArrayList<>();
        for (ShardRecord record : records) {
            for (int i = 0; i < record.entries().size(); i++) {
                ShardRecord.Entry entry = record.entries().get(i);
                Problem why = entry.event() == null
                        ? entry.problem()
                        : receipts.next().rejection();
                if (why != null) {
                    writes.add(setAside.keep(record, i, why));
                }
            }
        }
        return Steps.each(writes, write -> write);
    }
}
