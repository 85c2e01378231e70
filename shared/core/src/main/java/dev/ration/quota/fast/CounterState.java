package dev.ration.quota.fast;

import dev.ration.quota.Standing.Balance;
import dev.ration.quota.account.Figures;
import dev.ration.value.Amounts;
import org.jspecify.annotations.Nullable;

/**
 * A counter's figures, as they pass between it and its account.
 *
 * @param apart what the account counted without Redis, on the ledger or in an outage. The account alone changes it
 * @param booked the amount of the count that the account last had, or null if the counter has not heard it
 * @param version the account's version when {@code apart}, {@code booked} and the grace clock were read from it
 * @param endMillis the end of the window
 */
public record CounterState(
        Figures.Count count, long apart, @Nullable Long booked, long graceEndsAtMillis, long version, long endMillis) {

    public long used() {
        return Math.max(0, Math.min(Amounts.MAX, count.amount() + apart));
    }

    Balance balance(long reserved) {
        return new Balance(used(), reserved, graceEndsAtMillis);
    }
}
