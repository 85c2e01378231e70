package dev.ration.notify;

import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Update;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;

/**
 * Something that happened to an account and that people should hear of. The id is the same however often it is
 * derived. A figure that does not apply is 0, and {@code limit} may be {@link Amounts#UNLIMITED}.
 *
 * @param ceiling what usage may grow to during grace; under a hard limit, the limit
 * @param overtaken whether the same change reached a higher threshold too, so that a person need not hear of this one
 * @param credit what was left of the subject's credits
 */
public record Notification(
        String id,
        Type type,
        Subject subject,
        String resource,
        Resource.Unit unit,
        int threshold,
        long used,
        long limit,
        long atMillis,
        long graceEndsAtMillis,
        long resetsAtMillis,
        long ceiling,
        boolean overtaken,
        long credit) {
    public enum Type {
        THRESHOLD,
        GRACE_STARTED,
        GRACE_ENDED,
        RECOVERED,
        CREDIT_LOW,
        CREDIT_SPENT
    }

    static Notification read(Item item) {
        return new Notification(
                item.text("id"),
                Texts.keyword(Type.values(), item.text("type")),
                Subject.parse(item.text("subject")),
                item.text("resource"),
                Texts.keyword(Resource.Unit.values(), item.text("unit")),
                (int) item.number("threshold"),
                item.number("used"),
                item.number("limit", Amounts.UNLIMITED),
                item.number("at"),
                item.number("graceEndsAt"),
                item.number("resetsAt"),
                item.number("ceiling"),
                item.flag("overtaken"),
                item.number("credit"));
    }

    Update writeTo(Key key) {
        return new Update(key)
                .set("id", id)
                .set("type", Texts.keyword(type))
                .set("subject", subject.name())
                .set("resource", resource)
                .set("unit", Texts.keyword(unit))
                .set("threshold", threshold)
                .set("used", used)
                .set("limit", limit == Amounts.UNLIMITED ? null : limit)
                .set("at", atMillis)
                .set("graceEndsAt", graceEndsAtMillis)
                .set("resetsAt", resetsAtMillis)
                .set("ceiling", type == Type.GRACE_STARTED ? ceiling : null)
                .set("overtaken", overtaken ? true : null)
                .set("credit", credit == 0 ? null : credit);
    }
}
