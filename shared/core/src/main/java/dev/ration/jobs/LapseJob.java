package dev.ration.jobs;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import io.smallrye.mutiny.Uni;
import org.jspecify.annotations.Nullable;

/** Does for a local table what DynamoDB's TTL does on AWS: about once an hour, it deletes the items that have lapsed. */
public final class LapseJob implements ShardedJob {
    private static final int PAGE = 1000;

    private final ShardedJob first;
    private final Table table;
    private final Time time;
    private volatile long dueAtMillis;
    private volatile @Nullable Item place;

    /** Runs after another job, in the time that it leaves. */
    public LapseJob(ShardedJob first, Table table, Time time) {
        this.first = first;
        this.table = table;
        this.time = time;
        this.dueAtMillis = time.nowMillis() + 10 * Time.MINUTE;
    }

    @Override
    public Uni<Report> run(Run run) {
        return first.run(run)
                .call(() ->
                        Steps.repeat(() -> time.nowMillis() < dueAtMillis || time.nowMillis() >= run.deadlineMillis()
                                ? Steps.just(false)
                                : nextPage()));
    }

    @Override
    public Uni<Long> oldestDueMillis() {
        return first.oldestDueMillis();
    }

    private Uni<Boolean> nextPage() {
        long nowSeconds = time.nowMillis() / Time.SECOND;
        Condition lapsed = new Condition.AtMost(Schema.TTL, nowSeconds);
        return table.scan("", place, PAGE)
                .call(page -> Steps.each(
                        page.items(),
                        item -> item.has(Schema.TTL) && item.number(Schema.TTL) <= nowSeconds,
                        item -> table.delete(item.key(), lapsed)))
                .map(page -> {
                    place = page.last();
                    dueAtMillis = page.last() == null ? time.nowMillis() + Time.HOUR : 0;
                    return true;
                });
    }
}
