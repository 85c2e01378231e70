package dev.ration.wire;

import static dev.ration.wire.JsonText.literal;
import static java.util.Objects.requireNonNull;

import dev.ration.quota.Decision;
import dev.ration.quota.Standing;
import dev.ration.quota.Standing.CreditFigures;
import dev.ration.terms.Resource;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Standings and decisions. They are most of what the service writes, so they are put together from ready-made bytes,
 * and the standing that leads a decision is written once and used twice. With Jackson's generator, the benchmark's
 * consume-array row is 14% slower and takes 32% more of the server's CPU.
 */
public final class StandingJson {
    private static final byte[] ALLOWED = literal("\"allowed\":");
    private static final byte[] NULL = literal("null");
    private static final byte[] WOULD_REFUSE = literal(",\"wouldRefuse\":true");
    private static final byte[] DEGRADED = literal(",\"degraded\":true");
    private static final byte[] REFUSED = literal("false,\"code\":\"quota-exceeded\",\"shortfall\":");
    private static final byte[] ALLOWANCE = literal(",\"allowance\":");
    private static final byte[] STANDINGS = literal(",\"standings\":");
    private static final byte[] SUBJECT = literal("\"subject\":");
    private static final byte[] RESOURCE = literal(",\"resource\":");
    private static final Map<Resource.Unit, byte[]> UNIT_LIMIT =
            each(Resource.Unit.class, ",\"unit\":\"", "\",\"limit\":");
    private static final byte[] USED = literal(",\"used\":");
    private static final byte[] RESERVED = literal(",\"reserved\":");
    private static final byte[] CREDIT = literal(",\"credit\":");
    private static final byte[] FROM_CREDIT = literal(",\"fromCredit\":");
    private static final byte[] NO_CREDIT = literal(",\"credit\":0,\"fromCredit\":0");
    private static final byte[] REMAINING = literal(",\"remaining\":");
    private static final byte[] WARNING = literal(",\"warning\":");
    private static final Map<Standing.State, byte[]> STATE_AVAILABLE =
            each(Standing.State.class, ",\"state\":\"", "\",\"available\":");
    private static final byte[] LIMITED_BY = literal(",\"limitedBy\":");
    private static final byte[] RESETS_AT = literal(",\"resetsAt\":");
    private static final byte[] GRACE_ENDS_AT = literal(",\"graceEndsAt\":");

    /** Most standings end their window at one of a few instants. */
    private static final int KEPT_INSTANTS = 61;

    private static final AtomicReferenceArray<Map.Entry<Long, byte[]>> INSTANTS =
            new AtomicReferenceArray<>(KEPT_INSTANTS);

    private StandingJson() {}

    /** The subject's own standing in the answer itself, and all of them in {@code standings}. */
    public static void standings(JsonText out, List<Standing> standings) {
        if (!standings.isEmpty()) {
            standing(out.put(SUBJECT), standings.get(0));
            out.put(',');
        }
        array(out.first("standings"), standings);
    }

    public static void array(JsonText out, List<Standing> standings) {
        array(out, standings, 0, 0);
    }

    /** As fields of an object that the caller has opened. */
    public static void decision(JsonText out, Decision decision) {
        decision(out, decision, false);
    }

    /** If {@code brief}, one that allows does not lead with the first of its standings, and so is half as long */
    @SuppressWarnings("ReferenceEquality") // The leading standing is one of the list's own.
    public static void decision(JsonText out, Decision decision, boolean brief) {
        out.put(ALLOWED);
        if (decision instanceof Decision.Allowed allowed) {
            out.flag(true);
            if (allowed.wouldRefuse()) {
                out.put(WOULD_REFUSE);
            }
            if (allowed.degraded()) {
                out.put(DEGRADED);
            }
            if (brief) {
                array(out.put(STANDINGS), decision.standings());
                return;
            }
        } else if (decision instanceof Decision.Refused refused) {
            out.put(REFUSED).number(refused.shortfall());
        }
        int from = out.put(',').put(SUBJECT).position();
        standing(out, decision.standing());
        int to = decision.standings().get(0) == decision.standing() ? out.position() : from;
        array(out.put(STANDINGS), decision.standings(), from, to);
    }

    /** The first standing is copied from between the two positions, if they differ. */
    private static void array(JsonText out, List<Standing> standings, int firstFrom, int firstTo) {
        out.put('[');
        for (int i = 0; i < standings.size(); i++) {
            (i == 0 ? out : out.put(',')).put('{').put(SUBJECT);
            if (i == 0 && firstFrom < firstTo) {
                out.repeat(firstFrom, firstTo);
            } else {
                standing(out, standings.get(i));
            }
            amount(out.put(ALLOWANCE), standings.get(i).terms().allowance());
            if (standings.get(i).degraded()) {
                out.put(DEGRADED);
            }
            out.put('}');
        }
        out.put(']');
    }

    /** From the value of {@code subject} on. */
    private static void standing(JsonText out, Standing standing) {
        Terms terms = standing.terms();
        Subject limitedBy = standing.limitedBy();
        out.string(terms.subject().name());
        out.put(RESOURCE).string(terms.resource().name());
        amount(out.put(requireNonNull(UNIT_LIMIT.get(terms.resource().unit()))), terms.limit());
        out.put(USED).number(standing.used());
        out.put(RESERVED).number(standing.reserved());
        amount(out.put(REMAINING), standing.remaining());
        CreditFigures credit = standing.credit();
        if (credit.remaining() == 0 && credit.used() == 0) {
            out.put(NO_CREDIT);
        } else {
            out.put(CREDIT).number(credit.remaining()).put(FROM_CREDIT).number(credit.used());
        }
        out.put(WARNING).number(standing.warning());
        amount(out.put(requireNonNull(STATE_AVAILABLE.get(standing.state()))), standing.available());
        if (limitedBy == null) {
            out.put(LIMITED_BY).put(NULL);
        } else {
            out.put(LIMITED_BY).string(limitedBy.name());
        }
        out.put(RESETS_AT).put(terms.window().ends() ? instant(terms.window().endMillis()) : NULL);
        out.put(GRACE_ENDS_AT).put(standing.graceEndsAtMillis() == 0 ? NULL : instant(standing.graceEndsAtMillis()));
    }

    private static void amount(JsonText out, long amount) {
        if (amount == Amounts.UNLIMITED) {
            out.put(NULL);
        } else {
            out.number(amount);
        }
    }

    private static byte[] instant(long millis) {
        int place = Math.floorMod(millis, KEPT_INSTANTS);
        Map.Entry<Long, byte[]> spelt = INSTANTS.get(place);
        if (spelt == null || spelt.getKey() != millis) {
            spelt = Map.entry(millis, literal('"' + Texts.instant(millis) + '"'));
            INSTANTS.set(place, spelt);
        }
        return spelt.getValue();
    }

    private static <E extends Enum<E>> Map<E, byte[]> each(Class<E> type, String before, String after) {
        Map<E, byte[]> literals = new EnumMap<>(type);
        EnumSet.allOf(type)
                .forEach(constant -> literals.put(constant, literal(before + Texts.keyword(constant) + after)));
        return literals;
    }
}
