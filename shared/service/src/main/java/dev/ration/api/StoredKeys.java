package dev.ration.api;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.table.Cap;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.cache.Stamps;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The keys that are made at run time. A server holds them all and keeps them current by a timer, so no request, with
 * a right key or a wrong one, waits for the table or adds to its load. A key is 256 random bits, so a plain hash of it
 * gives nothing to guess at.
 */
public final class StoredKeys {
    public static final int MOST_KEYS = 1000;
    /** How often a server calls {@link #refresh}. It leaves most of a second for the reads. */
    public static final long REFRESH_MILLIS = 400;

    /** Lets people and scanners recognise a key that has leaked. */
    private static final String PREFIX = "ration_";

    private static final String ALL = "keys";
    private static final String KIND = "key";
    private static final String HASH = "hash";
    /** For so long an expired key is listed, and is told why it is refused. */
    private static final long KEPT_MILLIS = 7 * Time.DAY;

    private final Table table;
    private final Changes changes;
    private final Time time;
    private final RandomGenerator random;
    private final Changes.Kind kind;
    private final Cap cap;
    private final Cached<String, Map<String, StoredKey>> byHash;

    /** The only time that the key itself is known. */
    public record Made(StoredKey stored, String key) {}

    /** @param reads may fall back on a replica. That lags and could bring a revoked key back, so it only serves a start */
    public StoredKeys(Table table, Table reads, Stamps stamps, Changes changes, Time time, RandomGenerator random) {
        this.table = table;
        this.changes = changes;
        this.time = time;
        this.random = random;
        kind = kindOfChange(table, changes);
        cap = new Cap(table, time, random, MOST_KEYS);
        byHash = new Cached<>(stamps, time, 1, all -> ALL, all -> read(known() == null ? reads : table));
    }

    /** Whoever runs {@code expire} must know it, since that may be a function beside the server that made the change. */
    public static Changes.Kind kindOfChange(Table table, Changes changes) {
        return changes.kind(
                KIND,
                entry -> table.get(TableKeys.storedKey(
                                String.valueOf(entry.change().about("id"))))
                        .map(entry::madeOrDeleted),
                change -> Steps.done());
    }

    /** One small read, and the keys only if they have changed. While the table is down, those last read stay in force. */
    public Uni<Void> refresh() {
        return Steps.ifPossible(byHash.get(ALL, time.nowMillis() - REFRESH_MILLIS / 2));
    }

    /** No I/O. Null for a key that is not one of these. */
    Keys.@Nullable Holder holder(String key) {
        if (!key.startsWith(PREFIX)) {
            return null;
        }
        Map<String, StoredKey> known = known();
        if (known == null) {
            throw new Problem(Code.UNAVAILABLE, "This server has not yet been able to read the keys from the table");
        }
        StoredKey found = known.get(hash(key));
        if (found != null && found.holder().expiresAtMillis() <= time.nowMillis()) {
            throw new Problem(
                    Code.UNAUTHORIZED,
                    "The key expired at " + Texts.instant(found.holder().expiresAtMillis()));
        }
        return found == null ? null : found.holder();
    }

    /** Oldest first. */
    public Uni<List<StoredKey>> list() {
        return read(table)
                .map(all -> all.values().stream()
                        .sorted(Comparator.comparingLong(StoredKey::createdAtMillis)
                                .thenComparing(StoredKey::id))
                        .toList());
    }

    public Uni<Made> make(String actor, Keys.Holder holder) {
        // In hex, so that no id looks like an option on a command line.
        var stored = new StoredKey(HexFormat.of().toHexDigits(random.nextLong()), holder, time.nowMillis());
        String key = PREFIX + Ids.draw(random, 32);
        Update write = new Update(TableKeys.storedKey(stored.id()))
                .setAll(stored.fields())
                .set(HASH, hash(key))
                .repeatable();
        if (holder.expiresAtMillis() != Time.NEVER) {
            write.lapseAfter(holder.expiresAtMillis() + KEPT_MILLIS);
        }
        var edit = new Changes.Edit(
                kind,
                new Audit.Change(KIND, Map.of(), stored.fields()),
                byHash.copy(ALL),
                entry -> table.update(write.set(Changes.ENTRY, entry)));
        return cap.within(
                        TableKeys.KEY_CAP,
                        1,
                        () -> list().map(all -> (long) all.size()),
                        new Problem(Code.TOO_MANY_KEYS, "The most is " + MOST_KEYS + " keys; revoke some first"),
                        () -> changes.make(actor, List.of(edit)))
                .call(this::refresh)
                .replaceWith(new Made(stored, key));
    }

    /** Gives the key that was revoked. */
    public Uni<StoredKey> revoke(String actor, String id) {
        return table.get(TableKeys.storedKey(id)).chain(item -> {
            if (!item.exists()) {
                // Another server may have just revoked it, and that must be in force here too.
                return byHash.reload(ALL)
                        .chain(() -> Steps.fail(new Problem(Code.NO_KEY, "There is no key " + Problem.quote(id))));
            }
            StoredKey stored = item.read(StoredKey::read);
            var edit = new Changes.Edit(
                    kind,
                    new Audit.Change(KIND, stored.fields(), Map.of()),
                    byHash.copy(ALL),
                    entry -> table.delete(item.key()));
            return changes.make(actor, List.of(edit)).replaceWith(stored);
        });
    }

    private @Nullable Map<String, StoredKey> known() {
        // Of any age, even if the clock has been set back since.
        Cached.Entry<Map<String, StoredKey>> last = byHash.peek(ALL, 0, Time.NEVER - Time.SECOND);
        return last == null ? null : last.value();
    }

    private static Uni<Map<String, StoredKey>> read(Table from) {
        return from.queryAll(TableKeys.KEYS)
                .map(items -> items.stream()
                        .collect(Collectors.toMap(item -> item.text(HASH), item -> item.read(StoredKey::read))));
    }

    private static String hash(String key) {
        return HexFormat.of().formatHex(Ids.sha256(key));
    }
}
