// A subject's temporary increases.
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { amount, enough, isUnlimited } from '../base/units.js';
import { open } from '../forms/dialog.js';
import { button, Card, note, Table } from '../parts/layout.js';
import { relative } from '../parts/time.js';
import { EndGift, GiftForm, lackAbove } from './gift.js';
import { ownUse, readGrants, unitOf } from './record.js';

function result(standing, size, until) {
  const { resource, limit, reserved, shadow, unit } = standing;
  const room = limit + size - ownUse(standing) - reserved;
  const figures = `from ${amount(limit, unit)} to ${amount(limit + size, unit)}`;
  const rise = `The limit of ${resource} rises ${figures}${until ? `, until ${until}` : ''}.`;
  const lack = lackAbove(standing, room);
  if (lack) return [note('plain', rise), lack];
  if (shadow)
    return [note('plain', rise), note('warn', 'This limit is a shadow policy, which refuses nothing anyway.')];
  if (room > 0) return note('good', `${rise} That leaves ${amount(room, unit)} under it.`);
  return [
    note('plain', rise),
    note('warn', `That leaves no room under it: it takes more than ${enough(size - room, unit)}.`),
  ];
}

const GRANT = {
  path: '/quota/grants',
  read: readGrants,
  title: 'Grant an increase',
  action: 'Grant',
  done: 'Granted.',
  usualLength: '30 days',
  lengthHint: 'Such as 12 hours or 30 days',
  result,
};

const limited = (record) => record.standings.filter(({ limit }) => !isUnlimited(limit));

export const openGrant = (record, first = null) =>
  open(GiftForm, { kind: GRANT, record, standings: limited(record), first });

export function Grants({ record }) {
  const describe = (grant) => `${amount(grant.amount, unitOf(record, grant.resource))} of ${grant.resource}`;
  const revoke = (gift) =>
    open(EndGift, {
      kind: GRANT,
      gift,
      what: describe(gift),
      action: 'Revoke',
      done: 'Revoked.',
      consequence: `The limit of ${gift.subject} falls by that much.`,
    });
  const columns = {
    Increase: describe,
    Reason: (grant) => grant.reason,
    Ends: (grant) => relative(grant.validUntil),
    '': may('REVOKE_GRANT') && ((grant) => button('Revoke', () => revoke(grant), describe(grant))),
  };
  const give = may('GRANT') && limited(record).length > 0 && button(GRANT.title, () => openGrant(record));
  return html`
    <${Card} title="Grants" beside=${give}>
      <${Table} rows=${record.grants} columns=${columns} id=${(grant) => grant.id} empty="None." />
    <//>`;
}
