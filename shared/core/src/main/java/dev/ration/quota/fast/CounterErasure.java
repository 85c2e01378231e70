package dev.ration.quota.fast;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Figures;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Chain;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Deletes a subject's counters. While an account is there a request may seed its counter again, and once it has gone
 * nothing else names that counter, since the resource may have been redefined. So the accounts are listed in the table,
 * and the lists stay until a pass, by any process, begins with no account left.
 */
record CounterErasure(CounterStore store, Table table, Time time) {
    private static final long LISTED_FOR_MILLIS = 7 * Time.DAY;
    private static final String ACCOUNTS = "accounts";
    private static final String FLUSHED = "flushed";

    Uni<Void> erase(Subject subject, List<Chain> chains) {
        List<Counter> open = chains.stream()
                .filter(chain -> chain.resource().mayHaveCounters())
                .map(chain -> Counter.of(chain.own()))
                .toList();
        List<Key> written = new ArrayList<>();
        return table.pages(TableKeys.accounts(subject.name()), page -> list(subject, page, written))
                .chain(() -> table.queryAll(TableKeys.accountLists(subject.name())))
                .call(lists -> {
                    List<Counter> known = Stream.concat(
                                    open.stream(), lists.stream().flatMap(list -> counters(subject, list, open)))
                            .distinct()
                            .toList();
                    return known.isEmpty() ? Steps.done() : store.erase(subject, known);
                })
                .chain(lists -> written.isEmpty() ? Steps.each(lists, list -> table.delete(list.key())) : Steps.done());
    }

    private Uni<?> list(Subject subject, List<Item> page, List<Key> written) {
        List<Item> windows = Lists.filter(page, item -> isWindow(item.key()));
        if (windows.isEmpty()) {
            return Steps.done();
        }
        String all = lines(windows.stream());
        String flushed = lines(windows.stream().filter(Figures::hasCount));
        Key key = TableKeys.accountList(subject.name(), all + "\n" + flushed);
        written.add(key);
        return table.update(new Update(key)
                .set(ACCOUNTS, all)
                .set(FLUSHED, flushed)
                .lapseAfter(time.nowMillis() + LISTED_FOR_MILLIS)
                .repeatable());
    }

    /** Only those that may exist, so that a subject with exact resources alone is deleted without the store. */
    private static Stream<Counter> counters(Subject subject, Item list, List<Counter> open) {
        return Stream.concat(
                read(subject, list.text(FLUSHED)),
                read(subject, list.text(ACCOUNTS))
                        .filter(counter -> open.stream().map(Counter::resource).anyMatch(counter.resource()::equals)));
    }

    private static boolean isWindow(Key key) {
        AccountKey account = AccountKey.parse(key);
        return account != null && account.isWindow();
    }

    private static String lines(Stream<Item> accounts) {
        return accounts.map(item -> requireNonNull(AccountKey.parse(item.key())))
                .map(account -> account.windowStartMillis() + " " + account.resource())
                .collect(Collectors.joining("\n"));
    }

    private static Stream<Counter> read(Subject subject, String lines) {
        return lines.lines()
                .map(line -> line.split(" ", 2))
                .map(words -> new Counter(subject, words[1], Long.parseLong(words[0])));
    }
}
