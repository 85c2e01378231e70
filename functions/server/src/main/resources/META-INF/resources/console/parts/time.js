import { refresh } from '../base/load.js';
import { html, useLayoutEffect } from '../base/preact.js';
import { shared, useShared } from '../base/shared.js';
import { fromNow, moment } from '../base/units.js';
import { note, quiet } from './layout.js';

const now = shared(Date.now());
setInterval(() => now.set(Date.now()), 1000);

export const date = (instant) => html`<time datetime=${instant} title=${instant}>${moment(instant)}</time>`;

/** An instant as its distance from now. Figures change at a deadline, so the page is read again when one passes. */
export const relative = (instant) => html`<${Relative} instant=${instant} />`;

function Relative({ instant }) {
  const ahead = Date.parse(instant) > Math.max(useShared(now), Date.now());
  useLayoutEffect(() => () => ahead && Date.parse(instant) <= Date.now() && refresh(), [instant, ahead]);
  return html`<time datetime=${instant} title=${moment(instant)}>${fromNow(instant)}</time>`;
}

/** A report whose index is still being built is dated 1970. */
export const reportAge = (asOf) =>
  Date.parse(asOf) === 0
    ? note('warn', 'Accounts are still being indexed, so some are missing.')
    : quiet('As of ', relative(asOf), '.');
