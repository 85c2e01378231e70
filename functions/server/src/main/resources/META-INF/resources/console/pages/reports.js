// A resource's accounts, largest first.
import { downloadCsv } from '../base/api.js';
import { SELDOM_MILLIS, TYPING_MILLIS, useListing } from '../base/load.js';
import { html, useState } from '../base/preact.js';
import { useResources } from '../base/resources.js';
import { amount, isUnlimited, percent } from '../base/units.js';
import { Choice, Input, inWords } from '../forms/fields.js';
import { meter, toneOfShare } from '../parts/bars.js';
import { Filters, instantOf } from '../parts/filters.js';
import { button, Card, quiet, subjectLink, Table, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { date, reportAge } from '../parts/time.js';
import { ownUse } from '../subject/record.js';

const PATH = '/quota/report';
const PAGE = 50;

function share(account) {
  const { limit } = account;
  if (isUnlimited(limit)) return null;
  const own = ownUse(account);
  return html`<div
    class="share">${meter(toneOfShare(own, limit), limit, own)}<span>${percent(own, limit)}</span></div>`;
}

function AccountTable({ accounts, unit, empty }) {
  const columns = {
    Subject: (account) => subjectLink(account.subject),
    Parent: (account) => account.parent && subjectLink(account.parent),
    Used: (account) => amount(account.used, unit),
    'From credit':
      accounts.some((account) => account.fromCredit) && ((account) => amount(account.fromCredit ?? 0, unit)),
    Limit: (account) => amount(account.limit, unit),
    Share: share,
  };
  return html`<${Table} rows=${accounts} columns=${columns} id=${(account) => account.subject} empty=${empty} />`;
}

function Download({ filter }) {
  const [{ busy, failure }, setState] = useState({});
  async function download() {
    if (busy) return;
    setState({ busy: true });
    const name = `${filter.resource}-${(filter.at ?? new Date().toISOString()).slice(0, 10)}.csv`;
    setState({ failure: await downloadCsv(PATH, filter, name).catch((thrown) => thrown) });
  }
  return html`
    <div class="row" aria-busy=${busy}>
      ${failure && html`<span class="mistake" role="alert">${inWords(failure)}</span>`}
      ${button(busy ? 'Downloading…' : 'Download CSV', download)}
    </div>`;
}

function Report({ query, resources }) {
  const names = [...resources.keys()];
  const values = { ...query, order: query.order ?? 'used', resource: query.resource ?? names[0] };
  const { resource, order } = values;
  const windowed = resources.get(resource)?.window !== 'none';
  const filter = {
    resource,
    order,
    type: query.type?.trim(),
    parent: query.parent?.trim(),
    over: query.over?.replace(/[\s%]/g, ''),
    at: windowed ? instantOf(query.at) : null,
  };
  const load = useListing(
    PATH,
    'accounts',
    { ...filter, limit: PAGE },
    { every: SELDOM_MILLIS / 2, delay: TYPING_MILLIS },
  );
  const failure = load.failure?.field ? load.failure : null;
  const draw = ({ entries, asOf, more, query: answered }) => html`
    ${entries[0]?.windowStart && answered.at && quiet('The window from ', date(entries[0].windowStart), '.')}
    <${AccountTable} accounts=${entries} unit=${resources.get(answered.resource)?.unit}
      empty=${more ? 'No account matches so far.' : 'No account matches.'} />
    ${reportAge(asOf)}`;
  return html`
    <${Filters} values=${values} failure=${failure}>
      <${Choice} name="resource" label="Resource" options=${[...new Set([...names, resource])]} />
      <${Choice} name="order" label="First" options=${{ used: 'Largest', share: 'Nearest the limit' }} />
      <${Input} name="type" label="Subject type" placeholder="user" />
      <${Input} name="parent" label="Parent" placeholder="org:acme" />
      <${Input} name="over" label="Share at least" placeholder="80%" />
      ${windowed && html`<${Input} name="at" label="Window at" type="datetime-local" />`}
    <//>
    <${Card} title="Accounts" beside=${html`<${Download} filter=${filter} />`}>
      ${failure ? quiet('Mend the filter to see them.') : html`<${Loaded} load=${load}>${draw}<//>`}
    <//>`;
}

export const ReportsPage = ({ query }) => html`
  <${Title} text="Reports" about="Who uses how much of a resource. The file has every account that matches." />
  <${Loaded} load=${useResources()}>
    ${(resources) =>
      resources.size
        ? html`<${Report} query=${query}
      resources=${resources} />`
        : quiet('There are no policies yet.')}
  <//>`;
