// What needs attention now.
import { link } from '../base/address.js';
import { getPages } from '../base/api.js';
import { SELDOM_MILLIS, useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { readResources } from '../base/resources.js';
import { may } from '../base/session.js';
import { amount, percent } from '../base/units.js';
import { Rankings, useActivity } from '../callers/rankings.js';
import { Health, useHealth } from '../jobs/health.js';
import { Bars, toneOfShare } from '../parts/bars.js';
import { Card, quiet, subjectLink, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { reportAge } from '../parts/time.js';
import { ownUse } from '../subject/record.js';

const NEAREST = 10;
const CALLERS = 5;

/** Each resource takes a call of its own. */
const MOST_RESOURCES = 20;

async function readNearest() {
  const resources = [...(await readResources())];
  const reports = await Promise.all(
    resources.slice(0, MOST_RESOURCES).map(async ([resource, { unit }]) => {
      const { entries, asOf } = await getPages('/quota/report', 'accounts', {
        resource,
        order: 'share',
        limit: NEAREST,
      });
      return { asOf, accounts: entries.map((account) => ({ ...account, resource, unit })) };
    }),
  );
  const accounts = reports.flatMap((report) => report.accounts).filter(({ share }) => share != null);
  return {
    accounts: accounts.sort((a, b) => b.share - a.share).slice(0, NEAREST),
    asOf: reports.map(({ asOf }) => asOf).sort()[0],
    leftOut: resources.length > MOST_RESOURCES,
  };
}

function nearestBar(account) {
  const { subject, resource, unit, limit } = account;
  const value = ownUse(account);
  return {
    id: `${resource} ${subject}`,
    name: subjectLink(subject),
    about: resource,
    figure: `${amount(value, unit)} of ${amount(limit, unit)} · ${percent(value, limit)}`,
    tone: toneOfShare(value, limit),
    whole: limit,
    value,
  };
}

function Nearest() {
  const load = useLoad(readNearest, [], { every: SELDOM_MILLIS / 2 });
  return html`
    <${Card} title="Nearest their limits" beside=${html`<a href=${link('reports', { order: 'share' })}>Reports</a>`}>
      <${Loaded} load=${load}>${({ accounts, asOf, leftOut }) => html`
        <${Bars} rows=${accounts.map(nearestBar)} empty="Nobody has used any of a limit yet." />
        ${asOf && reportAge(asOf)}
        ${leftOut && quiet(`These are of the first ${MOST_RESOURCES} resources. Reports has the others.`)}`}
      <//>
    <//>`;
}

const Callers = () => html`<div class="stack"><${Rankings} load=${useActivity()} most=${CALLERS} /></div>`;

const OwnHealth = () => html`<${Health} load=${useHealth()} linked />`;

export const OverviewPage = () => html`
  <${Title} text="Overview" />
  ${may('JOBS') && html`<${OwnHealth} />`}
  <div class="grid halves">
    ${may('REPORT') && html`<${Nearest} />`}
    ${may('RATE_ACTIVITY') && html`<${Callers} />`}
  </div>`;
