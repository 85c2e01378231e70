// Forms that open over the page.
import { refresh } from '../base/load.js';
import { createContext, html, render, useContext, useLayoutEffect, useRef } from '../base/preact.js';
import { notify } from '../parts/notices.js';
import { inWords } from './fields.js';
import { Form } from './form.js';

/** The failures that say that what is stored is not what the form was opened on. */
const CONFLICTS = {
  changed: 'Not saved: what is stored is not what this form started from.',
  'id-reused': 'Not saved again: an earlier try of this form was saved, with other values.',
};

const Removal = createContext(null);

/** Opens a component that draws a `Dialog`. It lives apart from the page, so no reading of the page disturbs it. */
export function open(component, props = {}) {
  const place = document.body.appendChild(document.createElement('div'));
  const remove = () => {
    render(null, place);
    place.remove();
  };
  render(html`<${Removal.Provider} value=${remove}><${component} ...${props} /><//>`, place);
}

/** It is removed when it closes, unless `onClose` takes over. */
export function Dialog({ title, element, onClose, veiled, children }) {
  const remove = useContext(Removal);
  useLayoutEffect(() => {
    element.current.showModal();
    const close = () => element.current.close();
    addEventListener('hashchange', close);
    return () => removeEventListener('hashchange', close);
  }, []);
  return html`
    <dialog ref=${element} class=${veiled && 'veiled'} aria-label=${title} onClose=${onClose ?? remove}>
      ${children}
    </dialog>`;
}

/**
 * A form that makes one change. `check` runs first and changes nothing, and `then` gets the answer. `stored` draws what
 * the server holds, for when that is in doubt.
 *
 * Closing the form cannot call back a change that is on its way, so its outcome is still told.
 */
export function Ask({ title, action, done, values, change, check, submit, then, stored, removes, children }) {
  const remove = useContext(Removal);
  const element = useRef();
  const sent = useRef(false);
  // The button that opened a removal goes with its row, so the focus then returns to the card.
  const card = useRef(document.activeElement.closest('section'));

  async function save() {
    const dialog = element.current;
    await check?.();
    if (!dialog.open) return;
    sent.current = true;
    try {
      const answer = await submit();
      if (dialog.open) {
        dialog.close();
        if (removes) card.current?.focus({ preventScroll: true });
      }
      remove();
      notify(done);
      then?.(answer);
    } catch (failure) {
      const outcome = failure.uncertain ? 'This may have been saved' : 'This was not saved';
      if (!dialog.open)
        notify(`${outcome}: ${title}`, { label: 'Show the form', act: () => dialog.showModal(), dismiss: remove });
      throw failure;
    } finally {
      sent.current = false;
      refresh();
    }
  }

  function explain(failure) {
    const text = failure.uncertain
      ? `This may have been saved. ${inWords(failure)} What you typed is kept.`
      : CONFLICTS[failure.code];
    return text && html`<p class="note warn">${text}</p>${stored?.(failure)}`;
  }

  const buttons = html`
    <button type="submit" class=${removes ? 'primary bad' : 'primary'}>${action}</button>
    <button type="button" onClick=${() => element.current.close()}>Cancel</button>`;
  const onClose = () => (sent.current ? notify(`Already sent, so it may still be saved: ${title}`) : remove());
  return html`
    <${Dialog} title=${title} element=${element} onClose=${onClose}>
      <${Form} heading=${html`<h2>${title}</h2>`} ...${{ values, change, explain, buttons }}
        submit=${save}>${children}<//>
    <//>`;
}
