package dev.ration.quota.exact;

import dev.ration.quota.account.Account;
import dev.ration.quota.account.Hold;

/** What became of the try to place a hold. */
sealed interface Placement {
    /** A free may be placed for less than was asked; for nothing, it leaves no hold. */
    record Placed(Hold hold, Account account) implements Placement {}

    /** {@code credit} is what the subject's credits could have paid. */
    record Full(Account account, long credit) implements Placement {
        Full(Account account) {
            this(account, 0);
        }
    }

    /** Another attempt took the allowance that a split was made for. */
    record Raced() implements Placement {}

    /** Credits have paid some of the window, so a refund is for {@link Refunds}. */
    record PaidByCredit() implements Placement {}

    /** Another attempt at the same id is in the way. */
    record Duplicate(Hold other) implements Placement {}

    /** The subject may have moved since the terms were read. */
    record Stale() implements Placement {}
}
