import { get } from '../api.js';
import { card, countdown, later, list, quiet, table } from '../dom.js';

export function reservationsCard(subject, amountOf) {
  const columns = {
    Reservation: (held) => held.id,
    Holds: (held) => list(held.items.map(({ resource, amount }) => `${amountOf(resource, amount)} of ${resource}`)),
    Expires: (held) => countdown(held.expiresAt),
  };
  const draw = ({ reservations, more }) => [table(reservations, columns, 'None.'), more && quiet('More are open than are shown.')];
  return card('Open reservations', later(get('/quota/reservations', { subject }).then(draw)));
}
