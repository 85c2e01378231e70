// The controls of forms and filters. Each takes its value from the nearest `Fields`, and shows a failure that names it.
import { createContext, html, useContext, useState } from '../base/preact.js';
import { capitalised } from '../base/units.js';

const Context = createContext({});
let lastId = 0;

/** Values, and the function that changes some of them. */
export function useValues(initial) {
  const [values, setValues] = useState(initial);
  return [values, (changes) => setValues((was) => ({ ...was, ...changes }))];
}

export const Fields = ({ values, change, failure = null, prefix = '', children }) =>
  html`<${Context.Provider} value=${{ values, change, failure, prefix }}>${children}<//>`;

/** A failure's message without the API's names. */
export function inWords({ message, field }) {
  const text = (field && message.startsWith(`${field}: `) ? message.slice(field.length + 2) : message)
    .replace(/\bsubjectType\b/g, 'subject type')
    .replace(/\btimeZone\b/g, 'time zone')
    .replace(/\bvalid(For|Until)\b/g, 'its end');
  return capitalised(text) + (/[.?]$/.test(text) ? '' : '.');
}

/** The API blames `[0].thresholds[2]` where the form has `thresholds`, and `labels.model` where it has `labels`. */
function blames(failure, name) {
  const path = failure?.field?.replace(/^\[0\]\./, '');
  return path === name || path?.replace(/\[\d+\]$|(?<=^labels)\..*/, '') === name;
}

function useControl(name, hint) {
  const { values, change, failure, prefix } = useContext(Context);
  const [id] = useState(() => `field-${++lastId}`);
  const blamed = blames(failure, prefix + name);
  return {
    value: values[name],
    set: (value) => change({ [name]: value }),
    attributes: {
      id,
      name: prefix + name,
      'aria-invalid': blamed || null,
      'aria-describedby': blamed || hint ? `${id}-about` : null,
    },
    about: blamed
      ? html`<small id=${`${id}-about`} class="mistake" role="alert">${inWords(failure)}</small>`
      : hint && html`<small id=${`${id}-about`}>${hint}</small>`,
  };
}

/** `suggest` lists values to offer. */
export function Input({ name, label, hint, suggest, ...rest }) {
  const { value, set, attributes, about } = useControl(name, hint);
  const list = suggest && `${attributes.id}-list`;
  return html`
    <div class="field">
      <label for=${attributes.id}>${label}</label>
      <input autocomplete="off" autocapitalize="off" list=${list} ...${attributes} ...${rest}
        value=${value ?? ''} onInput=${(event) => set(event.target.value)} />
      ${suggest && html`<datalist id=${list}>${suggest.map((option) => html`<option value=${option} />`)}</datalist>`}
      ${about}
    </div>`;
}

/** `options` lists values, of which '' is all, or maps each value to its words. */
export function Choice({ name, label, hint, options }) {
  const { value, set, attributes, about } = useControl(name, hint);
  const pairs = Array.isArray(options) ? options.map((option) => [option, option || 'All']) : Object.entries(options);
  return html`
    <div class="field">
      <label for=${attributes.id}>${label}</label>
      <select ...${attributes} value=${value ?? ''} onChange=${(event) => set(event.target.value)}>
        ${pairs.map(([option, words]) => html`<option value=${option}>${words}</option>`)}
      </select>
      ${about}
    </div>`;
}

export function Checkbox({ name, label, hint, required }) {
  const { value, set, attributes, about } = useControl(name, hint);
  return html`
    <div class="field checkbox">
      <input type="checkbox" required=${required} ...${attributes} checked=${Boolean(value)}
        onChange=${(event) => set(event.target.checked)} />
      <label for=${attributes.id}>${label}</label>
      ${about}
    </div>`;
}

/** One entry of a list, such as `limits[1]`, with values of its own. */
export function Group({ name, legend, values, change, children }) {
  const { failure } = useContext(Context);
  return html`
    <fieldset class="stack">
      <legend>${legend}</legend>
      ${failure?.field === name && html`<p class="mistake" role="alert" tabindex="-1">${inWords(failure)}</p>`}
      <${Fields} values=${values} change=${change} failure=${failure} prefix=${`${name}.`}>${children}<//>
    </fieldset>`;
}
