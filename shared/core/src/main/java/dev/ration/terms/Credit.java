package dev.ration.terms;

import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A prepaid balance of one resource, as it was given. What is left of it is in its account.
 *
 * @param validUntilMillis {@link Time#NEVER} if it does not expire
 * @param account names its account. It is drawn anew, so an id that is used again never meets an old balance
 * @param number rises with each credit that the subject is given
 * @param balance what the subject had of the resource once this was given, which a warning's share is taken of
 */
public record Credit(
        String id,
        Subject subject,
        String resource,
        long amount,
        long validUntilMillis,
        String reason,
        String account,
        long number,
        long givenAtMillis,
        long balance) {
    public static final Comparator<Credit> SPENDING_ORDER = Comparator.comparingLong(Credit::validUntilMillis)
            .thenComparingLong(Credit::number)
            .thenComparing(Credit::id);

    public Key key() {
        return TableKeys.credit(subject.name(), id);
    }

    public static Credit read(Item item) {
        return new Credit(
                item.text("id"),
                Subject.parse(item.text("subject")),
                item.text("resource"),
                item.number("amount"),
                item.has("validUntil") ? Texts.instantMillis(item.text("validUntil")) : Time.NEVER,
                item.text("reason"),
                item.text("account"),
                item.number("number"),
                item.number("givenAt"),
                item.number("balance"));
    }

    public Update writing() {
        return new Update(key())
                .setAll(fields())
                .set("account", account)
                .set("number", number)
                .set("givenAt", givenAtMillis)
                .set("balance", balance);
    }

    /** What its giver chose. */
    public Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", id);
        fields.put("subject", subject.name());
        fields.put("resource", resource);
        fields.put("amount", amount);
        if (validUntilMillis != Time.NEVER) {
            fields.put("validUntil", Texts.instant(validUntilMillis));
        }
        fields.put("reason", reason);
        return fields;
    }
}
