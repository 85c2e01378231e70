package dev.ration.simulation;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.AccountKey;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.subject.Profile;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Faults of the whole system, put in between the production code and the network, with what the audit must say. */
enum SystemSlip {
    FORGETS_TO_CHARGE_A_CREDIT(
            "The credits of",
            network -> writing(
                    network,
                    (table, update) -> table.update(
                            update.key().partition().startsWith("credits#")
                                            && update.changes().containsKey("used")
                                    ? update.remove("used")
                                    : update))),

    OVERWRITES_USED_IN_A_FLUSH(
            "A charge was lost",
            network -> writing(
                    network,
                    (table, update) -> table.update(
                            update.changes().get("fast.count") instanceof Update.Assign count
                                    ? update.set("used", count.value()).set("total", count.value())
                                    : update))),

    LEAVES_A_LEVEL_BEHIND_WHILE_ITS_RESOURCE_HAS_A_WINDOW(
            "not the sum of its children|The organisations in all", network -> {
                boolean[] windowed = {false};
                return reading(network, item -> {
                    if (item.key().sort().equals("resource#" + Model.FILES)) {
                        windowed[0] = !item.text("window").equals("none");
                    }
                    return windowed[0] && item.key().sort().equals(Model.FILES + "#") ? null : item;
                });
            }),

    /** The hold that makes an account is told the profile that its process has cached. */
    TRUSTS_A_CACHED_PARENT_AFTER_A_DELETION(
            "wrong terms|not the sum of its children|The organisations in all", network -> {
                Map<Key, Item> cached = new HashMap<>();
                Set<Key> justMade = new HashSet<>();
                Table noting = writing(
                        reading(network, item -> {
                            cached.put(item.key(), item);
                            return item;
                        }),
                        (table, update) -> table.update(update)
                                .invoke(written -> written.filter(
                                                item -> item.number("version") == 1 && item.has("holds"))
                                        .map(item -> AccountKey.parse(item.key()))
                                        .ifPresent(account -> justMade.add(Profile.key(account.subject())))));
                return new Passing(noting) {
                    @Override
                    public Uni<Item> get(Key key) {
                        return justMade.remove(key) && cached.containsKey(key)
                                ? Steps.just(cached.get(key))
                                : table.get(key);
                    }
                };
            }),

    /** The stamp is written once, after the change, and nothing makes up for a failure. */
    LOSES_A_STAMP(
            "wrong terms",
            network -> writing(network, (table, update) -> {
                if (!update.key().partition().equals("stamps")) {
                    return table.update(update);
                }
                Optional<Item> pretended = Optional.of(Item.missing(update.key()));
                boolean afterTheChange = update.changes().values().stream().anyMatch(Update.Remove.class::isInstance);
                return afterTheChange
                        ? table.update(update).onFailure().recoverWithItem(pretended)
                        : Steps.just(pretended);
            })),

    /** A policy is in force as soon as it is written, whatever becomes of its resource's new definition. */
    WRITES_HALF_A_POLICY(
            "wrong terms|audit lacks",
            network -> writing(
                    network,
                    (table, update) -> table.update(
                            update.key().sort().startsWith("policy#") ? update.remove("revision") : update))),

    LETS_A_SHADOW_HIDE_THE_REAL_LIMIT(
            "wrong terms",
            network -> reading(
                    network,
                    item -> item.flag("shadow") ? with(item, Map.of("shadow", false, "limit", "unlimited")) : item)),

    INHERITS_NO_FIELDS(
            "wrong terms|wrong window",
            network -> reading(
                    network, item -> isPolicy(item) && !item.has("mode") ? with(item, Map.of("mode", "hard")) : item)),

    INHERITS_NO_PLAN(
            "wrong terms",
            network -> reading(
                    network,
                    item -> item.key().sort().equals("profile") && !item.has("plan")
                            ? with(item, Map.of("plan", "none"))
                            : item)),

    COUNTS_A_DURATION_OF_A_DAY_IN_UTC(
            "wrong window",
            network -> reading(
                    network, item -> item.has("calendarFrom") ? with(item, Map.of("calendarFrom", Time.NEVER)) : item)),

    COUNTS_GRANTS_AND_THEN_WRITES(
            "too many grants",
            network -> writing(
                    network,
                    (table, update) -> update.changes().containsKey("taken")
                            ? Steps.just(Optional.of(Item.missing(update.key())))
                            : table.update(update))),

    FILES_AN_ACCOUNT_ONLY_ONCE(
            "The report",
            network -> writing(
                    network,
                    (table, update) -> !update.changes().containsKey("filedAt")
                            ? table.update(update)
                            : table.update(update.when(Condition.missing()))
                                    .replaceWith(Optional.of(Item.missing(update.key()))))),

    AUDITS_ONLY_AFTER_THE_CHANGE("audit lacks", network -> {
        Map<Key, Update> entries = new HashMap<>();
        return writing(network, (table, update) -> {
            if (update.changes().containsKey("actor")) {
                entries.put(update.key(), update);
                return Steps.just(Optional.of(Item.missing(update.key())));
            }
            Update entry = entries.remove(update.key());
            return entry == null ? table.update(update) : table.update(entry).chain(() -> table.update(update));
        });
    });

    /** A pattern that the audit's first complaint must contain. */
    final String complaint;

    @SuppressWarnings("ImmutableEnumChecker") // State is kept in the tables that the functions make.
    final UnaryOperator<Table> wrap;

    SystemSlip(String complaint, UnaryOperator<Table> wrap) {
        this.complaint = complaint;
        this.wrap = wrap;
    }

    private static boolean isPolicy(Item item) {
        return item.key().sort().startsWith("policy#");
    }

    private static Item with(Item item, Map<String, Object> values) {
        Map<String, Object> all = new HashMap<>(item.values());
        all.putAll(values);
        return new Item(item.key(), all);
    }

    private static Table writing(Table network, BiFunction<Table, Update, Uni<Optional<Item>>> write) {
        return new Passing(network) {
            @Override
            public Uni<Optional<Item>> update(Update update) {
                return write.apply(table, update);
            }
        };
    }

    /** Changes the items that queries find, or with null hides them. */
    private static Table reading(Table network, UnaryOperator<Item> seen) {
        return new Passing(network) {
            @Override
            public Uni<Page> query(Range range, @Nullable Item after, int limit) {
                return table.query(range, after, limit)
                        .map(page -> new Page(
                                page.items().stream()
                                        .map(seen)
                                        .filter(Objects::nonNull)
                                        .toList(),
                                page.last()));
            }
        };
    }
}
