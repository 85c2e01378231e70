package dev.ration.rate;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Which shards have ever held a rule, so that the others are never read. It also holds the <i>unmoved</i> rules: those
 * that release 0.1.0 stored in one partition, and that the expire job has not yet moved to their shards. These never
 * change, and an item in the shard overrides one, so an old copy of them does no harm.
 */
final class RuleIndex {
    static final String NAME = "rules";

    private final Item listed;
    private final Map<Integer, List<RateRule>> unmoved;
    private final boolean[] used = new boolean[RuleShard.COUNT];
    private final List<Integer> inUse;

    private RuleIndex(Item listed, List<RateRule> unmoved) {
        this.listed = listed;
        this.unmoved = unmoved.stream().collect(Collectors.groupingBy(rule -> RuleShard.of(rule.scope())));
        for (int shard = 0; shard < used.length; shard++) {
            used[shard] = lists(shard) || this.unmoved.containsKey(shard);
        }
        inUse = IntStream.range(0, used.length)
                .filter(shard -> used[shard])
                .boxed()
                .toList();
    }

    /** In this order, since a shard is listed before a rule is moved to it. */
    static Uni<RuleIndex> read(Table table) {
        List<RateRule> unmoved = new ArrayList<>();
        return table.pages(
                        TableKeys.UNMOVED_RULES, items -> Steps.just(unmoved.addAll(Lists.map(items, RuleItems::read))))
                .chain(() -> table.get(TableKeys.RULE_INDEX))
                .map(listed -> new RuleIndex(listed, unmoved));
    }

    static Update listing(List<Integer> shards) {
        var update = new Update(TableKeys.RULE_INDEX).repeatable();
        shards.forEach(shard -> update.set(Integer.toString(shard), true));
        return update;
    }

    boolean lists(int shard) {
        return listed.has(Integer.toString(shard));
    }

    boolean isInUse(int shard) {
        return used[shard];
    }

    boolean hasSubjects() {
        return !inUse.isEmpty() && !RuleShard.isForApis(inUse.get(inUse.size() - 1));
    }

    List<Integer> inUse() {
        return inUse;
    }

    List<RateRule> unmoved(int shard) {
        return unmoved.getOrDefault(shard, List.of());
    }
}
