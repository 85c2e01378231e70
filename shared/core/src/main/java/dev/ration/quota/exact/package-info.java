/**
 * The ledger: the protocol of holds and reservations, and all that is counted by it. Start at {@code Reserving}, which
 * leads through {@code Protocol} to {@code HoldWrites} and {@code Reservations}. It reaches lanes only through {@code
 * Lanes}, and knows nothing of {@code quota.fast}.
 *
 * <p>May use: jobs, notify, quota, quota.account, quota.exact.lanes, quota.report, table, terms, terms.cache, terms.subject.
 */
package dev.ration.quota.exact;
