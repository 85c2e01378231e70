package dev.ration.quota.fast;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Charge;
import dev.ration.table.Condition;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;

/** The idempotency keys that were used while Redis was down. They hold hashes only. */
record OutageClaims(Table table, Time time, long keptMillis) {
    private static final String CONTENT = "content";
    private static final String GRANTED = "granted";

    /** Until when the claim is another's: for an attempt's lifetime, and once granted for as long as keys are kept. */
    private static final String UNTIL = "until";

    private static final long ATTEMPT_MILLIS = 5 * Time.SECOND;

    /** Fails if the key is in use for other content, or by an attempt that is still under way. */
    Uni<Boolean> isGranted(Charge.Claim claim, String key) {
        return table.get(TableKeys.outageClaim(claim.id())).map(item -> {
            if (item.number(UNTIL) <= time.nowMillis()) {
                return false;
            }
            if (!item.flag(GRANTED)) {
                throw inProgress(key);
            }
            if (!item.text(CONTENT).equals(claim.content())) {
                throw Problem.idReused(key);
            }
            return true;
        });
    }

    /** True if this attempt may draw, and false if the same request was granted before. */
    Uni<Boolean> take(Charge.Claim claim, String key) {
        return table.update(holding(claim, false, ATTEMPT_MILLIS).when(Condition.atMost(UNTIL, time.nowMillis())))
                .chain(taken -> taken.isPresent()
                        ? Steps.just(true)
                        : isGranted(claim, key)
                                .chain(granted -> granted ? Steps.just(false) : Steps.fail(inProgress(key))));
    }

    Uni<?> end(Charge.Claim claim, boolean granted) {
        return table.update(
                holding(claim, granted, granted ? keptMillis : -ATTEMPT_MILLIS).repeatable());
    }

    private Update holding(Charge.Claim claim, boolean granted, long forMillis) {
        return new Update(TableKeys.outageClaim(claim.id()))
                .set(CONTENT, claim.content())
                .set(GRANTED, granted)
                .set(UNTIL, time.nowMillis() + forMillis)
                .lapseAfter(time.nowMillis() + keptMillis);
    }

    private static Problem inProgress(String key) {
        return new Problem(Code.IN_PROGRESS, "A request with the key " + Problem.quote(key) + " is under way");
    }
}
