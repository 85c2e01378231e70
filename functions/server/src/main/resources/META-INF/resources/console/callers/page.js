import { html } from '../base/preact.js';
import { Title } from '../parts/layout.js';
import { CallerLimits } from './limits.js';
import { Rankings, useActivity } from './rankings.js';

export function CallersPage({ query }) {
  const load = useActivity();
  return html`
    <${Title} text="Callers" about="Who meets the rate rules. The counts of the last hour are approximate." />
    <${CallerLimits} query=${query} apis=${[...new Set(load.data?.busiest.map(({ api }) => api))]} />
    <div class="grid halves"><${Rankings} load=${load} /></div>`;
}
