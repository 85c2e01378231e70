/**
 * Amounts, durations and texts, as callers write them.
 *
 * <p>May use: problem.
 */
package dev.ration.value;
