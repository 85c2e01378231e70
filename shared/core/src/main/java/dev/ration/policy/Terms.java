package dev.ration.policy;

import dev.ration.subject.Profile;
import dev.ration.subject.Subject;
import dev.ration.value.Amounts;
import java.time.LocalDate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What binds one account at one instant.
 *
 * @param policy null for an account that is counted but not limited
 * @param limit with live grants, or {@link Amounts#UNLIMITED}
 * @param ceiling what a soft limit allows during grace; for a hard limit, the limit
 * @param windowOpen false until the window is on record; see {@link OpenWindow}
 */
public record Terms(
        Profile profile,
        Resource resource,
        @Nullable Policy policy,
        long limit,
        long ceiling,
        Window window,
        boolean windowOpen) {

    /** The limit is that of {@code nowMillis}, and the window that of {@code atMillis}. */
    static Terms of(
            Dossier dossier,
            Resource resource,
            @Nullable Policy policy,
            @Nullable LocalDate anchor,
            long atMillis,
            long nowMillis) {
        long granted = 0;
        for (Grant grant : dossier.grants()) {
            if (nowMillis < grant.validUntilMillis() && grant.resource().equals(resource.name())) {
                granted = Amounts.sum(granted, grant.amount());
            }
        }
        long limit = policy == null ? Amounts.UNLIMITED : Amounts.sum(policy.limit(), granted);
        long ceiling = policy == null || policy.ceiling() == null || limit == Amounts.UNLIMITED
                ? limit
                : Math.max(limit, policy.ceiling().over(policy.limit(), granted));

        Period period = resource.window();
        Supplier<Window> calendar =
                () -> period.windowAt(atMillis, policy == null ? Policy.UTC : policy.timeZone(), anchor);
        OpenWindow recorded = dossier.windows().get(resource.name());
        if (recorded == null || !recorded.period().equals(period)) {
            return new Terms(
                    dossier.profile(), resource, policy, limit, ceiling, calendar.get(), !period.followsCalendar());
        }
        boolean open = atMillis < recorded.current().endMillis();
        return new Terms(dossier.profile(), resource, policy, limit, ceiling, recorded.at(atMillis, calendar), open);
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

    /** What the policy lets usage grow to, shadow or not. {@code graceEndsAtMillis} is 0 when no grace has started. */
    public long allowance(long graceEndsAtMillis, long nowMillis) {
        long graceMillis = policy == null ? 0 : policy.graceMillis();
        return (graceEndsAtMillis == 0 ? graceMillis > 0 : nowMillis < graceEndsAtMillis) ? ceiling : limit;
    }

    /** What usage may really grow to. Even with no limit it stops at the largest amount. */
    public long bound(long graceEndsAtMillis, long nowMillis) {
        return isEnforced() ? allowance(graceEndsAtMillis, nowMillis) : Amounts.MAX;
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
