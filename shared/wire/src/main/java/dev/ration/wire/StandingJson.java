package dev.ration.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.ration.policy.Terms;
import dev.ration.quota.Decision;
import dev.ration.quota.Standing;
import dev.ration.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import java.io.IOException;
import java.util.List;

/** Standings and decisions, written as fields of an object that the caller has opened. */
public final class StandingJson {
    private StandingJson() {}

    public static void decision(JsonGenerator out, Decision decision) throws IOException {
        out.writeBooleanField("allowed", decision instanceof Decision.Allowed);
        if (decision instanceof Decision.Refused refused) {
            out.writeStringField("code", "quota-exceeded");
            out.writeNumberField("shortfall", refused.shortfall());
        }
        if (decision instanceof Decision.Allowed allowed && allowed.wouldRefuse()) {
            out.writeBooleanField("wouldRefuse", true);
        }
        if (decision instanceof Decision.Allowed allowed && allowed.degraded()) {
            out.writeBooleanField("degraded", true);
        }
        standing(out, decision.standing());
        array(out, "standings", decision.standings());
    }

    /** The subject's own standing at top level, and all of them in {@code standings}. */
    public static void standings(JsonGenerator out, List<Standing> standings) throws IOException {
        if (!standings.isEmpty()) {
            standing(out, standings.get(0));
        }
        array(out, "standings", standings);
    }

    public static void array(JsonGenerator out, String name, List<Standing> standings) throws IOException {
        out.writeArrayFieldStart(name);
        for (Standing standing : standings) {
            out.writeStartObject();
            standing(out, standing);
            out.writeEndObject();
        }
        out.writeEndArray();
    }

    private static void standing(JsonGenerator out, Standing standing) throws IOException {
        Terms terms = standing.terms();
        Subject limitedBy = standing.limitedBy();
        out.writeStringField("subject", terms.subject().name());
        out.writeStringField("resource", terms.resource().name());
        out.writeStringField("unit", Texts.keyword(terms.resource().unit()));
        amount(out, "limit", terms.limit());
        out.writeNumberField("used", standing.used());
        out.writeNumberField("reserved", standing.reserved());
        amount(out, "remaining", standing.remaining());
        out.writeNumberField("warning", standing.warning());
        out.writeStringField("state", Texts.keyword(standing.state()));
        amount(out, "available", standing.available());
        out.writeStringField("limitedBy", limitedBy == null ? null : limitedBy.name());
        out.writeStringField(
                "resetsAt", terms.window().ends() ? Texts.instant(terms.window().endMillis()) : null);
        out.writeStringField(
                "graceEndsAt", standing.graceEndsAtMillis() == 0 ? null : Texts.instant(standing.graceEndsAtMillis()));
    }

    private static void amount(JsonGenerator out, String name, long amount) throws IOException {
        if (amount == Amounts.UNLIMITED) {
            out.writeNullField(name);
        } else {
            out.writeNumberField(name, amount);
        }
    }
}
