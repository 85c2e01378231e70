package dev.ration.quota;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.terms.Chain;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Takes in work already served: drops repeats, folds the events of each account together, and has them counted. */
public record Intake(TermsCache termsCache, Quotas quotas, Time time) {
    private static final long OLDEST_MILLIS = 7 * Time.DAY;
    private static final long NEWEST_MILLIS = 5 * Time.MINUTE;

    /** What became of an event. With neither set, it was counted. */
    public record Receipt(boolean duplicate, @Nullable Problem rejection) {
        public static Receipt rejected(Problem rejection) {
            return new Receipt(false, rejection);
        }
    }

    private record Placed(
            Event event, @Nullable Chain chain, @Nullable Problem rejection) {}

    private record Id(Subject subject, String id) {}

    private record Fold(Chain chain, List<Integer> indexes) {}

    /** One receipt for each event, in order. After an {@link Outage} some may be counted, and any with an id can be sent again. */
    public Uni<List<Receipt>> take(List<Event> events) {
        return take(events, index -> {});
    }

    /** Tells {@code counted} the index of each event as it is counted, on any thread, even if the call then fails. */
    public Uni<List<Receipt>> take(List<Event> events, IntConsumer counted) {
        return Steps.all(events, this::place).chain(placed -> {
            Receipt[] receipts = new Receipt[placed.size()];
            Map<Id, Integer> firsts = new HashMap<>();
            Map<Integer, Integer> repeats = new HashMap<>();
            Map<List<?>, Fold> named = new LinkedHashMap<>();
            Map<List<?>, Fold> unnamed = new LinkedHashMap<>();
            for (int i = 0; i < receipts.length; i++) {
                Event event = placed.get(i).event();
                Chain chain = placed.get(i).chain();
                if (chain == null) {
                    receipts[i] = Receipt.rejected(requireNonNull(placed.get(i).rejection()));
                    continue;
                }
                String id = event.id();
                Integer first = id == null ? null : firsts.putIfAbsent(new Id(event.subject(), id), i);
                if (first == null) {
                    (id == null ? unnamed : named)
                            .computeIfAbsent(accounts(chain), accounts -> new Fold(chain, new ArrayList<>()))
                            .indexes()
                            .add(i);
                } else if (event.content().equals(events.get(first).content())) {
                    repeats.put(i, first);
                } else {
                    receipts[i] = Receipt.rejected(Problem.idReused(requireNonNull(event.id())));
                }
            }
            // Events with no id go last, so that an outage which makes the sender repeat has seldom counted them.
            return Steps.inTurn(
                            List.of(named, unnamed),
                            folds -> Steps.each(
                                    List.copyOf(folds.values()), fold -> record(fold, events, receipts, counted)))
                    .map(done -> {
                        repeats.forEach((repeat, first) -> receipts[repeat] =
                                receipts[first].rejection() == null ? new Receipt(true, null) : receipts[first]);
                        return List.of(receipts);
                    });
        });
    }

    private Uni<Placed> place(Event event) {
        long age = time.nowMillis() - event.atMillis();
        if (age > OLDEST_MILLIS || -age > NEWEST_MILLIS) {
            Problem problem = age > 0
                    ? new Problem(Code.TOO_OLD, "is more than 7 days ago")
                    : new Problem(Code.IN_THE_FUTURE, "is more than 5 minutes ahead");
            return Steps.just(new Placed(event, null, problem.at("time")));
        }
        return termsCache
                .governing(event.subject(), event.resource(), event.atMillis(), Cached.TO_ALLOW_MILLIS)
                .map(chain -> new Placed(event, chain, null))
                .onFailure(Problem.class)
                .recoverWithItem(problem -> new Placed(event, null, problem));
    }

    private static List<?> accounts(Chain chain) {
        return Lists.map(
                chain.terms(),
                terms -> List.of(terms.subject(), terms.resource().name(), terms.window()));
    }

    private Uni<?> record(Fold fold, List<Event> events, Receipt[] receipts, IntConsumer counted) {
        List<Event> folded = Lists.map(fold.indexes(), events::get);
        return quotas.record(fold.chain(), folded).invoke(outcomes -> {
            for (int i = 0; i < folded.size(); i++) {
                receipts[fold.indexes().get(i)] = receipt(folded.get(i), outcomes.get(i));
                if (outcomes.get(i) == Event.Outcome.ACCEPTED) {
                    counted.accept(fold.indexes().get(i));
                }
            }
        });
    }

    private static Receipt receipt(Event event, Event.Outcome outcome) {
        return switch (outcome) {
            case ACCEPTED -> new Receipt(false, null);
            case DUPLICATE -> new Receipt(true, null);
            case ID_REUSED -> Receipt.rejected(Problem.idReused(requireNonNull(event.id())));
            case TOO_LARGE ->
                Receipt.rejected(new Problem(Code.TOO_LARGE, "would take usage past " + Amounts.MAX).at("amount"));
        };
    }
}
