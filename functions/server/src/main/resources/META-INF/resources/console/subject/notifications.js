import { useListing } from '../base/load.js';
import { html } from '../base/preact.js';
import { Card, Table } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { date } from '../parts/time.js';

const SENTENCES = {
  'grace-started': 'Went over the limit, and grace started',
  'grace-ended': 'Grace ended',
  recovered: 'Back within the limit',
  'credit-low': 'Credit is low',
  'credit-spent': 'Credit is spent',
};

export const describeNotification = ({ type, threshold, resource }) =>
  `${resource}: ${type === 'threshold' ? `Reached ${threshold}% of the limit` : (SENTENCES[type] ?? type)}`;

const COLUMNS = { When: ({ at }) => date(at), Event: describeNotification };

export const Notifications = ({ subject }) => html`
  <${Card} title="Notifications">
    <${Loaded} load=${useListing('/quota/notifications', 'notifications', { subject, limit: 10 })}>
      ${({ entries }) => html`<${Table} rows=${entries} columns=${COLUMNS} id=${({ id }) => id} empty="None." />`}
    <//>
  <//>`;
