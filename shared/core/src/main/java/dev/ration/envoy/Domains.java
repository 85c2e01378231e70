package dev.ration.envoy;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.table.Cap;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.cache.Stamps;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The stored domains. Each is one item, so a file comes into force whole. All are cached together. */
public final class Domains {
    public static final int MOST_DOMAINS = 100;

    private static final String ALL = "domains";
    private static final String KIND = "domain";
    private static final String NAME = "domain";
    private static final String TEXT = "descriptors";

    /** Half of what Envoy waits for an answer by default. */
    private static final long LONGEST_WAIT_MILLIS = 10;

    private final Table table;
    private final Changes changes;
    private final Codec codec;
    private final Time time;
    private final Changes.Kind kind;
    private final Cap cap;
    private final Cached<String, Map<String, Domain>> cache;

    /** Descriptors as the text that the table and the audit hold. */
    public interface Codec {
        String write(Descriptors descriptors);

        Descriptors read(String text);
    }

    /** @param reads the table to read the domains in force from, which may fall back on a replica */
    public Domains(
            Table table, Table reads, Stamps stamps, Changes changes, Codec codec, Time time, RandomGenerator random) {
        this.table = table;
        this.changes = changes;
        this.codec = codec;
        this.time = time;
        kind = kindOfChange(table, changes);
        cap = new Cap(table, time, random, MOST_DOMAINS);
        cache = new Cached<>(
                stamps,
                time,
                1,
                all -> ALL,
                all -> reads.queryAll(TableKeys.DOMAINS).map(this::byName));
    }

    /** Whoever runs {@code expire} must know it, since that may be a function beside the server that made the change. */
    public static Changes.Kind kindOfChange(Table table, Changes changes) {
        return changes.kind(
                KIND,
                entry -> table.get(
                                TableKeys.domain(String.valueOf(entry.change().about(NAME))))
                        .map(entry::madeOrDeleted),
                change -> Steps.done());
    }

    public Uni<List<Domain>> list() {
        return cache.current(List.of(ALL)).map(read -> List.copyOf(read.get(0).values()));
    }

    public Uni<Void> put(String actor, Domain domain) {
        Key key = TableKeys.domain(domain.name());
        String text = codec.write(domain.descriptors());
        return table.get(key)
                .chain(before -> cap.within(
                        TableKeys.DOMAIN_CAP,
                        before.exists() ? 0 : 1,
                        () -> list().map(all -> (long) all.size()),
                        new Problem(Code.TOO_MANY_RULES, "The most is " + MOST_DOMAINS + " domains"),
                        () -> change(actor, before, text, entry -> replace(before, text, entry))));
    }

    /** Gives the domain that was deleted. */
    public Uni<Domain> delete(String actor, String name) {
        return table.get(TableKeys.domain(name)).chain(before -> {
            if (!before.exists()) {
                cache.copy(ALL).outdate();
                return Steps.fail(new Problem(Code.NO_RULE, "There is no domain " + Problem.quote(name)));
            }
            return change(actor, before, null, entry -> table.delete(before.key()))
                    .replaceWith(() -> read(before));
        });
    }

    /** The domains by name, if they are known to be current. */
    @Nullable
    Map<String, Domain> peek() {
        long now = time.nowMillis();
        Cached.Entry<Map<String, Domain>> current = cache.peek(ALL, now - Cached.TO_REFUSE_MILLIS, now);
        return current == null ? null : current.value();
    }

    /** A slow table holds up no decision: what was last known then goes, and the read goes on. */
    Uni<Map<String, Domain>> inForce() {
        long now = time.nowMillis();
        Cached.Entry<Map<String, Domain>> last = cache.peek(ALL, 0, now);
        Uni<Map<String, Domain>> read =
                cache.get(ALL, now - Cached.TO_REFUSE_MILLIS).map(Cached.Entry::value);
        return last == null
                ? read
                : Steps.join(read.subscribeAsCompletionStage()
                        .completeOnTimeout(last.value(), LONGEST_WAIT_MILLIS, TimeUnit.MILLISECONDS));
    }

    /** A domain that replaces another has taken no place under the cap, so it must not become a new one. */
    private Uni<?> replace(Item before, String text, String entry) {
        return table.update(new Update(before.key())
                        .set(TEXT, text)
                        .set(Changes.ENTRY, entry)
                        .when(before.exists() ? Condition.exists() : Condition.ALWAYS)
                        .repeatable())
                .map(written -> written.orElseThrow(
                        () -> new Problem(Code.IN_PROGRESS, "The domain was deleted meanwhile; repeat this request")));
    }

    private Uni<Void> change(String actor, Item before, @Nullable String after, Function<String, Uni<?>> write) {
        String name = TableKeys.nameOf(before.key());
        var change = new Audit.Change(KIND, audited(name, before.optionalText(TEXT)), audited(name, after));
        return changes.make(actor, List.of(new Changes.Edit(kind, change, cache.copy(ALL), write)));
    }

    private static Map<String, Object> audited(String name, @Nullable String text) {
        return text == null ? Map.of() : Map.of(NAME, name, TEXT, text);
    }

    private Map<String, Domain> byName(List<Item> items) {
        Map<String, Domain> domains = new LinkedHashMap<>();
        items.stream().map(this::read).forEach(domain -> domains.put(domain.name(), domain));
        return domains;
    }

    private Domain read(Item item) {
        return item.read(stored -> new Domain(TableKeys.nameOf(stored.key()), codec.read(stored.text(TEXT))));
    }
}
