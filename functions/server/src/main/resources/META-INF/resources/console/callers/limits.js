// What one caller has left under the rules that stack on it, and resetting that.
import { change as call, Failure, given, read } from '../base/api.js';
import { TYPING_MILLIS, useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { amount, isUnlimited } from '../base/units.js';
import { Ask, open } from '../forms/dialog.js';
import { Input } from '../forms/fields.js';
import { readLabels } from '../forms/readers.js';
import { Stored } from '../forms/stored.js';
import { Bars, toneOfShare } from '../parts/bars.js';
import { Filters } from '../parts/filters.js';
import { button, Card, note, quiet } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { labelQuery, sharers } from '../rules/words.js';

const ADDRESS = /^(\d+(\.\d+){3}|[\da-f]*(:[\da-f]*){2,})(\/\d+)?$/i;

/** The activity names a caller by its subject or its network. A bare id is a user's. */
function callOf({ caller, api, labels }) {
  const name = caller.trim();
  const who = ADDRESS.test(name) ? { ip: name.split('/')[0] } : name.includes(':') ? { subject: name } : { user: name };
  return { ...who, api: api?.trim() || '*', labels: readLabels('labels', labels ?? '') };
}

/** A cost of 0 only looks. In an array, an answer names its limits and a refusal is no failure. */
async function look(asked) {
  const [answer] = await read('POST', '/rateLimit', { body: [{ ...asked, cost: 0 }] });
  if (answer.code === 'no-rule') return { asked, limits: [] };
  if (answer.status >= 400 && answer.status !== 429) throw new Failure(answer.detail, answer);
  return { asked, limits: answer.limits ?? [answer], degraded: answer.degraded };
}

function limitBars({ limits }) {
  const bar = ({ name, by, limit, remaining }) => ({
    id: `${name} ${by}`,
    name,
    about: sharers(by),
    figure: `${amount(remaining)} left of ${amount(limit)}`,
    tone: toneOfShare(limit - remaining, limit),
    whole: limit,
    value: Math.max(0, limit - remaining),
  });
  return html`<${Bars} rows=${limits.filter(({ limit }) => !isUnlimited(limit)).map(bar)} empty="It has no limit." />`;
}

const callerOf = ({ subject, user, ip }) => subject ?? user ?? ip;

function Reset({ asked }) {
  const { labels, ...names } = asked;
  return html`
    <${Ask} title="Reset ${callerOf(asked)} on ${asked.api}?" action="Reset" done="Reset."
      submit=${() => call('DELETE', '/rateLimit', { query: { ...names, ...labelQuery(labels) } })}
      stored=${() => html`<${Stored} read=${() => look(asked)} draw=${limitBars} />`}>
      <p>What it has spent is forgotten, and its slots are freed.</p>
      <p>A count that it shares, such as its organisation's, stays: reset that by its own name.</p>
    <//>`;
}

function draw(found) {
  const { asked, limits, degraded } = found;
  if (limits.length === 0) return quiet(`No rule covers this caller on ${asked.api}. Name the API that it calls.`);
  return html`
    ${degraded && note('warn', "A store is down, so these are this server's own counts.")}
    ${limitBars(found)}
    ${may('RESET_CALLER') && html`<div>${button('Reset this caller', () => open(Reset, { asked }))}</div>`}`;
}

function Limits({ query }) {
  const load = useLoad(() => look(callOf(query)), [given(query)], { delay: TYPING_MILLIS });
  return html`<${Loaded} load=${load}>${draw}<//>`;
}

export const CallerLimits = ({ query, apis }) => html`
  <${Card} title="One caller's limits">
    <${Filters} values=${query}>
      <${Input} name="caller" label="Caller" placeholder="user:ana, or an address" />
      <${Input} name="api" label="API" placeholder="*" suggest=${apis} />
      <${Input} name="labels" label="Labels" placeholder="model=large" />
    <//>
    ${query.caller?.trim() ? html`<${Limits} query=${query} />` : quiet('Name a caller, or choose one below.')}
  <//>`;
