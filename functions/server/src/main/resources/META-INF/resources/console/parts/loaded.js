import { refresh } from '../base/load.js';
import { html } from '../base/preact.js';
import { inWords } from '../forms/fields.js';
import { button, quiet } from './layout.js';
import { relative } from './time.js';

/** Draws what `useLoad` or `useListing` gave, by the function that is its child. A failure spoils only this place. */
export function Loaded({ load, children }) {
  const { data, at, failure, busy, showMore } = load;
  const more = (event) => {
    event.target.closest('section')?.focus({ preventScroll: true });
    showMore();
  };
  return html`
    <div class="stack" aria-busy=${busy || null}>
      ${
        failure &&
        html`
        <div class="note bad row spread">
          <p><span role="alert">${inWords(failure)}</span>${at && html` These figures were read ${relative(at)}.`}</p>
          ${(failure.status === 0 || failure.status >= 500) && button('Try again', refresh)}
        </div>`
      }
      ${at ? children(data) : !failure && quiet('Loading…')}
      ${showMore && data?.more && html`<div>${button('Show more', more)}</div>`}
    </div>`;
}
