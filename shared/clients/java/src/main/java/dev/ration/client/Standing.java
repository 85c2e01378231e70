package dev.ration.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Where one account stands. Amounts are base units.
 *
 * @param unit {@code bytes} or {@code count}
 * @param limit with live grants; null, like {@code remaining}, when there is none
 * @param warning the highest threshold reached, in percent, or 0
 * @param state {@code within}, {@code grace} or {@code enforced}
 * @param available what the subject could take now, its ancestors counted; null when nothing bounds it
 * @param resetsAt null for a level
 * @param credit what is left of its credits, which {@code available} includes
 * @param fromCredit the part of {@code used} that credits paid
 * @param allowance what may be allowed in an outage; null when nothing bounds it
 */
public record Standing(
        String subject,
        String resource,
        String unit,
        @Nullable Long limit,
        long used,
        long reserved,
        @Nullable Long remaining,
        int warning,
        String state,
        @Nullable Long available,
        @Nullable String limitedBy,
        @Nullable Instant resetsAt,
        @Nullable Instant graceEndsAt,
        long credit,
        long fromCredit,
        @Nullable Long allowance) {
    /** Most standings end their window at one of a few instants, and parsing one costs more than all the other fields. */
    private static final AtomicReferenceArray<Map.Entry<String, Instant>> INSTANTS = new AtomicReferenceArray<>(61);

    /** The last standings of 100,000 accounts are kept, so they share their words, which spares the collector. */
    private static final AtomicReferenceArray<String> WORDS = new AtomicReferenceArray<>(251);

    /** With no credits and no allowance. */
    public Standing(
            String subject,
            String resource,
            String unit,
            @Nullable Long limit,
            long used,
            long reserved,
            @Nullable Long remaining,
            int warning,
            String state,
            @Nullable Long available,
            @Nullable String limitedBy,
            @Nullable Instant resetsAt,
            @Nullable Instant graceEndsAt) {
        this(
                subject,
                resource,
                unit,
                limit,
                used,
                reserved,
                remaining,
                warning,
                state,
                available,
                limitedBy,
                resetsAt,
                graceEndsAt,
                0,
                0,
                0L);
    }

    public static Standing read(JsonNode json) {
        String subject = json.path("subject").asText();
        String limitedBy = json.path("limitedBy").textValue();
        return new Standing(
                subject,
                word(json.path("resource")),
                word(json.path("unit")),
                amount(json.path("limit")),
                json.path("used").asLong(),
                json.path("reserved").asLong(),
                amount(json.path("remaining")),
                json.path("warning").asInt(),
                word(json.path("state")),
                amount(json.path("available")),
                subject.equals(limitedBy) ? subject : limitedBy,
                instant(json.path("resetsAt")),
                instant(json.path("graceEndsAt")),
                json.path("credit").asLong(),
                json.path("fromCredit").asLong(),
                json.has("allowance") ? amount(json.path("allowance")) : Long.valueOf(0));
    }

    static List<Standing> readAll(JsonNode array) {
        return array.size() == 1
                ? List.of(read(array.get(0)))
                : array.valueStream().map(Standing::read).toList();
    }

    boolean differsOnlyInUsage(Standing other) {
        return other.equals(withUsage(
                other.used, requireNonNullElse(other.remaining, 0L), requireNonNullElse(other.available, 0L)));
    }

    /** What nothing bounds stays so. */
    Standing withUsage(long newUsed, long newRemaining, long newAvailable) {
        return new Standing(
                subject,
                resource,
                unit,
                limit,
                newUsed,
                reserved,
                remaining == null ? null : newRemaining,
                warning,
                state,
                available == null ? null : newAvailable,
                limitedBy,
                resetsAt,
                graceEndsAt,
                credit,
                fromCredit,
                allowance);
    }

    private static String word(JsonNode json) {
        String word = json.asText();
        int place = Math.floorMod(word.hashCode(), WORDS.length());
        String known = WORDS.get(place);
        if (word.equals(known)) {
            return known;
        }
        WORDS.set(place, word);
        return word;
    }

    private static @Nullable Long amount(JsonNode json) {
        return json.isNumber() ? json.asLong() : null;
    }

    static @Nullable Instant instant(JsonNode json) {
        if (!json.isTextual()) {
            return null;
        }
        String text = json.asText();
        int place = Math.floorMod(text.hashCode(), INSTANTS.length());
        Map.Entry<String, Instant> known = INSTANTS.get(place);
        if (known == null || !known.getKey().equals(text)) {
            known = Map.entry(text, OffsetDateTime.parse(text).toInstant());
            INSTANTS.set(place, known);
        }
        return known.getValue();
    }
}
