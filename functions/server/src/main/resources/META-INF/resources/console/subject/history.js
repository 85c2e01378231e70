// A subject's past usage of one resource, as a chart and as figures.
import { getPages } from '../base/api.js';
import { SELDOM_MILLIS, useLoad } from '../base/load.js';
import { html, useState } from '../base/preact.js';
import { amount, moment } from '../base/units.js';
import { Choice, Fields, useValues } from '../forms/fields.js';
import { Card, quiet, Table } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { Chart } from './chart.js';
import { DAY_MILLIS, levelSteps, windowSteps } from './steps.js';

const PERIODS = { 2: '2 days', 30: '30 days', 365: '1 year' };

/** Enough for a year of hours. */
const MOST_PAGES = 10;

async function readHistory(subject, standing, days) {
  const { resource, unit, resetsAt } = standing;
  const now = Date.now();
  const from = now - days * DAY_MILLIS;
  const query = { subject, resource, limit: 1000, from: resetsAt && new Date(from).toISOString() };
  const { entries, more } = await getPages('/quota/history', 'history', query, MOST_PAGES);
  const steps = resetsAt ? windowSteps(entries, more ? 0 : now) : levelSteps(entries, standing, from, now);
  return { steps, unit, more, level: !resetsAt };
}

const utcDay = (millis) => new Date(millis).toLocaleDateString(undefined, { dateStyle: 'medium', timeZone: 'UTC' });

function Steps({ steps, unit, more, level }) {
  const [open, setOpen] = useState(false);
  if (steps.length === 0) return quiet('Nothing was used in this period. History follows usage by about a minute.');
  const when = (step) =>
    level ? utcDay(step.start) : moment(step.start) + (step.gap ? ` to ${moment(step.end)}` : '');
  const spell = (name) => (step) => (step[name] == null ? '–' : amount(step[name], unit));
  const columns = {
    [level ? 'Day (UTC)' : 'From']: when,
    Used: spell('used'),
    Peak: level ? spell('peak') : null,
    'From credit': steps.some((step) => step.fromCredit) ? spell('fromCredit') : null,
    Limit: (step) => (step.gap ? '–' : amount(step.limit, unit)),
  };
  return html`
    <${Chart} steps=${steps} unit=${unit} level=${level} columns=${columns} />
    ${more && quiet('There are too many windows to show them all. Choose a shorter period.')}
    <details onToggle=${(event) => setOpen(event.target.open)}>
      <summary>Figures</summary>
      ${open && html`<${Table} rows=${steps.toReversed()} columns=${columns} id=${(step) => step.start} />`}
    </details>`;
}

export function History({ subject, standings }) {
  const first = standings.find(({ used }) => used > 0) ?? standings[0];
  const [values, change] = useValues({ resource: first.resource, days: '30' });
  const standing = standings.find(({ resource }) => resource === values.resource) ?? first;
  const inputs = [standing.resource, standing.limit, values.days, standing.resetsAt ?? standing.used];
  const load = useLoad(() => readHistory(subject, standing, Number(values.days)), inputs, { every: SELDOM_MILLIS });
  const choices = html`
    <div class="row inline">
      <${Fields} values=${values} change=${change}>
        <${Choice} name="resource" label="Resource" options=${standings.map(({ resource }) => resource)} />
        <${Choice} name="days" label="Period" options=${PERIODS} />
      <//>
    </div>`;
  return html`
    <${Card} title="History" beside=${choices}>
      <${Loaded} load=${load}>${(history) => html`<${Steps} ...${history} />`}<//>
    <//>`;
}
