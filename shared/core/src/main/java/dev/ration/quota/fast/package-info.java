/**
 * Counters: deciding on them, flushing them to their accounts, and deciding without them in an outage. Redis is behind
 * {@code CounterStore}.
 *
 * <p>May use: jobs, quota, quota.account, quota.report, table, terms, terms.cache, terms.subject.
 */
package dev.ration.quota.fast;
