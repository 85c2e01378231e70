import { get } from '../base/api.js';
import { useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { amount } from '../base/units.js';
import { Card, list, quiet, Table } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { relative } from '../parts/time.js';
import { unitOf } from './record.js';

export function Reservations({ record }) {
  const load = useLoad(() => get('/quota/reservations', { subject: record.subject }));
  const columns = {
    Reservation: (held) => held.id,
    Holds: (held) =>
      list(held.items.map((item) => `${amount(item.amount, unitOf(record, item.resource))} of ${item.resource}`)),
    Expires: (held) => relative(held.expiresAt),
  };
  const draw = ({ reservations, more }) => html`
    <${Table} rows=${reservations} columns=${columns} id=${(held) => held.id} empty="None." />
    ${more && quiet('More are open than are shown.')}`;
  return html`<${Card} title="Open reservations"><${Loaded} load=${load}>${draw}<//><//>`;
}
