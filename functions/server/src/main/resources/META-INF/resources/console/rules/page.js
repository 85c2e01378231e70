import { get } from '../base/api.js';
import { SELDOM_MILLIS, useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { amount, counted } from '../base/units.js';
import { open } from '../forms/dialog.js';
import { Input } from '../forms/fields.js';
import { Remove } from '../forms/remove.js';
import { Filters, matches } from '../parts/filters.js';
import { badge, button, Card, note, quiet, Table, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { Domains } from './domains.js';
import { PATH, RuleForm, readStored } from './form.js';
import { idOf, limitsOf, nameOf, queryOf, sharers, whom } from './words.js';

const MOST_SHOWN = 250;

const coversApi = (rule, api) => rule.api === api || (rule.api.endsWith('*') && api.startsWith(rule.api.slice(0, -1)));

/** Whether a rule applies to every call of its APIs. Any other `by` is skipped for a call that has no value for it. */
const isForAll = (rule) => whom(rule) === 'everyone' && [undefined, 'all'].includes(rule.by);

function DeleteRule({ rule, rules }) {
  const covered = rules.some((other) => other !== rule && isForAll(other) && coversApi(other, rule.api));
  return html`
    <${Remove} what=${nameOf(rule)} path=${PATH} query=${queryOf(rule)} read=${() => readStored(rule)}>
      ${
        covered
          ? html`<p>The other rules that match go on applying.</p>`
          : note('bad', `No rule for everyone is left for ${rule.api}. Calls that no other rule covers will fail.`)
      }
    <//>`;
}

const columns = (rules) => ({
  API: (rule) => [rule.api, ' ', rule.pooled && badge('plain', 'Pooled'), ' ', rule.shadow && badge('plain', 'Shadow')],
  'Counted for': (rule) => sharers(rule.by),
  'Applies to': whom,
  Limits: limitsOf,
  '':
    may('PUT_RATE_RULES') &&
    ((rule) => [
      button('Edit', () => open(RuleForm, { edited: rule }), nameOf(rule)),
      button('Delete', () => open(DeleteRule, { rule, rules }), nameOf(rule)),
    ]),
});

/** The rules that stack on one API stand together. */
const inOrder = (a, b) =>
  a.api.localeCompare(b.api) || (a.by ?? '').localeCompare(b.by ?? '') || idOf(a).length - idOf(b).length;

export function RulesPage({ query }) {
  const load = useLoad(async () => (await get(PATH)).rules.sort(inOrder), [], { every: SELDOM_MILLIS });
  const shown = load.data?.filter((rule) => matches(nameOf(rule), query.text));
  const draw = (rules) => html`
    <${Table} rows=${shown.slice(0, MOST_SHOWN)} columns=${columns(rules)} id=${idOf}
      empty=${rules.length ? 'None matches.' : 'There are no rate rules yet.'} />
    ${shown.length > MOST_SHOWN && quiet(`These are the first ${amount(MOST_SHOWN)}. Filter to see others.`)}`;
  return html`
    <${Title} text="Rate rules" about="Rules stack: a call must pass the narrowest rule of each way of counting.">
      ${may('PUT_RATE_RULES') && button('Add a rule', () => open(RuleForm))}
    <//>
    <${Filters} values=${query}>
      <${Input} name="text" label="Filter" type="search" placeholder="API, plan, subject or domain" />
    <//>
    <${Card} title="In force" beside=${html`<span class="quiet"
      role="status">${shown && counted(shown.length, 'rule')}</span>`}>
      <${Loaded} load=${load}>${draw}<//>
    <//>
    ${may('DOMAINS') && html`<${Domains} text=${query.text} />`}`;
}
