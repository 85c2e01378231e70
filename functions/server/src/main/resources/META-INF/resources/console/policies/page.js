import { useListing } from '../base/load.js';
import { html } from '../base/preact.js';
import { resourcesOf, useResources } from '../base/resources.js';
import { may } from '../base/session.js';
import { amount, counted } from '../base/units.js';
import { open } from '../forms/dialog.js';
import { Choice, Input } from '../forms/fields.js';
import { Filters, matches } from '../parts/filters.js';
import { badge, button, Card, subjectLink, Table, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { DeletePolicy } from './delete.js';
import { PolicyForm } from './form.js';
import { PATH } from './request.js';
import { atTheLimit, idOf, nameOf, whom } from './words.js';

const KINDS = {
  '': { words: 'All', has: () => true },
  type: { words: 'For a type', has: ({ subjectType, plan }) => subjectType && !plan },
  plan: { words: 'For a plan', has: ({ plan }) => plan },
  subject: { words: 'For one subject', has: ({ subject }) => subject },
  shadow: { words: 'Shadow', has: ({ shadow }) => shadow },
};

const columns = (resources) => ({
  Resource: (policy) => policy.resource,
  For: (policy) => (policy.subject ? subjectLink(policy.subject) : whom(policy)),
  Limit: ({ limit, unit, window }) => amount(limit, unit) + (window === 'none' ? '' : ` per ${window}`),
  'At the limit': (policy) => (policy.shadow ? badge('plain', 'Shadow') : atTheLimit(policy)),
  Counting: (policy) => policy.counting,
  '':
    may('PUT_POLICIES') &&
    ((policy) => [
      button('Edit', () => open(PolicyForm, { edited: policy, resources }), nameOf(policy)),
      button('Delete', () => open(DeletePolicy, { policy }), nameOf(policy)),
    ]),
});

/** By resource, and from the widest to the narrowest. */
const inOrder = (a, b) =>
  a.resource.localeCompare(b.resource) || Number(!!a.subject) - Number(!!b.subject) || whom(a).localeCompare(whom(b));

export function PoliciesPage({ query }) {
  const load = useListing(PATH, 'policies', { resource: query.resource });
  const all = load.data?.entries ?? [];
  const resources = new Map([...(useResources().data ?? []), ...resourcesOf(all)]);
  const kind = KINDS[query.kind] ?? KINDS[''];
  const shown = all.filter((policy) => kind.has(policy) && matches(nameOf(policy), query.text)).sort(inOrder);
  const count = load.data && `${counted(shown.length, 'policy', 'policies')}${load.data.more ? ' so far' : ''}`;
  return html`
    <${Title} text="Policies" about="The narrowest applies: a subject's own, then its plan's, then its type's.">
      ${may('PUT_POLICIES') && load.data && button('Add a policy', () => open(PolicyForm, { resources }))}
    <//>
    <${Filters} values=${query}>
      <${Input} name="text" label="Filter" type="search" placeholder="Resource, plan or subject" />
      <${Choice} name="resource" label="Resource" options=${['', ...resources.keys()]} />
      <${Choice} name="kind" label="Kind"
        options=${Object.fromEntries(Object.entries(KINDS).map(([name, { words }]) => [name, words]))} />
    <//>
    <${Card} title="In force" beside=${html`<span class="quiet" role="status">${count}</span>`}>
      <${Loaded} load=${load}>
        ${() => html`<${Table} rows=${shown} columns=${columns(resources)} id=${idOf}
          empty=${all.length ? 'None matches.' : 'There are no policies yet.'} />`}
      <//>
    <//>`;
}
