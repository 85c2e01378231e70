import { signIn } from '../api.js';
import { el, refresh } from '../dom.js';
import { form, input } from '../form.js';

export function signInView() {
  const key = input('Key', 'key', null, {
    type: 'password',
    autocomplete: 'current-password',
    required: true,
    autofocus: true,
    hint: 'It is kept in this tab until you sign out or close it.',
  });
  const submit = (given) => signIn(given.key ?? '').then(refresh);
  return el('section.card.narrow', {}, form([el('h1', {}, 'Sign in'), key], el('button', { type: 'submit' }, 'Sign in'), submit));
}
