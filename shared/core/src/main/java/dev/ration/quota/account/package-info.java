/**
 * An account as both ways of counting use it: its figures, holds, warnings and daily history, and the reading of it.
 * Only {@code Figures} writes what is used. It knows neither the exact path nor the fast one.
 *
 * <p>May use: jobs, notify, quota, table, terms, terms.cache, terms.subject.
 */
package dev.ration.quota.account;
