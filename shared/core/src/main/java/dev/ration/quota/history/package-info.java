/**
 * Past windows and days, and the {@code rollover} job, which closes a window.
 *
 * <p>May use: jobs, quota.account, quota.fast, quota.report, table, terms, terms.cache, terms.subject.
 */
package dev.ration.quota.history;
