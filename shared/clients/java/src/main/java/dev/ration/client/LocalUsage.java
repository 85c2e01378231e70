package dev.ration.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Usage that this process allowed by itself and must report, once.
 *
 * <p>It goes as a consume under its key, which takes no second effect if an earlier attempt landed, and which answers
 * with fresh standings. A consume cannot count past the limit or in a window that has ended, so then it goes as events.
 * It changes from the one to the other only when the consume is known not to have counted.
 */
final class LocalUsage {
    /** A consume sent this close to the end of its window might land in the next. */
    private static final long MARGIN_MILLIS = 1000;

    private final String key;
    private final Demand demand;
    private final List<Chain> chains;
    private final long atMillis;
    private boolean keyMayBeUsed;
    private boolean asEvents;
    private boolean timed = true;

    LocalUsage(String key, Demand demand, List<Chain> chains, long atMillis, boolean keyMayBeUsed) {
        this.key = key;
        this.demand = demand;
        this.chains = chains;
        this.atMillis = atMillis;
        this.keyMayBeUsed = keyMayBeUsed;
    }

    String key() {
        return key;
    }

    Demand demand() {
        return demand;
    }

    /** The answer to a caller who uses the key again before this is reported. */
    Decision repeat(Demand again) {
        if (!again.equals(demand)) {
            throw new RationException(422, "id-reused", "The key " + key + " was already used with other content");
        }
        return Chain.degraded(chains);
    }

    boolean goesAsEvents(long nowMillis) {
        asEvents |= !keyMayBeUsed && chains.stream().anyMatch(chain -> chain.endsBy(nowMillis + MARGIN_MILLIS));
        return asEvents;
    }

    void consumeMayHaveLanded() {
        keyMayBeUsed = true;
    }

    void consumeWasRefused() {
        asEvents = true;
    }

    /** Leaves the time to the service, for when it will not take this clock's. False if that was tried. */
    boolean dropTime() {
        boolean had = timed;
        timed = false;
        return had;
    }

    List<Map<String, Object>> events() {
        List<Map<String, Object>> events = new ArrayList<>();
        for (Map<String, Object> item : demand.items()) {
            Map<String, Object> event = new TreeMap<>(item);
            event.put(
                    "id",
                    UUID.nameUUIDFromBytes((key + "/" + item.get("resource")).getBytes(UTF_8))
                            .toString());
            event.put("subject", demand.subject());
            if (timed) {
                event.put("time", Instant.ofEpochMilli(atMillis).toString());
            }
            events.add(event);
        }
        return events;
    }

    /** Gives the share or the allowance back. */
    void settle() {
        for (Chain chain : chains) {
            long amount = demand.of(chain.resource());
            if (asEvents) {
                chain.lowerAvailable(amount);
            }
            chain.addUnreported(-amount);
        }
    }

    @Override
    public String toString() {
        return demand.subject() + " used " + demand.amounts() + " at " + Instant.ofEpochMilli(atMillis) + " (key " + key
                + ")";
    }
}
