import { get } from '../api.js';
import { card, date, later, paged, table } from '../dom.js';

const SENTENCES = {
  'grace-started': 'Went over the limit, and grace started',
  'grace-ended': 'Grace ended',
  recovered: 'Back within the limit',
};

const COLUMNS = {
  When: ({ at }) => date(at),
  Resource: ({ resource }) => resource,
  Event: ({ type, threshold }) => (type === 'threshold' ? `Reached ${threshold}% of the limit` : (SENTENCES[type] ?? type)),
};

export function notificationsCard(subject) {
  const read = (next) => get('/quota/notifications', { subject, next });
  return card('Notifications', later(paged(read, 'notifications', (all) => table(all, COLUMNS, 'None.'))));
}
