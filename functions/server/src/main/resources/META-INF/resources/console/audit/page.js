import { TYPING_MILLIS, useListing } from '../base/load.js';
import { html } from '../base/preact.js';
import { useResources } from '../base/resources.js';
import { capitalised } from '../base/units.js';
import { Choice, Input } from '../forms/fields.js';
import { Filters, instantOf } from '../parts/filters.js';
import { badge, Card, list, quiet, Table, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { date } from '../parts/time.js';
import { differences, identity } from './differences.js';

const KINDS = {
  '': 'All',
  policy: 'Policy',
  rule: 'Rate rule',
  domain: 'Envoy domain',
  grant: 'Grant',
  credit: 'Credit',
  subject: 'Subject',
  correction: 'Correction',
  'rate-reset': 'Reset of a caller',
  key: 'Key',
};

/** The audit has one word for every ending, and none for what is an event. */
const EVENTS = {
  'grant deleted': 'Grant revoked',
  'credit deleted': 'Credit voided',
  'key deleted': 'Key revoked',
  'rate-reset deleted': 'Caller reset',
  'correction changed': 'Usage corrected',
};

const MOST_DIFFERENCES = 30;

function what(entry) {
  const { kind, action, confirmed } = entry;
  const event = EVENTS[`${kind} ${action}`] ?? `${KINDS[kind] ?? capitalised(kind)} ${action}`;
  return [event, ' ', confirmed === false && badge('warn', 'May not have been made'), quiet(identity(entry))];
}

function changes(entry, unitOf) {
  const rows = differences(entry, unitOf);
  const row = ([name, before, after]) => [
    html`<span
    class="quiet">${name} </span>`,
    before && entry.after ? html`<del>${before}</del>` : before,
    before && after && ' → ',
    after,
  ];
  const rest = rows.length > MOST_DIFFERENCES && `and ${rows.length - MOST_DIFFERENCES} more`;
  return html`<div class="changes">${list([...rows.slice(0, MOST_DIFFERENCES).map(row), rest])}</div>`;
}

/** `unitOf` gives a resource's unit. */
export function AuditTrail({ filter, unitOf }) {
  const load = useListing('/audit', 'audit', filter, { delay: TYPING_MILLIS });
  const columns = {
    When: (entry) => date(entry.at),
    Who: (entry) => entry.actor,
    What: what,
    Change: (entry) => changes(entry, unitOf),
  };
  const draw = ({ entries, more }) =>
    html`<${Table} rows=${entries} columns=${columns} id=${(entry) => entry.id}
      empty=${more ? 'None so far.' : 'None.'} />`;
  return html`<${Loaded} load=${load}>${draw}<//>`;
}

export function AuditPage({ query }) {
  const resources = useResources().data;
  const filter = {
    kind: query.kind,
    actor: query.actor?.trim(),
    subject: query.subject?.trim(),
    from: instantOf(query.from, 'T00:00'),
    to: instantOf(query.to, 'T23:59:59.999'),
  };
  return html`
    <${Title} text="Audit" about="Who changed what, newest first." />
    <${Filters} values=${query}>
      <${Choice} name="kind" label="What" options=${KINDS} />
      <${Input} name="actor" label="Who" placeholder="A key's name" />
      <${Input} name="subject" label="Subject" placeholder="user:ana" />
      <${Input} name="from" label="From" type="date" />
      <${Input} name="to" label="To" type="date" />
    <//>
    <${Card} title="Changes">
      <${AuditTrail} filter=${filter} unitOf=${(resource) => resources?.get(resource)?.unit} />
    <//>`;
}
