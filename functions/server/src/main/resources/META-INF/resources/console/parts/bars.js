// Bars. Each repeats a figure beside it, so screen readers skip the bar itself.
import { html } from '../base/preact.js';
import { quiet } from './layout.js';

/** Never `bad`, which says that growth is refused: a full limit may be soft, a shadow's, or topped up with credit. */
export const toneOfShare = (used, limit) => (used >= 0.8 * limit ? 'warn' : 'good');

/** The second part is drawn paler. */
export function meter(tone, whole, ...parts) {
  const scale = Math.max(
    whole,
    parts.reduce((sum, part) => sum + part, 0),
    1,
  );
  return html`
    <div class="meter ${tone}" aria-hidden="true">
      ${parts.map((part) => html`<span style=${{ width: `${(100 * part) / scale}%` }} />`)}
    </div>`;
}

/** A bar chart. A row has an `id`, a `name` with words `about` it, a `figure`, and a `value` of a `whole` in a `tone`. */
export function Bars({ rows, empty }) {
  if (rows.length === 0) return quiet(empty);
  const bar = ({ id, name, about, figure, tone, whole, value }) => html`
    <li key=${id}>
      <span>${name} <span class="quiet">${about}</span></span>
      <span>${figure}</span>
      ${meter(tone, whole, value)}
    </li>`;
  return html`<ol class="bars">${rows.map(bar)}</ol>`;
}
