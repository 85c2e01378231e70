// The subjects whose parent this one is, by usage.
import { link } from '../base/address.js';
import { getPages } from '../base/api.js';
import { SELDOM_MILLIS, useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { amount, percent } from '../base/units.js';
import { Bars } from '../parts/bars.js';
import { Card, subjectLink } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { reportAge } from '../parts/time.js';

const MOST = 10;

function Largest({ subject, standing, report }) {
  const { resource, unit, used } = standing;
  const bar = (member) => ({
    id: member.subject,
    name: subjectLink(member.subject),
    figure: `${amount(member.used, unit)} · ${percent(member.used, Math.max(used, member.used))} of all`,
    tone: 'good',
    whole: report.entries[0].used,
    value: member.used,
  });
  return html`
    <${Card} title="Members by ${resource}" beside=${html`<a
      href=${link('reports', { resource, parent: subject })}>All members</a>`}>
      <${Bars} rows=${report.entries.map(bar)} />
      ${reportAge(report.asOf)}
    <//>`;
}

/** Nothing is drawn for a subject that has no members with usage. */
export function Members({ subject, standings }) {
  const inUse = standings.filter(({ used }) => used > 0);
  const names = inUse.map(({ resource }) => resource);
  const read = (resource) => getPages('/quota/report', 'accounts', { resource, parent: subject, limit: MOST });
  const readAll = async () =>
    new Map(await Promise.all(names.map(async (resource) => /** @type {const} */ ([resource, await read(resource)]))));
  const load = useLoad(readAll, names, { every: SELDOM_MILLIS });
  const cards = inUse
    .filter(({ resource }) => load.data?.get(resource)?.entries.length)
    .map(
      (standing) =>
        html`<${Largest} key=${standing.resource} subject=${subject} standing=${standing}
          report=${load.data.get(standing.resource)} />`,
    );
  return (
    (cards.length > 0 || load.failure) &&
    html`<${Loaded} load=${load}>${() => html`<div class="grid halves">${cards}</div>`}<//>`
  );
}
