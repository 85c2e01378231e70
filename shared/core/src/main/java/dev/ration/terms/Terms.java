package dev.ration.terms;

import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What binds one account at one instant.
 *
 * @param policy the narrowest real one, or else a shadow one; null for an account that is counted but not limited
 * @param limit with live grants, or {@link Amounts#UNLIMITED}
 * @param ceiling what a soft limit allows during grace; for a hard limit, the limit
 * @param shadowBound what a shadow policy would let usage grow to, or {@link Amounts#UNLIMITED}
 * @param windowOpen false until the window is on record; see {@link OpenWindow}
 * @param credits those that were valid in the window or later, in the order of spending; none without a real policy
 */
public record Terms(
        Profile profile,
        Resource resource,
        @Nullable Policy policy,
        long limit,
        long ceiling,
        long shadowBound,
        Window window,
        boolean windowOpen,
        List<Credit> credits) {
    private static final long MOST_BYTES_IN_AN_OUTAGE = 100_000_000;

    /** The limit is that of {@code nowMillis}, and the window that of {@code atMillis}. */
    static Terms of(
            PolicySet policySet,
            SubjectRecord subjectRecord,
            Resource resource,
            @Nullable String plan,
            @Nullable LocalDate anchor,
            long atMillis,
            long nowMillis) {
        long granted = 0;
        for (Grant grant : subjectRecord.grants()) {
            if (nowMillis < grant.validUntilMillis() && grant.resource().equals(resource.name())) {
                granted = Amounts.sum(granted, grant.amount());
            }
        }
        PolicySet.Applicable applicable = policySet.applicable(subjectRecord, plan, resource.name());
        Policy shadow = applicable.shadow();
        Policy policy = applicable.real() != null ? applicable.real() : shadow;
        // No grace clock starts for a shadow policy, so its grace never runs out.
        long shadowBound =
                shadow != null && shadow.graceMillis() > 0 ? ceiling(shadow, granted) : limit(shadow, granted);

        Period period = resource.window();
        long calendarFrom = policySet.calendarFromMillis(resource);
        long restartedAt = Restart.cuts(period) ? subjectRecord.restartedAtMillis() : 0;
        Supplier<Window> calendar =
                () -> period.windowAt(atMillis, policy == null ? Policy.UTC : policy.timeZone(), anchor, calendarFrom)
                        .cut(restartedAt, atMillis);
        OpenWindow found = subjectRecord.windows().get(resource.name());
        OpenWindow recorded = found != null && found.period().equals(period) ? found : null;
        Window window = recorded == null ? calendar.get() : recorded.at(atMillis, calendar);
        boolean spendsCredits = applicable.real() != null && resource.takesCredits();
        return new Terms(
                subjectRecord.profile(),
                resource,
                policy,
                limit(policy, granted),
                ceiling(policy, granted),
                shadowBound,
                window,
                !period.followsCalendar()
                        || atMillis < calendarFrom
                        || (recorded != null && atMillis < recorded.current().endMillis()),
                spendsCredits ? validFrom(subjectRecord.credits(resource.name()), window.startMillis()) : List.of());
    }

    private static List<Credit> validFrom(List<Credit> credits, long millis) {
        int ended = 0;
        while (ended < credits.size() && credits.get(ended).validUntilMillis() <= millis) {
            ended++;
        }
        return ended == 0 ? credits : credits.subList(ended, credits.size());
    }

    private static long limit(@Nullable Policy policy, long granted) {
        return policy == null ? Amounts.UNLIMITED : Amounts.sum(policy.limit(), granted);
    }

    private static long ceiling(@Nullable Policy policy, long granted) {
        long limit = limit(policy, granted);
        Ceiling ceiling = policy == null ? null : policy.ceiling();
        return policy == null || ceiling == null || limit == Amounts.UNLIMITED
                ? limit
                : Math.max(limit, ceiling.over(policy.limit(), granted));
    }

    public Subject subject() {
        return profile.subject();
    }

    public boolean isShadow() {
        return policy != null && policy.shadow();
    }

    /** Whether these terms can refuse, start grace and warn. */
    public boolean isEnforced() {
        return limit != Amounts.UNLIMITED && !isShadow();
    }

    /** Whether the window may have been counted in another way, or under another length. */
    public boolean isChangingOver() {
        long changedAt = resource.changedAtMillis();
        return changedAt != 0 && window.ends() && window.startMillis() < changedAt + Cached.SPREAD_MILLIS;
    }

    /** What may be allowed while the count cannot be reached, by the service or by a client, room permitting. */
    public long allowance() {
        long most = resource.unit() == Resource.Unit.BYTES ? MOST_BYTES_IN_AN_OUTAGE : Amounts.MAX;
        return isEnforced() ? Math.min(limit / 100, most) : Amounts.UNLIMITED;
    }

    /** What usage may grow to: with no limit, the largest amount. {@code graceEndsAtMillis} is 0 until grace starts. */
    public long bound(long graceEndsAtMillis, long nowMillis) {
        boolean inGrace = graceEndsAtMillis == 0 ? graceMillis() > 0 : nowMillis < graceEndsAtMillis;
        return !isEnforced() ? Amounts.MAX : inGrace ? ceiling : limit;
    }

    /** When grace ends for an account that is over its limit. One with no clock on record gets one that starts now. */
    public long graceEnd(long recordedMillis, long nowMillis) {
        long end = recordedMillis != 0 ? recordedMillis : nowMillis + graceMillis();
        return Math.min(end, window.endMillis());
    }

    /** These terms with an amount set aside from the limit and the ceiling. */
    public Terms less(long amount) {
        return !isEnforced()
                ? this
                : new Terms(
                        profile,
                        resource,
                        policy,
                        Math.max(0, limit - amount),
                        Math.max(0, ceiling - amount),
                        shadowBound,
                        window,
                        windowOpen,
                        credits);
    }

    /** These terms with a hard limit of an amount. */
    public Terms upTo(long amount) {
        return new Terms(profile, resource, policy, amount, amount, shadowBound, window, windowOpen, credits);
    }

    private long graceMillis() {
        return policy == null ? 0 : policy.graceMillis();
    }

    /** The highest threshold that an amount has reached, or 0. */
    public int warning(long used) {
        int reached = 0;
        if (policy != null && limit != Amounts.UNLIMITED && used > 0) {
            for (int threshold : policy.thresholds()) {
                // Rounded up. Thresholds stop at 1,000, so the product fits a long.
                reached = used >= (limit * threshold + 99) / 100 ? threshold : reached;
            }
        }
        return reached;
    }
}
