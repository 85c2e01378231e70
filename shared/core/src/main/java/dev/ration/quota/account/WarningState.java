package dev.ration.quota.account;

import dev.ration.flow.Time;
import dev.ration.notify.Notification;
import dev.ration.table.Item;
import dev.ration.table.Update;
import dev.ration.terms.Policy;
import dev.ration.terms.Terms;
import dev.ration.value.Amounts;
import java.util.ArrayList;
import java.util.List;

/**
 * What an account's holder has been told, and when its grace ends. {@link #next} holds the rules, with no I/O.
 *
 * @param warned the highest threshold that has been notified and not re-armed since
 * @param warnedLimit the limit that {@code warned} is a share of, or 0 if that is not on record
 * @param silentSeen the account's running total of silent charges when it was last reviewed
 */
record WarningState(int warned, long warnedLimit, long graceEndsAtMillis, boolean graceEnded, long silentSeen) {
    /** A level warns again only after falling this many points below the threshold. */
    private static final int REARM_POINTS = 5;

    /** A crossing that is noticed this soon after its window ended is still worth a notification. */
    private static final long LATE_MILLIS = 10 * Time.MINUTE;

    record Notice(Notification.Type type, int threshold) {}

    record Step(WarningState state, List<Notice> notices) {}

    static WarningState read(Item account) {
        return new WarningState(
                (int) account.number("warned"),
                account.number("warnedLimit"),
                account.number(Account.GRACE_ENDS_AT),
                account.flag("graceEnded"),
                account.number("silentSeen"));
    }

    Update write(Update update) {
        return update.set("warned", warned == 0 ? null : warned)
                .set("warnedLimit", warnedLimit == 0 ? null : warnedLimit)
                .set(Account.GRACE_ENDS_AT, graceEndsAtMillis == 0 ? null : graceEndsAtMillis)
                .set("graceEnded", graceEnded ? true : null)
                .set("silentSeen", silentSeen == 0 ? null : silentSeen);
    }

    /**
     * The state follows what is used. Notices are only for what would have happened without the silent charges too.
     *
     * @param credited whether the subject has credit left, and so is not in grace
     */
    Step next(Terms terms, long used, long silent, boolean credited, long nowMillis) {
        Step step = follow(terms, used, silent, credited, nowMillis);
        if (silent == silentSeen) {
            return step;
        }
        List<Notice> anyway = follow(terms, used - (silent - silentSeen), silent, credited, nowMillis).notices;
        return new Step(
                step.state, step.notices.stream().filter(anyway::contains).toList());
    }

    private Step follow(Terms terms, long used, long silent, boolean credited, long nowMillis) {
        Policy policy = terms.policy();
        long windowEnd = terms.window().endMillis();
        List<Notice> notices = new ArrayList<>(0);
        if (nowMillis - LATE_MILLIS >= windowEnd) {
            return new Step(this, notices);
        }
        int highest = terms.isShadow() ? warned : stillWarned(terms, used);
        if (policy != null && terms.isEnforced()) {
            int reached = terms.warning(used);
            for (int threshold : policy.thresholds()) {
                if (threshold > highest && threshold <= reached) {
                    notices.add(new Notice(Notification.Type.THRESHOLD, threshold));
                }
            }
            highest = Math.max(highest, reached);
        }
        boolean sameWarning = highest == warned && (warnedLimit == 0 || terms.isShadow());
        long itsLimit = highest == 0 ? 0 : sameWarning ? warnedLimit : terms.limit();
        if (nowMillis >= windowEnd) {
            return new Step(new WarningState(highest, itsLimit, graceEndsAtMillis, graceEnded, silent), notices);
        }
        if (policy == null || !terms.isEnforced() || used <= terms.limit() || credited) {
            if (graceEndsAtMillis != 0 && !terms.isShadow()) {
                notices.add(new Notice(Notification.Type.RECOVERED, 0));
            }
            return new Step(new WarningState(highest, itsLimit, 0, false, silent), notices);
        }
        long endsAt = terms.graceEnd(graceEndsAtMillis, nowMillis);
        boolean ended = graceEnded || nowMillis >= endsAt;
        if (ended ? !graceEnded : graceEndsAtMillis == 0) {
            notices.add(new Notice(ended ? Notification.Type.GRACE_ENDED : Notification.Type.GRACE_STARTED, 0));
        }
        return new Step(new WarningState(highest, itsLimit, endsAt, ended, silent), notices);
    }

    /** The highest threshold that needs no new warning. A raised limit re-arms those that the old one did not reach. */
    private int stillWarned(Terms terms, long used) {
        Policy policy = terms.policy();
        if (warned == 0 || policy == null || terms.limit() == Amounts.UNLIMITED) {
            return 0;
        }
        if (warnedLimit != 0 && terms.limit() > warnedLimit) {
            long told = Math.max(warnedLimit, (warnedLimit * warned + 99) / 100);
            boolean stillOver = graceEndsAtMillis != 0 && used > terms.limit();
            return Math.min(warned, terms.warning(stillOver ? used : Math.min(used, told)));
        }
        // In a window only a raise re-arms, and with no limit on record a wide gap is the only sign of one.
        if ((terms.window().ends() && warnedLimit != 0) || !isClearlyBelow(warned, terms.limit(), used)) {
            return warned;
        }
        return policy.thresholds().stream()
                .filter(threshold -> threshold < warned && !isClearlyBelow(threshold, terms.limit(), used))
                .reduce(0, Math::max);
    }

    private static boolean isClearlyBelow(int threshold, long limit, long used) {
        return used <= 0 || used < (limit * (threshold - Math.min(REARM_POINTS, threshold / 2)) + 99) / 100;
    }
}
