import { read } from '../base/api.js';
import { refresh } from '../base/load.js';
import { html, useLayoutEffect, useRef } from '../base/preact.js';
import { holder, keyRefused, signedIn, signOut } from '../base/session.js';
import { Dialog, open } from '../forms/dialog.js';
import { Input, useValues } from '../forms/fields.js';
import { Form } from '../forms/form.js';
import { mistake } from '../forms/readers.js';
import { button, note } from '../parts/layout.js';

async function signIn(key) {
  const unknown = mistake('key', 'The key is not known.');
  // No header can carry other characters.
  if (!/^[ -~]+$/.test(key)) throw unknown;
  const session = await read('GET', '/console/session', { key }).catch((failure) => {
    throw failure.status === 401 ? unknown : failure;
  });
  signedIn(key, session);
}

function SignInForm({ heading, then, beside, children }) {
  const [values, change] = useValues({ key: '' });
  const buttons = html`<button type="submit" class="primary">Sign in</button>${beside}`;
  return html`
    <${Form} ...${{ heading, values, change, buttons }} submit=${() => signIn(values.key.trim()).then(then)}>
      ${children}
      <${Input} name="key" label="Key" type="password" autocomplete="current-password" required
        hint="It is kept in this tab until you sign out or close it." />
    <//>`;
}

export function SignInPage() {
  useLayoutEffect(() => document.querySelector('input').focus(), []);
  return html`<${SignInForm} heading=${html`<h1>Sign in</h1>`} />`;
}

/** Covers the page, and any form that is open on it, until another key is given. */
function SignInAgain() {
  const element = useRef();
  function resume() {
    element.current.close();
    refresh();
  }
  useLayoutEffect(() => () => keyRefused.get() && signOut(), []);
  return html`
    <${Dialog} title="Sign in again" element=${element} veiled>
      <${SignInForm} heading=${html`<h2>Sign in again</h2>`} then=${resume} beside=${button('Sign out', signOut)}>
        ${note('warn', 'Your key has expired or was revoked. What you were typing is kept until you sign in with another.')}
      <//>
    <//>`;
}

keyRefused.watch((refused) => refused && holder.get() && !document.querySelector('dialog.veiled') && open(SignInAgain));
