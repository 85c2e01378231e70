package dev.ration.quota.report;

import dev.ration.table.Item;
import dev.ration.table.Update;
import dev.ration.terms.Window;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * An account as the index has it.
 *
 * @param limit as history gives it, or {@link Amounts#UNLIMITED}
 */
public record ReportRow(
        Subject subject, @Nullable Subject parent, Window window, long used, long fromCredit, long limit) {
    static final String SUBJECT = "subject";

    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    static ReportRow read(Item entry) {
        String parent = entry.optionalText(Profile.PARENT);
        return new ReportRow(
                new Subject(entry.text(SUBJECT)),
                parent == null ? null : new Subject(parent),
                entry.has("end") ? new Window(entry.number("start"), entry.number("end")) : Window.FOREVER,
                entry.number("used"),
                entry.number("fromCredit"),
                entry.number("limit", Amounts.UNLIMITED));
    }

    Update write(Update entry) {
        return entry.set(SUBJECT, subject.name())
                .set(Profile.PARENT, parent == null ? null : parent.name())
                .set("start", window.ends() ? window.startMillis() : null)
                .set("end", window.ends() ? window.endMillis() : null)
                .set("used", used)
                .set("fromCredit", fromCredit == 0 ? null : fromCredit)
                .set("limit", isLimited() ? limit : null);
    }

    public ReportRow under(long otherLimit) {
        return new ReportRow(subject, parent, window, used, fromCredit, otherLimit);
    }

    /** What the limit judges, and a share is of. */
    public long judged() {
        return Math.max(0, used - fromCredit);
    }

    public boolean isLimited() {
        return limit != Amounts.UNLIMITED;
    }

    /** Of the limit, as a percentage rounded down. Null with no limit, or one of 0. */
    public @Nullable BigDecimal share() {
        return !isLimited() || limit == 0
                ? null
                : BigDecimal.valueOf(judged())
                        .multiply(HUNDRED)
                        .divide(BigDecimal.valueOf(limit), 2, RoundingMode.DOWN);
    }

    /** Any usage at all is infinitely far over a limit of 0. */
    double fraction() {
        return judged() == 0 ? 0 : (double) judged() / limit;
    }

    boolean reaches(BigDecimal percent) {
        return isLimited()
                && (judged() > 0 || percent.signum() == 0)
                && BigDecimal.valueOf(judged()).multiply(HUNDRED).compareTo(percent.multiply(BigDecimal.valueOf(limit)))
                        >= 0;
    }
}
