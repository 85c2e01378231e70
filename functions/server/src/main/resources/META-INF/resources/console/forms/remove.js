import { change } from '../base/api.js';
import { html } from '../base/preact.js';
import { Ask } from './dialog.js';
import { Stored } from './stored.js';

const stillThere = () => html`<p>It is still in force.</p>`;

/** Asks before a `DELETE`. `read` gives the thing for as long as it is stored. */
export function Remove({ what, action = 'Delete', done = 'Deleted.', path, query, read, children }) {
  const submit = () => change('DELETE', path, { query });
  const stored = () => html`<${Stored} read=${read} draw=${stillThere} none="It is no longer in force." />`;
  return html`<${Ask} title="${action} ${what}?" removes ...${{ action, done, submit, stored }}>${children}<//>`;
}
