// What the server holds, shown in a form whose change is in doubt.
import { useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { Loaded } from '../parts/loaded.js';

/** `read` gives the thing, or nothing if there is none. */
export function Stored({ read, draw, none, below = null }) {
  const load = useLoad(read, [], { every: 3000 });
  return html`
    <div class="stored stack">
      <h3>Stored now</h3>
      <${Loaded} load=${load}>${(thing) => [thing ? draw(thing) : html`<p>${none}</p>`, below?.(thing)]}<//>
    </div>`;
}

/** For a policy or a rule. After a conflict, its button submits the form against the `version` that is shown. */
export function StoredVersion({ failure, version, ...rest }) {
  const replace = (thing) => html`
    <div><button type="button" onClick=${(event) => {
      version.current = thing?.version ?? 0;
      event.target.form.requestSubmit();
    }}>Replace it with mine</button></div>`;
  return html`<${Stored} ...${rest} below=${failure.code === 'changed' ? replace : null} />`;
}
