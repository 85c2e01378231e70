// Finds a subject, and lays out all that is known about it.
import { get } from '../api.js';
import { card, el, facts, later, quiet, refresh, subjectLink, subjectPage } from '../dom.js';
import { amount } from '../units.js';
import { auditTrail } from './audit.js';
import { grantsCard } from './grants.js';
import { historyCard } from './history.js';
import { notificationsCard } from './notifications.js';
import { reservationsCard } from './reservations.js';
import { standingCard } from './standing.js';

export function subjectView(query) {
  const subject = query.get('subject');
  if (!subject) {
    const hint = quiet('A subject is its type and its id, such as user:ana, project:p1 or org:acme.');
    return el('section.card.stack.narrow', {}, el('h1', {}, 'Find a subject'), hint, search(true));
  }
  return [el('div.row.spread', {}, el('h1', {}, subject), search(false)), later(details(subject))];
}

function search(autofocus) {
  const box = el('input', { 'aria-label': 'Subject', placeholder: 'type:id', autocapitalize: 'off', required: true, autofocus });
  const submit = (event) => {
    event.preventDefault();
    const page = subjectPage(box.value.trim());
    if (page === location.hash) refresh();
    else location.hash = page;
  };
  return el('form.row', { role: 'search', submit }, box, el('button', { type: 'submit' }, 'Find'));
}

async function details(subject) {
  const [{ usage }, profile] = await Promise.all([get('/quota/usage', { subject }), profileOf(subject)]);
  const amountOf = (resource, value) => amount(value, usage.find((standing) => standing.resource === resource)?.unit);
  return [
    profile,
    usage.length ? el('div.grid', {}, usage.map(standingCard)) : quiet('No policy covers this subject.'),
    usage.length > 0 && historyCard(subject, usage),
    grantsCard(subject, usage, amountOf),
    reservationsCard(subject, amountOf),
    notificationsCard(subject),
    card('Changes', later(auditTrail(subject, usage))),
  ];
}

async function profileOf(subject) {
  try {
    const { parent, plan, email, anchor } = await get('/quota/subjects', { subject });
    return facts({ Parent: parent && subjectLink(parent), Plan: plan, Email: email, 'Billing anchor': anchor });
  } catch (failure) {
    if (failure.code !== 'no-subject') throw failure;
    return quiet('No parent, plan or email is on record. If you expected one, check the spelling: letter case counts.');
  }
}
