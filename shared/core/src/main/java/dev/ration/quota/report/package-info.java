/**
 * Questions across subjects: reports and search, and the index that answers them. {@code ReportIndex} writes it, and
 * {@code Reports} reads it.
 *
 * <p>May use: jobs, quota.account, table, terms, terms.cache, terms.subject.
 */
package dev.ration.quota.report;
