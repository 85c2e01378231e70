package dev.ration.simulation;

import dev.ration.admin.Credits;
import dev.ration.admin.Erasure;
import dev.ration.admin.ExpireJob;
import dev.ration.admin.Grants;
import dev.ration.admin.Policies;
import dev.ration.admin.Previews;
import dev.ration.admin.Reviews;
import dev.ration.admin.Subjects;
import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.jobs.Workers;
import dev.ration.quota.Intake;
import dev.ration.quota.Quotas;
import dev.ration.quota.exact.Ledger;
import dev.ration.quota.fast.AccountSync;
import dev.ration.quota.fast.Changeover;
import dev.ration.quota.fast.CounterStore;
import dev.ration.quota.fast.Counters;
import dev.ration.quota.fast.Degraded;
import dev.ration.quota.fast.Flush;
import dev.ration.quota.fast.Repairs;
import dev.ration.quota.history.Rollover;
import dev.ration.quota.report.Reports;
import dev.ration.rate.RateRules;
import dev.ration.table.Table;
import dev.ration.terms.TermsCache;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/** The rest of a Ration process around a node's ledger, put together as the product's wiring does it. */
final class Service {
    static final List<String> JOBS = List.of("expire", "flush", "rollover");

    private static final long KEYS_KEPT_MILLIS = 15 * Time.MINUTE;

    final Node node;
    final Quotas quotas;
    final Intake intake;
    final Policies policies;
    final Grants grants;
    final Credits credits;
    final Subjects subjects;
    final Erasure erasure;

    private final Map<String, Job> jobs;

    Service(Node node, CounterStore store, RandomGenerator random) {
        this.node = node;
        Table table = node.table;
        Time time = node.time;
        TermsCache termsCache = node.termsCache;
        Ledger ledger = node.ledger;
        var audit = new Audit(table, time, random);
        var changes = new Changes(table, audit, node.stamps, time, random);

        var repairs = new Repairs();
        var books = new AccountSync(store, table, ledger.accounts(), ledger.warnings(), ledger.reportIndex(), time);
        var changeover = new Changeover(store, books, table, ledger.accounts(), time);
        ledger.accounts().join(changeover);
        var degraded =
                new Degraded(table, ledger.accounts(), ledger.warnings(), books, repairs, time, KEYS_KEPT_MILLIS);
        var counters = new Counters(termsCache, store, books, changeover, degraded, repairs, time);
        quotas = new Quotas(termsCache, ledger.meter(), counters, audit, time, KEYS_KEPT_MILLIS);
        intake = new Intake(termsCache, quotas, time);
        var workers = new Workers(table, time, random);
        var flush = new Flush(store, books, repairs, termsCache, table, workers, time);

        var rules = new RateRules(table, table, node.stamps, changes, time, random);
        var reviews = new Reviews(table, termsCache, ledger, changes, time);
        var previews =
                new Previews(table, termsCache, new Reports(table, termsCache, ledger.reportIndex(), time), time);
        policies = new Policies(table, termsCache, ledger.credits(), reviews, previews, changes, time);
        grants = new Grants(table, termsCache, reviews, changes, time, random);
        credits = new Credits(table, termsCache, ledger.credits(), reviews, changes, time, random);
        subjects = new Subjects(table, termsCache, ledger, flush::beforeMove, reviews, previews, changes, time);
        erasure = new Erasure(table, termsCache, ledger, grants, rules, reviews, audit, changes, List.of(flush::erase));
        jobs = Map.of(
                "expire", new ExpireJob(table, ledger, reviews, changes, rules, workers, time),
                "flush", flush,
                "rollover",
                        new Rollover(
                                table,
                                termsCache,
                                ledger.accounts(),
                                flush,
                                ledger.reportIndex(),
                                workers,
                                time,
                                Time.DAY));
    }

    Uni<Job.Report> run(String job, long millis) {
        return jobs.get(job).run(Job.Run.scheduled(node.time.nowMillis() + millis));
    }
}
