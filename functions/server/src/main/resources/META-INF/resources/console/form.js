// Forms. What people type goes to the server as text, and the server's own rules judge it.
import { announce, button, el, fill, refresh } from './dom.js';

const labelled = (label, control, hint) => el('label', {}, el('span', {}, label), control, hint && el('small', {}, hint));

export const input = (label, name, value, { hint, ...attributes } = {}) =>
  labelled(label, el('input', { name, value, autocomplete: 'off', autocapitalize: 'off', ...attributes }), hint);

export const checkbox = (label, name, checked, hint) => input(label, name, null, { type: 'checkbox', checked, hint });

/** The option '' leaves the choice to the server. */
export function choice(label, name, chosen, options, hint) {
  const option = (value) => el('option', { value, selected: value === chosen }, value || 'automatic');
  return labelled(label, el('select', { name }, options.map(option)), hint);
}

export const fields = (...controls) => el('div.fields', {}, controls);

/** The values of the controls under an element, without the blank ones. One that cannot be edited is not trimmed. */
export function values(parent) {
  const read = (control) => {
    if (control.type === 'checkbox') return control.checked;
    return control.readOnly ? control.value : control.value.trim();
  };
  const all = [...parent.querySelectorAll('[name]')].map((control) => [control.name, read(control)]);
  return Object.fromEntries(all.filter(([, value]) => value !== ''));
}

/** A form that submits once at a time. On a failure it keeps what was typed, and points at the field to blame. */
export function form(content, buttons, submit) {
  const error = el('p.note.bad', { role: 'alert' });
  const element = el('form.stack', {}, content, el('footer.stack', {}, error, el('div.row', {}, buttons)));
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    fill(error);
    for (const control of element.elements) control.ariaInvalid = null;
    try {
      await submit(values(element));
    } catch (failure) {
      fill(error, failure.message);
      blame(element, failure.field ?? '');
    }
    element.ariaBusy = null;
  });
  return element;
}

/** A path such as `limits[1].per` means the second control named `per`. */
function blame(element, path) {
  const [, index = 0, name] = path.match(/(?:\[(\d+)\]\.)?(\w+)(?:\[\d+\])?$/) ?? [];
  const control = element.querySelectorAll(`[name="${name}"]`)[index];
  if (control) {
    control.ariaInvalid = 'true';
    control.focus();
  }
}

/** Opens a form over the page. Once `submit` succeeds, `done` is announced and the view is drawn again. */
export function ask({ title, content, action, done, submit }) {
  const dialog = el('dialog', { 'aria-label': title, close: () => dialog.remove() });
  const buttons = [el('button', { type: 'submit' }, action), button('Cancel', () => dialog.close())];
  const finish = async (given) => {
    await submit(given);
    dialog.close();
    announce(done);
    refresh();
  };
  announce('');
  document.body.append(fill(dialog, form([el('h2', {}, title), content], buttons, finish)));
  dialog.showModal();
  dialog.querySelector('input:not([readonly]), select')?.focus();
}
