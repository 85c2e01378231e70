package dev.ration.quota.exact;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.quota.Demand;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Hold;
import dev.ration.quota.account.Hold.Trait;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Names;
import dev.ration.value.Texts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The one record that decides the fate of a set of holds. Consumes, frees and events have one too, born committed.
 *
 * @param token the attempt whose holds count; any other hold under this id is dropped. A draft has none yet
 * @param charges what a commit asked for, by resource; a resource that it left out is charged in full
 * @param atMillis an instant inside the windows that it is charged to
 * @param growths how often it has grown
 * @param replaced the holds that its last growth has yet to make one of, on each account
 */
public record Reservation(
        String hash,
        String id,
        Demand demand,
        String content,
        Status status,
        String token,
        Map<String, Long> charges,
        long atMillis,
        long deadlineMillis,
        List<Hold> holds,
        long growths,
        List<Hold> replaced) {
    static final String STATUS = "status";
    static final String TOKEN = "token";
    static final String DEADLINE = "deadline";
    static final String RESOURCES = "resources";
    static final String GROWTHS = "growths";
    static final String REPLACED = "replaced";
    private static final String HOLDS = "holds";
    private static final String CREDIT = "credit:";
    static final String CHARGE = "charge.";

    /** {@code amount.RESOURCE} for each line; and bare, as the only line's, so that a commit can test it unread. */
    static final String AMOUNT = "amount.";

    public enum Status {
        HELD,
        COMMITTED,
        RELEASED,
        EXPIRED
    }

    /** The draft of a reserve. */
    static Reservation held(String id, Demand demand, long ttlMillis, long nowMillis) {
        String content = Ids.hash(demand.content(), Long.toString(ttlMillis));
        return draft(hash(id), id, demand, content, Status.HELD, nowMillis + ttlMillis);
    }

    /** The draft of a change that is born committed. An amount below zero lowers usage. */
    static Reservation committed(String operation, String id, Demand demand) {
        return draft(
                hash(operation, demand.subject(), id), id, demand, Ids.hash(demand.content()), Status.COMMITTED, 0);
    }

    /** The draft of a transfer, which lowers the usage of the demand's subject. */
    static Reservation transferring(String id, Demand demand, Subject to) {
        String content = Ids.hash(demand.content(), to.name());
        return draft(hash("transfer", demand.subject(), id), id, demand.negated(), content, Status.COMMITTED, 0);
    }

    private static Reservation draft(String hash, String id, Demand demand, String content, Status status, long end) {
        return new Reservation(hash, id, demand, content, status, "", Map.of(), 0, end, List.of(), 0, List.of());
    }

    /** Such a change's id belongs to its operation and subject. */
    static String hash(String operation, Subject subject, String id) {
        return Ids.hash(operation, subject.name(), id);
    }

    static String hash(String id) {
        return Ids.hash("reservation", id);
    }

    static Key key(String hash) {
        return TableKeys.reservation(hash);
    }

    /** Empty while the item is missing or holds only fences. */
    static Optional<Reservation> read(Item item) {
        return item.has(STATUS) ? Optional.of(item.read(Reservation::parse)) : Optional.empty();
    }

    /** Whether a record counts the holds of an attempt: that which wrote it, or one by which it grew. */
    static boolean names(Item record, String token) {
        return token.equals(record.optionalText(TOKEN))
                || (record.has(GROWTHS)
                        && Stream.of(HOLDS, REPLACED)
                                .anyMatch(name ->
                                        record.has(name) && record.text(name).contains("\t" + token + " ")));
    }

    /** A later state of this reservation. */
    Reservation with(
            Demand totals, Status then, Map<String, Long> charged, List<Hold> its, long grown, List<Hold> replacing) {
        return new Reservation(
                hash, id, totals, content, then, token, charged, atMillis, deadlineMillis, its, grown, replacing);
    }

    /** This draft, once an attempt has placed its holds. */
    Reservation placed(String attempt, long at, List<Hold> its) {
        return new Reservation(
                hash, id, demand, content, status, attempt, charges, at, deadlineMillis, its, growths, replaced);
    }

    /** The status to show: one that is overdue is as good as expired, whether or not anything has noticed. */
    public Status statusAt(long nowMillis) {
        return status == Status.HELD && deadlineMillis <= nowMillis ? Status.EXPIRED : status;
    }

    boolean isWithin(Names resources) {
        return demand.lines().stream().map(Demand.Line::resource).allMatch(resources::includes);
    }

    /** The amounts reserved or, once it is committed, charged. */
    public List<Demand.Line> lines() {
        return charges.isEmpty() ? demand.lines() : linesFor(charges);
    }

    /** What a commit of these amounts would charge. The empty name stands for the only resource. */
    List<Demand.Line> linesFor(Map<String, Long> amounts) {
        return Lists.map(
                demand.lines(),
                line -> new Demand.Line(line.resource(), amountOf(amounts, line.resource(), line.amount())));
    }

    /** What settling a hold of the winning attempt charges. */
    long charge(Hold hold) {
        if (status != Status.COMMITTED) {
            return 0;
        }
        if (hold.is(Trait.DECIDED)) {
            return hold.amount();
        }
        if (!hold.account().isCredit()) {
            return amountOf(charges, hold.account().resource(), hold.amount());
        }
        // The credits pay their part of the window's charge in the order in which they were taken.
        List<Hold> related = Lists.filter(
                holds,
                other -> other.account().subject().equals(hold.account().subject())
                        && other.account().resource().equals(hold.account().resource()));
        long paid = related.stream()
                .filter(other -> other.account().isWindow())
                .mapToLong(window -> window.creditIn(charge(window)))
                .sum();
        long before = related.stream()
                .filter(other -> other.account().isCredit())
                .takeWhile(other -> !other.equals(hold))
                .mapToLong(Hold::amount)
                .sum();
        return Math.max(0, Math.min(hold.amount(), paid - before));
    }

    Update writing() {
        return writingAmounts()
                .set("id", id)
                .set("subject", demand.subject().name())
                .set("content", content)
                .set(TOKEN, token)
                .set("at", atMillis)
                .set(DEADLINE, deadlineMillis)
                .set(
                        RESOURCES,
                        demand.lines().stream().map(Demand.Line::resource).collect(Collectors.joining(" ")));
    }

    /** Writes all that a growth changes. */
    Update writingAmounts() {
        Update update = new Update(key(hash)).set(STATUS, Texts.keyword(status)).set(HOLDS, text(holds));
        if (growths > 0) {
            update.set(GROWTHS, growths).set(REPLACED, replaced.isEmpty() ? null : text(replaced));
        }
        demand.lines().forEach(line -> update.set(AMOUNT + line.resource(), line.amount()));
        if (demand.lines().size() == 1) {
            update.set(AMOUNT, demand.lines().get(0).amount());
        }
        charges.forEach((resource, amount) -> update.set(CHARGE + resource, amount));
        return update;
    }

    private static long amountOf(Map<String, Long> amounts, String resource, long held) {
        return amounts.getOrDefault(resource, amounts.getOrDefault("", held));
    }

    private static Reservation parse(Item item) {
        List<Demand.Line> lines = Arrays.stream(item.text(RESOURCES).split(" "))
                .map(resource -> new Demand.Line(resource, item.number(AMOUNT + resource)))
                .toList();
        Map<String, Long> charges = new HashMap<>();
        item.namesAfter(CHARGE).forEach(resource -> charges.put(resource, item.number(CHARGE + resource)));

        return new Reservation(
                TableKeys.ownerOf(item.key()),
                item.text("id"),
                new Demand(Subject.parse(item.text("subject")), lines),
                item.text("content"),
                Texts.keyword(Status.values(), item.text(STATUS)),
                item.text(TOKEN),
                charges,
                item.number("at"),
                item.number(DEADLINE),
                holds(item.text(HOLDS)),
                item.number(GROWTHS),
                item.has(REPLACED) ? holds(item.text(REPLACED)) : List.of());
    }

    /** Holds as one attribute, with a line for each. */
    private static String text(List<Hold> holds) {
        var text = new StringJoiner("\n");
        for (Hold hold : holds) {
            AccountKey key = hold.account();
            String which = key.isCredit() ? CREDIT + key.credit() : Long.toString(key.windowStartMillis());
            text.add(String.join(
                    "\t", key.subject().name(), key.resource(), which, hold.lane(), hold.slot(), hold.value()));
        }
        return text.toString();
    }

    private static List<Hold> holds(String text) {
        return text.lines()
                .map(line -> line.split("\t", -1))
                .map(parts -> Hold.read(account(parts), parts[3], parts[4], parts[5]))
                .toList();
    }

    private static AccountKey account(String[] parts) {
        return parts[2].startsWith(CREDIT)
                ? AccountKey.of(new TableKeys.CreditParts(parts[0], parts[1], parts[2].substring(CREDIT.length())))
                : new AccountKey(new Subject(parts[0]), parts[1], Long.parseLong(parts[2]));
    }
}
