package dev.ration.quota.exact;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Standing;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.exact.AttemptHolds.Kind;
import dev.ration.table.Condition;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Chain;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The changes that no quota refuses: frees, corrections, and what a move carries. */
public record Adjustments(
        Table table,
        TermsCache termsCache,
        Protocol protocol,
        ExactDecisions decisions,
        Time time,
        RandomGenerator random) {
    private static final int CORRECTION_TRIES = 8;

    Uni<List<Standing>> free(Demand demand, List<Chain> chains, @Nullable String key) {
        Reservation draft = Reservation.committed("free", key != null ? key : Ids.draw(random), demand.negated());
        return protocol.run(draft, Kind.CHARGE, key != null, chains)
                .map(outcome -> Protocol.matching(draft, outcome))
                .chain(decisions::granted)
                .map(Decision::standings);
    }

    /** Changes a subject's own share of a level by a signed difference, once for each id. Its ancestors follow. */
    public Uni<Void> adjust(String id, Subject subject, String resource, long difference, boolean silent) {
        return charge(
                "adjust", id, Demand.of(subject, resource, difference), silent ? Kind.SILENT_CHARGE : Kind.CHARGE);
    }

    /** Adds a descendant's usage to a parent and its ancestors, or takes it off them. */
    Uni<Void> carry(String id, Subject parent, String resource, long amount, boolean silent) {
        return charge("carry", id, Demand.of(parent, resource, amount), silent ? Kind.SILENT_CARRY : Kind.CARRY);
    }

    Uni<Void> correct(Chain chain, long used, boolean silent, Function<AccountKey, Uni<Account>> read) {
        Kind kind = silent ? Kind.SILENT_CORRECTION : Kind.CORRECTION;
        return termsCache.open(chain).chain(open -> correct(open, used, kind, read, null, 1));
    }

    /**
     * A correction is a difference from what was read, so two at once must not both apply. Its id is the number of
     * corrections that the account had: of two that read the same, one wins, and the other reads again.
     */
    private Uni<Void> correct(
            Chain chain,
            long used,
            Kind kind,
            Function<AccountKey, Uni<Account>> read,
            @Nullable Long lostAt,
            int tries) {
        return read.apply(AccountKey.of(chain.own())).chain(account -> {
            long corrections = account.sum(Account.CORRECTIONS);
            long descendants = account.usedWithCredit() - account.own();
            if (tries > CORRECTION_TRIES) {
                return Steps.fail(Outage.busy("The account is being corrected by others"));
            }
            if (lostAt != null && lostAt == corrections) {
                return skipSpentId(account).chain(() -> correct(chain, used, kind, read, null, tries + 1));
            }
            if (used < descendants) {
                String detail = "the descendants of " + chain.subject() + " use " + descendants
                        + " of it; correct them instead";
                return Steps.fail(new Problem(Code.BELOW_DESCENDANTS, detail).at("used"));
            }
            if (used == account.usedWithCredit()) {
                return Steps.done();
            }
            var demand = Demand.of(chain.subject(), chain.resource().name(), used - account.usedWithCredit());
            Reservation draft = Reservation.committed(
                    "correct", TableKeys.correctionId(account.key().key(), corrections), demand);
            return protocol.run(draft, kind, true, List.of(chain))
                    .map(Protocol::charged)
                    .chain(written -> written.repeat()
                            ? correct(chain, used, kind, read, corrections, tries + 1)
                            : decisions.granted(written).replaceWithVoid());
        });
    }

    /** The id was spent without being counted: on a correction that came to nothing, or before a deletion. */
    private Uni<?> skipSpentId(Account account) {
        long seen = account.main().number(Account.CORRECTIONS);
        return table.update(new Update(account.key().key())
                .add(Account.CORRECTIONS, 1 + random.nextInt(1 << 20))
                .when(Condition.is(Account.CORRECTIONS, seen))
                .repeatable());
    }

    private Uni<Void> charge(String operation, String id, Demand demand, Kind kind) {

        return termsCache
                .chain(demand.subject(), demand.lines().get(0).resource(), time.nowMillis(), Cached.TO_ALLOW_MILLIS)
                .chain(chain -> protocol.run(Reservation.committed(operation, id, demand), kind, true, List.of(chain)))
                .map(Protocol::charged)
                .chain(decisions::granted)
                .replaceWithVoid();
    }
}
