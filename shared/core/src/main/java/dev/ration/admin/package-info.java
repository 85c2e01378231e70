/**
 * Changes to policies, subjects and grants, imports, the deletion of a subject, and the {@code expire} job, which follows them
 * up.
 *
 * <p>May use: audit, jobs, quota, quota.account, quota.exact, rate, quota.report, table, terms, terms.cache, terms.subject.
 */
package dev.ration.admin;
