import { html } from '../base/preact.js';
import { amount, span } from '../base/units.js';
import { badge, Card, list, quiet, Table, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { relative } from '../parts/time.js';
import { Drifts } from './drifts.js';
import { Health, useHealth } from './health.js';
import { Undelivered } from './undelivered.js';

function result({ counts = {}, detail, overdue }) {
  const counted = Object.entries(counts).filter(([, count]) => count !== 0);
  const lines = [
    overdue && 'Nothing is starting it. Is the schedule on?',
    detail,
    counted.map(([name, count]) => `${name} ${amount(count)}`).join(', '),
  ];
  return lines.some(Boolean) ? list(lines) : quiet('Nothing to do');
}

const COLUMNS = {
  Job: (job) => job.name,
  State: (job) => badge(job.tone, job.word),
  'Last run': (job) => (job.endedAt ? relative(job.endedAt) : 'never'),
  'Last success': (job) => (job.succeededAt ? relative(job.succeededAt) : job.status === 'off' ? '–' : 'never'),
  Backlog: ({ name, backlog }) =>
    backlog === undefined ? (name === 'reconcile' ? '–' : 'unknown') : backlog ? span(backlog) : 'none',
  Result: result,
};

export function JobsPage() {
  const load = useHealth();
  const draw = (health) => html`
    <${Card} title="Last runs"><${Table} rows=${health.jobs} columns=${COLUMNS} id=${(job) => job.name} /><//>
    <${Undelivered} ...${health} />`;
  return html`
    <${Title} text="Jobs" about=${load.at && ['Read ', relative(load.at), '.']} />
    <${Health} load=${load} />
    <${Loaded} load=${load}>${draw}<//>
    <${Drifts} />`;
}
