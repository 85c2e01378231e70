import { setQuery } from '../base/address.js';
import { html } from '../base/preact.js';
import { Fields } from '../forms/fields.js';

/** Fields whose values are the address's own. */
export const Filters = ({ values, failure, children }) =>
  html`<div class="fields filters"><${Fields} values=${values} change=${setQuery}
    failure=${failure}>${children}<//></div>`;

/** Whether a text has every word that was typed, in any letter case. */
export const matches = (text, typed = '') =>
  typed
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

/** The instant that a date field's value stands for in the browser's zone. */
export function instantOf(value, time = '') {
  const date = new Date(`${value}${time}`);
  return value && !Number.isNaN(date.getTime()) ? date.toISOString() : null;
}
