// What the last reconciliation found.
import { SELDOM_MILLIS, useListing } from '../base/load.js';
import { html } from '../base/preact.js';
import { useResources } from '../base/resources.js';
import { amount } from '../base/units.js';
import { Card, facts, quiet, subjectLink, Table } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { relative } from '../parts/time.js';

export function Drifts() {
  const load = useListing('/reconciliation', 'drifts', { limit: 20 }, { every: SELDOM_MILLIS / 2 });
  const resources = useResources().data;
  const spell = (drift, value) => amount(Math.abs(value), resources?.get(drift.resource)?.unit);
  const columns = {
    Subject: (drift) => subjectLink(drift.subject),
    Resource: (drift) => drift.resource,
    'In Ration': (drift) => spell(drift, drift.used),
    'In the source': (drift) => spell(drift, drift.source),
    Outcome: (drift) =>
      drift.corrected
        ? `${drift.corrected > 0 ? 'raised' : 'lowered'} by ${spell(drift, drift.corrected)}`
        : drift.status,
  };
  const draw = ({ run, entries }) =>
    run
      ? html`
        ${facts({ [run.dryRun ? 'Dry run' : 'Run']: run.status, Started: relative(run.startedAt), Detail: run.detail })}
        <${Table} rows=${entries} columns=${columns} id=${(drift) => `${drift.resource} ${drift.subject}`}
          empty="It saw no drift." />`
      : quiet('None has run.');
  return html`<${Card} title="Reconciliation"><${Loaded} load=${load}>${draw}<//><//>`;
}
