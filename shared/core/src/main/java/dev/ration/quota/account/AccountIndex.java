package dev.ration.quota.account;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;

/**
 * Lists the accounts of each resource, so that a change of its policies needs no scan. An account is entered by the
 * sweeper's first visit or before its first flush, and again if its window gets another end. An entry may point at nothing.
 */
public record AccountIndex(Table table, Time time) {
    /** A window that is over has nothing left to review, and its entry lapses. */
    public Uni<Void> add(AccountKey account, long windowEndMillis) {
        Update entry = new Update(key(account)).repeatable();
        if (account.isLevel() || windowEndMillis == Time.NEVER) {
            return table.update(entry).replaceWithVoid();
        }
        return windowEndMillis <= time.nowMillis()
                ? Steps.done()
                : table.update(entry.lapseAfter(windowEndMillis)).replaceWithVoid();
    }

    public Uni<Void> remove(AccountKey account) {
        return table.delete(key(account));
    }

    /** It finds the entries by the subject's accounts, so it must come before they are deleted. */
    public Uni<Void> erase(Subject subject) {
        return table.forEach(TableKeys.accounts(subject.name()), item -> {
            AccountKey account = AccountKey.parse(item.key());
            return account == null ? Steps.done() : remove(account);
        });
    }

    /** One range for each shard, with the resource's levels, or with its windows that may still be open. */
    public List<Range> ranges(Resource resource) {
        long earliest = Math.max(0, time.nowMillis() - resource.window().longestMillis());
        return TableKeys.accountEntries(resource.name(), resource.isLevel() ? TableKeys.NO_WINDOW : earliest);
    }

    public static AccountKey account(String resource, Item entry) {
        return AccountKey.of(TableKeys.accountOfEntry(resource, entry.key()));
    }

    private static Key key(AccountKey account) {
        return TableKeys.accountEntry(account.subject().name(), account.resource(), account.windowStartMillis());
    }
}
