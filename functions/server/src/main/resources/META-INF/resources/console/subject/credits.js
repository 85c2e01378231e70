// A subject's prepaid balances.
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { amount } from '../base/units.js';
import { open } from '../forms/dialog.js';
import { button, Card, note, Table } from '../parts/layout.js';
import { relative } from '../parts/time.js';
import { EndGift, GiftForm, lackAbove } from './gift.js';
import { readCredits, takesCredit, unitOf } from './record.js';

function result(standing, size, until) {
  const { resource, remaining, credit, unit } = standing;
  const figures = `from ${amount(credit ?? 0, unit)} to ${amount((credit ?? 0) + size, unit)}`;
  const end = until ? `expires on ${until}` : 'does not expire';
  const rise = `The credit of ${resource} rises ${figures}. `;
  const terms = `It is spent once, after each window's own allowance, and ${end}.`;
  const lack = lackAbove(standing, remaining + (credit ?? 0) + size);
  return [note(lack ? 'plain' : 'good', rise, terms), lack];
}

const CREDIT = {
  path: '/quota/credits',
  read: readCredits,
  title: 'Add a credit',
  action: 'Add',
  done: 'Added.',
  usualLength: '',
  lengthHint: 'Blank: until it is spent',
  result,
};

export function Credits({ record }) {
  const standings = record.standings.filter(takesCredit);
  if (standings.length + record.credits.length === 0) return null;
  const spell = (credit, value) => amount(value, unitOf(record, credit.resource));
  const describe = (credit) => `${spell(credit, credit.amount)} of ${credit.resource}`;
  const end = (gift) =>
    open(EndGift, {
      kind: CREDIT,
      gift,
      what: `the credit of ${describe(gift)}`,
      action: 'Void',
      done: 'Voided.',
      consequence: `${gift.subject} loses the ${spell(gift, gift.remaining)} that is left. This cannot be undone.`,
    });
  const columns = {
    Credit: describe,
    Left: (credit) => spell(credit, credit.remaining),
    Reason: (credit) => credit.reason,
    Expires: (credit) => (credit.validUntil ? relative(credit.validUntil) : 'never'),
    '': may('VOID_CREDIT') && ((credit) => button('Void', () => end(credit), describe(credit))),
  };
  const add =
    may('GIVE_CREDIT') &&
    standings.length > 0 &&
    button(CREDIT.title, () => open(GiftForm, { kind: CREDIT, record, standings }));
  return html`
    <${Card} title="Credits" beside=${add}>
      <${Table} rows=${record.credits} columns=${columns} id=${(credit) => credit.id} empty="None." />
    <//>`;
}
