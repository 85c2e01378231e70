// A subject's temporary increases.
import { call, getAll, may } from '../api.js';
import { button, card, countdown, fill, later, quiet, table } from '../dom.js';
import { ask, choice, fields, input } from '../form.js';
import { isUnlimited } from '../units.js';

export function grantsCard(subject, usage, amountOf) {
  const describe = (grant) => `${amountOf(grant.resource, grant.amount)} of ${grant.resource}`;
  const columns = {
    Increase: describe,
    Reason: (grant) => grant.reason,
    Ends: (grant) => countdown(grant.validUntil),
    '': (grant) => may('REVOKE_GRANT') && button('Revoke', () => revoke(grant, describe(grant)), `Revoke ${describe(grant)}`),
  };
  const grants = getAll('/quota/grants', 'grants', { subject }).then((all) => table(all, columns, 'None.'));
  const limited = usage.filter((standing) => !isUnlimited(standing.limit));
  return card('Grants', later(grants), may('GRANT') && limited.length > 0 && button('Grant an increase', () => grant(subject, limited)));
}

const fullness = ({ used, limit }) => used / Math.max(limit, 1);
const amountHint = ({ unit }) => (unit === 'bytes' ? 'A size, such as 5 GB' : 'A count, such as 500');

/** The form starts on the resource that is nearest its limit. */
function grant(subject, standings) {
  standings.sort((a, b) => fullness(b) - fullness(a));
  const resource = choice('Resource', 'resource', null, standings.map((standing) => standing.resource));
  const amount = input('Amount', 'amount', null, { required: true, hint: amountHint(standings[0]) });
  resource.addEventListener('change', ({ target }) => fill(amount.querySelector('small'), amountHint(standings[target.selectedIndex])));
  // One id for each opening of the form, so that submitting again after a lost reply grants once.
  const id = `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
  ask({
    title: `Grant an increase to ${subject}`,
    content: [
      fields(resource, amount, input('Valid for', 'validFor', '30d', { required: true, hint: 'Such as 12h or 30d' })),
      input('Reason', 'reason', null, { required: true, hint: 'The audit trail keeps it, with your name.' }),
    ],
    action: 'Grant',
    done: 'Granted.',
    submit: (given) => call('POST', '/quota/grants', { body: { ...given, id, subject } }),
  });
}

function revoke({ id }, described) {
  ask({
    title: `Revoke ${described}?`,
    content: quiet('The limit falls by that much.'),
    action: 'Revoke',
    done: 'Revoked.',
    submit: () => call('DELETE', `/quota/grants/${encodeURIComponent(id)}`),
  });
}
