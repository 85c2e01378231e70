// Short messages at the foot of the window.
import { address } from '../base/address.js';
import { html } from '../base/preact.js';
import { shared, useShared } from '../base/shared.js';

const SHOWN_MILLIS = 5000;
const notices = shared([]);

const drop = (notice) => notices.set(notices.get().filter((other) => other !== notice));

/** A notice with an `action` (`label`, `act` and `dismiss`) stays until it is answered. Any other fades, or gives way. */
export function notify(text, action = null) {
  const notice = { text, action };
  notices.set([...notices.get().filter((other) => other.action), notice]);
  if (!action) setTimeout(() => drop(notice), SHOWN_MILLIS);
}

address.watch(() => notices.set(notices.get().filter(({ action }) => action)));

function Notice({ notice }) {
  const { text, action } = notice;
  const answer = (act) => () => {
    drop(notice);
    act();
  };
  return html`
    <div class="row">
      <span>${text}</span>
      ${
        action &&
        html`
        <button type="button" onClick=${answer(action.act)}>${action.label}</button>
        <button type="button" onClick=${answer(action.dismiss)}>Dismiss</button>`
      }
    </div>`;
}

export const Notices = () =>
  html`<div id="notices" role="status">${useShared(notices).map(
    (notice) => html`<${Notice} notice=${notice} />`,
  )}</div>`;
