package dev.ration.rate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;

/**
 * An estimate that has been counted, with all that it takes to change it. It names nobody.
 *
 * @param content a hash of the call, which a repeat must match
 * @param api {@code *} for one that was stored without it
 * @param cost the estimate, and after a commit the real cost
 * @param slot as it was taken. A lease's ends when the lease stops being usable
 */
public record RateReservation(
        String content,
        String api,
        Status status,
        long cost,
        long expiresAtMillis,
        RateEntry.Slot slot,
        List<Counted> counted) {
    public enum Status {
        HELD,
        COMMITTED,
        RELEASED,
        /** Never stored: it is one that is still held after its deadline. */
        EXPIRED
    }

    /** @param alone Redis was down, so the process that took the reservation counted it */
    record Counted(RateEntry entry, List<Long> atMillis, boolean alone) {}

    public Status statusAt(long nowMillis) {
        return status == Status.HELD && nowMillis >= expiresAtMillis ? Status.EXPIRED : status;
    }

    RateReservation ended(Status how, long finalCost) {
        return new RateReservation(content, api, how, finalCost, expiresAtMillis, slot, counted);
    }

    RateReservation until(long deadlineMillis) {
        return new RateReservation(content, api, status, cost, deadlineMillis, slot, counted);
    }

    /** Words with spaces between them. This is the stored format. */
    String text() {
        var words = new StringJoiner(" ");
        add(
                words,
                content + "/" + URLEncoder.encode(api, UTF_8),
                status,
                cost,
                expiresAtMillis,
                slot.holder(),
                slot.untilMillis(),
                slot.lease());
        for (Counted each : counted) {
            List<Limit> limits = each.entry().limits().finite();
            add(words, each.entry().counter(), each.entry().cost(), each.alone(), limits.size());
            for (int i = 0; i < limits.size(); i++) {
                Limit limit = limits.get(i);
                add(words, limit.limit(), limit.perMillis(), limit.algorithm(), limit.burst(), limit.counts());
                add(words, each.atMillis().get(i));
            }
        }
        return words.toString();
    }

    static RateReservation parse(String text) {
        Iterator<String> words = List.of(text.split(" ")).iterator();
        String[] first = words.next().split("/", 2);
        String api = first.length > 1 ? URLDecoder.decode(first[1], UTF_8) : RuleScope.ANY_API;
        Status status = Status.valueOf(words.next());
        long cost = number(words);
        long expiresAt = number(words);
        var slot = new RateEntry.Slot(words.next(), number(words), Boolean.parseBoolean(words.next()));
        List<Counted> counted = new ArrayList<>();
        while (words.hasNext()) {
            counted.add(counted(words, slot));
        }
        return new RateReservation(first[0], api, status, cost, expiresAt, slot, counted);
    }

    private static Counted counted(Iterator<String> words, RateEntry.Slot slot) {
        String counter = words.next();
        long estimate = number(words);
        boolean alone = Boolean.parseBoolean(words.next());
        List<Limit> limits = new ArrayList<>();
        List<Long> atMillis = new ArrayList<>();
        for (long left = number(words); left > 0; left--) {
            limits.add(new Limit(
                    "",
                    number(words),
                    number(words),
                    Limit.Algorithm.valueOf(words.next()),
                    number(words),
                    Limit.Counts.valueOf(words.next())));
            atMillis.add(number(words));
        }
        return new Counted(
                new RateEntry(counter, new Limits(limits), estimate, RateEntry.Mode.ORDINARY, slot), atMillis, alone);
    }

    private static long number(Iterator<String> words) {
        return Long.parseLong(words.next());
    }

    private static void add(StringJoiner words, Object... more) {
        for (Object word : more) {
            words.add(word.toString());
        }
    }
}
