package dev.ration.admin;

import dev.ration.audit.Changes;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.jobs.ShardedJob;
import dev.ration.jobs.Workers;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.exact.Ledger;
import dev.ration.rate.RateRules;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The sweeper's round: everything on the expire queue, each by what kind of item it is. */
public record ExpireJob(
        Table table, Ledger ledger, Reviews reviews, Changes changes, RateRules rules, Workers workers, Time time)
        implements ShardedJob {
    @Override
    public Uni<Report> run(Run run) {
        var overdue = new AtomicLong();
        var walks = new DueWalks(reviews, time);
        // A walk can take all the time there is, so it waits until the holds have been seen to.
        return Steps.ifPossible(reviews.upgrade().beginIfNeeded())
                .chain(() -> workers.drain(Queue.EXPIRE.shards(table, time), run, key -> visit(key, overdue, walks)))
                .chain(pass -> walks.walk(workers, run).map(pass::and))
                .call(() -> rules.moveToShards(run.deadlineMillis()))
                .map(pass -> pass.report(Map.of("overdueHolds", overdue.get())));
    }

    @Override
    public Uni<Long> oldestDueMillis() {
        return Queue.EXPIRE.shards(table, time).oldestDueMillis(time.nowMillis());
    }

    private Uni<?> visit(Key key, AtomicLong overdue, DueWalks walks) {
        AccountKey account = AccountKey.parse(key);
        if (account != null) {
            return ledger.sweeper().visit(account).invoke(overdue::addAndGet);
        }
        if (TableKeys.isAuditEntry(key)) {
            return changes.recover(key);
        }
        if (TableKeys.isProfile(key)) {
            return ledger.moves().recover(new Subject(TableKeys.ownerOf(key)));
        }
        if (TableKeys.isRecheck(key)) {
            return ledger.reportIndex().recheck(key);
        }
        Key walk = TableKeys.walkOf(key);
        if (walk != null) {
            return reviews.visitLater(key, walk).invoke(() -> walks.add(walk));
        }
        return TableKeys.isWalk(key) ? Steps.just(walks.add(key)) : reviews.visitSubject(key);
    }
}
