package dev.ration.benchmark;

import dev.ration.embedded.EmbeddedTable;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.report.ReportIndex;
import dev.ration.table.Condition;
import dev.ration.table.Evaluator;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Period;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicySet;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Stamps;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills an embedded table with users and their index, by its bulk load. The index's own code makes the entries, on a table
 * that only collects what is written.
 */
final class IndexedUsers implements Table {
    static final String RESOURCE = "storage";

    /** Each is named for how many members it has. */
    static final List<Integer> ORGANISATIONS = List.of(50, 1000, 5000, 100_000);

    private static final int LIMIT = 1_000_000;
    private static final int AT_ONCE = 2000;

    private final List<Item> policies = Stream.of(
                    new Update(TableKeys.resource(RESOURCE))
                            .setAll(new Resource(RESOURCE, Period.NONE, Resource.Counting.EXACT, Resource.Unit.COUNT)
                                    .stored())
                            .set(PolicySet.CALENDAR_FROM, 0),
                    new Update(TableKeys.planPolicy(RESOURCE, "user", null))
                            .setAll(new Policy(
                                            new Scope(RESOURCE, "user", null, null), LIMIT, Policy.Given.NOTHING, false)
                                    .fields()))
            .map(IndexedUsers::made)
            .toList();
    private final Map<Range, Item> profiles = new HashMap<>();
    private final List<Item> written = new ArrayList<>(policies);
    private final ReportIndex index = index(this);

    private IndexedUsers() {}

    static void fill(Path folder, int users) {
        var maker = new IndexedUsers();
        maker.written.add(made(new Update(TableKeys.UPGRADE_BEGUN)));
        try (var table = EmbeddedTable.open(folder, Time.system(), Metrics.none())) {
            var loading = CompletableFuture.<Void>completedFuture(null);
            for (int from = 0; from < users; from += AT_ONCE) {
                List<Item> items = maker.items(from, Math.min(users, from + AT_ONCE));
                loading.join();
                loading = table.load(items).subscribeAsCompletionStage();
            }
            loading.join();
        }
    }

    static long used(int user) {
        return 1 + Workloads.scattered(user, LIMIT);
    }

    static ReportIndex index(Table table) {
        Time time = Time.system();
        return new ReportIndex(table, new TermsCache(table, new Stamps(table, time), time), time, Time.DAY);
    }

    static Account account(int user, long used, long version) {
        AccountKey key = AccountKey.level(new Subject("user:" + user), RESOURCE);
        Item item = made(new Update(key.key())
                .set("used", used)
                .set("total", used)
                .set("own", used)
                .set("version", version)
                .set("indexed", true));
        return new Account(key, item, List.of());
    }

    /** Gives a table the resource and its policy. */
    static void define(Table table) {
        new IndexedUsers()
                .policies.forEach(item -> table.update(new Update(item.key()).setAll(item.values()))
                        .await()
                        .indefinitely());
    }

    private List<Item> items(int from, int to) {
        for (int user = from; user < to; user++) {
            Account account = account(user, used(user), 2);
            join(user, account.key().subject());
            written.add(account.main());
            index.enter(account.key(), Time.NEVER)
                    .chain(() -> index.file(account))
                    .await()
                    .indefinitely();
        }
        List<Item> items = List.copyOf(written);
        written.clear();
        profiles.clear();
        return items;
    }

    /** The first users are the members of each organisation in turn. */
    private void join(int user, Subject subject) {
        int end = 0;
        for (int members : ORGANISATIONS) {
            end += members;
            if (user < end) {
                Item profile = made(new Update(Profile.key(subject)).set(Profile.PARENT, "org:" + members));
                profiles.put(TableKeys.subject(subject.name()), profile);
                written.add(profile);
                written.add(made(new Update(TableKeys.link("org:" + members, TableKeys.Link.CHILD, subject.name()))));
                return;
            }
        }
    }

    private static Item made(Update update) {
        return Evaluator.apply(update, Item.missing(update.key())).orElseThrow();
    }

    @Override
    public Limits limits() {
        return EmbeddedTable.LIMITS;
    }

    @Override
    public Uni<Optional<Item>> update(Update update) {
        Item item = made(update);
        written.add(item);
        return Steps.just(Optional.of(item));
    }

    @Override
    public Uni<Page> query(Range range, @Nullable Item after, int limit) {
        return Steps.just(new Page(
                range.equals(TableKeys.PLAN_POLICIES)
                        ? policies
                        : Stream.ofNullable(profiles.get(range)).toList(),
                null));
    }

    @Override
    public Uni<Item> get(Key key) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Uni<Boolean> delete(Key key, Condition condition) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Uni<Page> due(String queue, long untilMillis, @Nullable Item after, int limit) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Uni<Page> scan(String partitionPrefix, @Nullable Item after, int limit) {
        throw new UnsupportedOperationException();
    }
}
