import { html, useEffect, useRef, useState } from '../base/preact.js';
import { Fields, inWords } from './fields.js';
import { mistake } from './readers.js';

function mustBeFilled(form) {
  const isBox = (control) => control.type === 'checkbox';
  const blank = [...form.elements].find(
    (control) => control.required && !(isBox(control) ? control.checked : control.value.trim()),
  );
  if (blank) throw mistake(blank.name, isBox(blank) ? 'Tick this to go on.' : 'Fill this in.');
}

/**
 * Submits once at a time, and keeps what was typed whatever happens. A failure stands by its field, or else at the
 * head, where `explain` may give it other words.
 */
export function Form({ heading, values = {}, change, submit, explain, buttons, children }) {
  const form = useRef();
  const sending = useRef(false);
  const [{ busy, failure, atHead }, setState] = useState({});

  async function onSubmit(event) {
    event.preventDefault();
    if (sending.current) return;
    sending.current = true;
    setState({ busy: true });
    try {
      mustBeFilled(form.current);
      await submit();
      setState({});
    } catch (thrown) {
      setState({ failure: thrown });
    }
    sending.current = false;
  }

  function onChange(changes) {
    if (failure && !atHead && Object.keys(changes).some((name) => failure.field.includes(name))) setState({});
    change(changes);
  }

  useEffect(() => {
    if (!failure) return;
    const place = form.current.querySelector('[aria-invalid], .mistake, .failure');
    if (!place) setState({ failure, atHead: true });
    place?.focus({ preventScroll: true });
    place?.scrollIntoView({ block: 'center' });
  }, [failure, atHead]);

  return html`
    <form ref=${form} noValidate aria-busy=${busy} onSubmit=${onSubmit}>
      ${heading}
      <div class="stack">
        ${
          atHead &&
          html`<div class="failure stack" role="alert" tabindex="-1">
          ${explain?.(failure) ?? html`<p class="note bad">${inWords(failure)}</p>`}
        </div>`
        }
        <${Fields} values=${values} change=${onChange} failure=${failure}>${children}<//>
      </div>
      <footer class="row">${buttons}</footer>
    </form>`;
}
