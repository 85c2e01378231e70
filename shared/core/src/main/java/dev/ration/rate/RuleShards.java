package dev.ration.rate;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.cache.Copy;
import dev.ration.terms.cache.Stamps;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rules in force, cached shard by shard. A process reads the shards that its calls need, and those that change. */
final class RuleShards {
    /** So few shards are read together, so that a small set of rules is known whole when the table goes down. */
    private static final int FEW = 16;

    private final Table reads;
    private final Time time;
    private final Cached<String, RuleIndex> index;
    private final Cached<Integer, RuleShard> shards;

    RuleShards(Table reads, Stamps stamps, Time time) {
        this.reads = reads;
        this.time = time;
        index = new Cached<>(stamps, time, 2, name -> name, name -> RuleIndex.read(reads));
        shards = new Cached<>(stamps, time, 2L * RuleShard.COUNT, RuleShard::name, this::read);
    }

    /** The rules for each call, if all are known to have been current at {@code sinceMillis}. No I/O. */
    @Nullable
    List<RuleSet> peek(List<RateCall> calls, long sinceMillis, long nowMillis) {
        Cached.Entry<RuleIndex> known = index.peek(RuleIndex.NAME, sinceMillis, nowMillis);
        if (known == null) {
            return null;
        }
        List<RuleSet> sets = cached(known.value(), calls, sinceMillis, nowMillis);
        for (RuleSet set : sets) {
            if (set.isPartial()) {
                return null;
            }
        }
        return sets;
    }

    /** What to go by when the table is down, unless nothing was ever read. */
    @Nullable
    List<RuleSet> lastKnown(List<RateCall> calls) {
        long now = time.nowMillis();
        Cached.Entry<RuleIndex> known = index.peek(RuleIndex.NAME, 0, now);
        return known == null ? null : cached(known.value(), calls, 0, now);
    }

    Uni<List<RuleSet>> get(List<RateCall> calls, long sinceMillis) {
        Set<Integer> needed = new HashSet<>(Set.of(RuleShard.OF_PATTERNS));
        for (RateCall call : calls) {
            needed.add(RuleShard.ofApi(call.api()));
            if (call.subject() != null) {
                needed.add(RuleShard.ofSubject(call.subject()));
            }
        }
        return index.get(RuleIndex.NAME, sinceMillis)
                .map(Cached.Entry::value)
                .chain(known -> load(known, needed, sinceMillis).map(loaded -> sets(known, calls, loaded::get)));
    }

    /** Every rule as it is stored now. */
    Uni<List<RateRule>> all() {
        return currentIndex()
                .chain(known -> shards.current(known.inUse()))
                .map(all -> all.stream().flatMap(shard -> shard.all().stream()).toList());
    }

    /** The rules of the APIs' shards as they are stored now, which are all that name a plan or an ancestor. */
    Uni<List<RateRule>> ofApis() {
        return currentIndex()
                .chain(known -> shards.current(Lists.filter(known.inUse(), RuleShard::isForApis)))
                .map(all -> all.stream().flatMap(shard -> shard.all().stream()).toList());
    }

    /** Reads the shards of a small change, so that it is in force here even if the table then goes down. */
    Uni<Void> keep(Set<Integer> changed) {
        long since = time.nowMillis() - Cached.TO_ALLOW_MILLIS;
        return changed.size() > FEW
                ? Steps.done()
                : Steps.ifPossible(index().chain(known -> load(known, changed, since)));
    }

    /** An older index serves a writer as well, since shards only join it and unmoved rules only leave it. */
    Uni<RuleIndex> index() {
        return index.get(RuleIndex.NAME, time.nowMillis() - Cached.TO_ALLOW_MILLIS)
                .map(Cached.Entry::value);
    }

    Uni<RuleIndex> currentIndex() {
        return index.current(List.of(RuleIndex.NAME)).map(known -> known.get(0));
    }

    Copy copyOfIndex() {
        return index.copy(RuleIndex.NAME);
    }

    Copy copyOf(int shard) {
        return shards.copy(shard);
    }

    private Uni<Map<Integer, RuleShard>> load(RuleIndex known, Set<Integer> needed, long sinceMillis) {
        List<Integer> wanted = known.inUse().size() <= FEW ? known.inUse() : Lists.filter(needed, known::isInUse);
        return Steps.all(wanted, shard -> shards.get(shard, sinceMillis).map(entry -> Map.entry(shard, entry.value())))
                .map(all -> all.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    private List<RuleSet> cached(RuleIndex known, List<RateCall> calls, long sinceMillis, long nowMillis) {
        return sets(known, calls, shard -> {
            Cached.Entry<RuleShard> entry = shards.peek(shard, sinceMillis, nowMillis);
            return entry == null ? null : entry.value();
        });
    }

    /** Calls that follow each other with the same shards share one look-up. */
    private static List<RuleSet> sets(RuleIndex known, List<RateCall> calls, IntFunction<@Nullable RuleShard> stored) {
        IntFunction<@Nullable RuleShard> shard =
                number -> known.isInUse(number) ? stored.apply(number) : RuleShard.EMPTY;
        RuleShard defaults = shard.apply(RuleShard.OF_PATTERNS);
        List<RuleSet> sets = new ArrayList<>(calls.size());
        RuleSet set = null;
        int api = -1;
        int user = -1;
        for (RateCall call : calls) {
            int nextApi = RuleShard.ofApi(call.api());
            int nextUser = call.subject() == null || !known.hasSubjects() ? -1 : RuleShard.ofSubject(call.subject());
            nextUser = nextUser < 0 || !known.isInUse(nextUser) ? -1 : nextUser;
            if (set == null || nextApi != api || nextUser != user) {
                api = nextApi;
                user = nextUser;
                set = new RuleSet(shard.apply(api), defaults, user < 0 ? RuleShard.EMPTY : shard.apply(user));
            }
            sets.add(set);
        }
        return sets;
    }

    private Uni<RuleShard> read(int shard) {
        return index().chain(known -> reads.queryAll(TableKeys.ruleShard(shard))
                .map(items -> new RuleShard(RuleItems.inForce(known.unmoved(shard), items))));
    }
}
