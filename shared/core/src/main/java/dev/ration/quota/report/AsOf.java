package dev.ration.quota.report;

import dev.ration.jobs.JobLog;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.PolicySet;
import dev.ration.terms.Resource;
import io.smallrye.mutiny.Uni;
import java.util.List;

/**
 * How current the index is. Every change leaves a marker until it is filed, and a job's run that ends as done has left
 * none that was there when it began.
 */
final class AsOf {
    private AsOf() {}

    /** 0 while what an earlier release stored is being indexed. */
    static Uni<Long> millis(Table table, Resource resource) {
        return table.getAll(List.of(
                        TableKeys.resource(resource.name()),
                        TableKeys.UPGRADE_BEGUN,
                        TableKeys.UPGRADE,
                        TableKeys.job("expire"),
                        TableKeys.job("flush")))
                .map(items -> {
                    long created = items.get(0).number(PolicySet.CREATED_AT);
                    boolean upgraded = items.get(1).exists() && !items.get(2).exists();
                    long swept = upgraded ? JobLog.doneAsOfMillis(items.get(3)) : 0;
                    long flushed = JobLog.doneAsOfMillis(items.get(4));
                    // Without Redis no flush is ever done, and nothing was ever counted there.
                    boolean counted = resource.isFast() || (resource.mayHaveCounters() && flushed != 0);
                    return Math.max(created, counted ? Math.min(swept, flushed) : swept);
                });
    }
}
