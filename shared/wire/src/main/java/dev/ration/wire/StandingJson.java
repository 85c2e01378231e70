package dev.ration.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.ration.policy.Resource;
import dev.ration.policy.Terms;
import dev.ration.quota.Decision;
import dev.ration.quota.Standing;
import dev.ration.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import java.io.IOException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

import com.fasterxml.jackson.core.io.JsonStringEncoder;

/**
 * Standings and decisions. They are most of what the service writes, so their text is put together directly: only a
 * subject can need escaping, and the standing that leads a decision is written once and used twice.
 */
public final class StandingJson {
    private static final Map<Standing.State, String> STATES = keywords(Standing.State.class);
    private static final Map<Resource.Unit, String> UNITS = keywords(Resource.Unit.class);

    /** Most standings end their window at one of a few instants. */
    private static final AtomicReferenceArray<Spelt> INSTANTS = new AtomicReferenceArray<>(61);

    private record Spelt(long millis, String text) {}

    private StandingJson() {}

    /** A whole object. */
    public static void decision(StringBuilder out, Decision decision) {
        verdict(out.append("{\"allowed\":"), decision);
        out.append('}');
    }

    /** As fields of an object that the caller has opened. */
    public static void decision(JsonGenerator out, Decision decision) throws IOException {
        var text = new StringBuilder();
        verdict(text, decision);
        raw(out, "allowed", text);
    }

    /** The subject's own standing at top level, and all of them in {@code standings}. */
    public static void standings(JsonGenerator out, List<Standing> standings) throws IOException {
        if (!standings.isEmpty()) {
            var text = new StringBuilder();
            standing(text, standings.get(0));
            raw(out, "subject", text);
        }
        array(out, "standings", standings);
    }

    public static void array(JsonGenerator out, String name, List<Standing> standings) throws IOException {
        var text = new StringBuilder();
        array(text, standings, null);
        raw(out, name, text);
    }

    /** The text is a field's value, and may go on with further fields. */
    private static void raw(JsonGenerator out, String name, StringBuilder text) throws IOException {
        out.writeFieldName(name);
        out.writeRawValue(text.toString());
    }

    /** From the value of {@code allowed} on. */
    @SuppressWarnings("ReferenceEquality") // The leading standing is one of the list's own.
    private static void verdict(StringBuilder out, Decision decision) {
        if (decision instanceof Decision.Allowed allowed) {
            out.append("true");
            out.append(allowed.wouldRefuse() ? ",\"wouldRefuse\":true" : "");
            out.append(allowed.degraded() ? ",\"degraded\":true" : "");
        } else if (decision instanceof Decision.Refused refused) {
            out.append("false,\"code\":\"quota-exceeded\",\"shortfall\":").append(refused.shortfall());
        }
        int start = out.append(",\"subject\":").length();
        standing(out, decision.standing());
        String leading = out.substring(start);
        List<Standing> standings = decision.standings();
        array(out.append(",\"standings\":"), standings, standings.get(0) == decision.standing() ? leading : null);
    }

    private static void array(StringBuilder out, List<Standing> standings, @Nullable String first) {
        out.append('[');
        for (int i = 0; i < standings.size(); i++) {
            out.append(i == 0 ? "{\"subject\":" : ",{\"subject\":");
            if (i == 0 && first != null) {
                out.append(first);
            } else {
                standing(out, standings.get(i));
            }
            out.append('}');
        }
        out.append(']');
    }

    /** From the value of {@code subject} on. */
    private static void standing(StringBuilder out, Standing standing) {
        Terms terms = standing.terms();
        subject(out, terms.subject());
        out.append(",\"resource\":\"").append(terms.resource().name());
        out.append("\",\"unit\":\"").append(UNITS.get(terms.resource().unit()));
        amount(out.append("\",\"limit\":"), terms.limit());
        out.append(",\"used\":").append(standing.used());
        out.append(",\"reserved\":").append(standing.reserved());
        amount(out.append(",\"remaining\":"), standing.remaining());
        out.append(",\"warning\":").append(standing.warning());
        out.append(",\"state\":\"").append(STATES.get(standing.state()));
        amount(out.append("\",\"available\":"), standing.available());
        subject(out.append(",\"limitedBy\":"), standing.limitedBy());
        out.append(",\"resetsAt\":")
                .append(terms.window().ends() ? instant(terms.window().endMillis()) : "null");
        out.append(",\"graceEndsAt\":")
                .append(standing.graceEndsAtMillis() == 0 ? "null" : instant(standing.graceEndsAtMillis()));
    }

    /** A subject holds no control characters. */
    private static void subject(StringBuilder out, @Nullable Subject subject) {
        if (subject == null) {
            out.append("null");
        } else if (subject.name().indexOf('"') < 0 && subject.name().indexOf('\\') < 0) {
            out.append('"').append(subject.name()).append('"');
        } else {
            JsonStringEncoder.getInstance().quoteAsString(subject.name(), out.append('"'));
            out.append('"');
        }
    }

    private static void amount(StringBuilder out, long amount) {
        if (amount == Amounts.UNLIMITED) {
            out.append("null");
        } else {
            out.append(amount);
        }
    }

    private static String instant(long millis) {
        int place = Math.floorMod(millis, INSTANTS.length());
        Spelt spelt = INSTANTS.get(place);
        if (spelt == null || spelt.millis() != millis) {
            spelt = new Spelt(millis, '"' + Texts.instant(millis) + '"');
            INSTANTS.set(place, spelt);
        }
        return spelt.text();
    }

    private static <E extends Enum<E>> Map<E, String> keywords(Class<E> type) {
        Map<E, String> keywords = new EnumMap<>(type);
        EnumSet.allOf(type).forEach(constant -> keywords.put(constant, Texts.keyword(constant)));
        return keywords;
    }
}
