// The most throttled and the busiest callers. Each leads to its limits.
import { link } from '../base/address.js';
import { get } from '../base/api.js';
import { useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { counted } from '../base/units.js';
import { Bars } from '../parts/bars.js';
import { Card } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';

const RANKINGS = [
  { name: 'throttled', title: 'Throttled in the last hour', tone: 'warn', empty: 'Nobody was throttled.' },
  { name: 'busiest', title: 'Busiest in the last hour', tone: 'good', empty: 'Nobody called.' },
];

export const useActivity = () => useLoad(() => get('/rate-activity'));

function bars(rows, { tone, empty }) {
  const bar = ({ caller, api, count }) => ({
    id: `${caller}\n${api}`,
    name: html`<a href=${link('callers', { caller, api })} onClick=${() => scrollTo(0, 0)}>${caller}</a>`,
    about: api,
    figure: counted(count, 'call'),
    tone,
    whole: rows[0].count,
    value: count,
  });
  return html`<${Bars} rows=${rows.map(bar)} empty=${empty} />`;
}

export const Rankings = ({ load, most }) =>
  RANKINGS.map(
    (ranking) => html`
      <${Card} title=${ranking.title}>
        <${Loaded} load=${load}>${(activity) => bars(activity[ranking.name].slice(0, most), ranking)}<//>
      <//>`,
  );
