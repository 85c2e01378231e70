import { change as call, get, given } from '../base/api.js';
import { html, useRef } from '../base/preact.js';
import { exactly } from '../base/units.js';
import { Ask } from '../forms/dialog.js';
import { Checkbox, Choice, Group, Input, useValues } from '../forms/fields.js';
import { mistake, readAmount, readDuration, readLabels, readLimit } from '../forms/readers.js';
import { StoredVersion } from '../forms/stored.js';
import { button } from '../parts/layout.js';
import { allOf, nameOf, ownBurst, ownName, queryOf, scopeOf } from './words.js';

export const PATH = '/rate-rules';

const ALGORITHMS = ['sliding-window', 'fixed-window', 'sliding-log', 'token-bucket', 'concurrency'];
const BY = {
  caller: 'Each caller',
  ip: 'Each address',
  type: 'Each subject of a type',
  label: 'Each value of a label',
  all: 'All together',
};
const NEW_LIMIT = { limit: '', per: '', algorithm: ALGORITHMS[0], counts: 'cost' };
const MOST_LIMITS = 8;

/** The server finds the rules that have all the names of a query, in its own spelling. The one with no others is meant. */
export async function readStored(scope) {
  const query = queryOf(scope);
  const { rules } = await get(PATH, query);
  return rules.find((rule) => Object.keys(queryOf(rule)).length === Object.keys(query).length);
}

const limitValues = (limit) => ({
  ...NEW_LIMIT,
  ...limit,
  limit: exactly(limit.limit),
  burst: exactly(ownBurst(limit)),
  name: ownName(limit),
});

function limitOf(values, index) {
  const field = (name) => `limits[${index}].${name}`;
  const { algorithm } = values;
  const limit = readLimit(field('limit'), values.limit);
  const timed = algorithm !== 'concurrency';
  if (timed && limit !== 'unlimited' && !values.per.trim()) throw mistake(field('per'), 'Fill this in.');
  return given({
    limit,
    algorithm,
    name: values.name?.trim(),
    per: timed && values.per.trim() ? readDuration(field('per'), values.per) : null,
    counts: timed ? values.counts : null,
    burst: algorithm === 'token-bucket' && values.burst?.trim() ? readAmount(field('burst'), values.burst) : null,
  });
}

function typedScope(values) {
  const text = (name) => values[name]?.trim();
  const labels = readLabels('labels', values.labels ?? '');
  const by = { caller: null, type: `type:${text('by')}`, label: `label:${text('by')}` }[values.sharers];
  return given({
    api: text('api'),
    by: by === undefined ? values.sharers : by,
    subject: text('subject'),
    plan: text('plan'),
    ip: text('ip'),
    labels: Object.keys(labels).length ? labels : null,
  });
}

const scopeFields = ({ sharers }) => html`
  <div class="fields">
    <${Input} name="api" label="API" required hint="A name, /v1/* or *" />
    <${Choice} name="sharers" label="Counted for" options=${BY} />
    ${sharers === 'type' && html`<${Input} name="by" label="Subject type" required hint="Such as org" />`}
    ${sharers === 'label' && html`<${Input} name="by" label="Label" required hint="Such as model" />`}
  </div>
  <fieldset class="fields">
    <legend>Only for (optional)</legend>
    <${Input} name="subject" label="Subject" placeholder="user:ana" />
    <${Input} name="plan" label="Plan" />
    <${Input} name="ip" label="Network" placeholder="10.0.0.0/8" />
    <${Input} name="labels" label="Labels" placeholder="model=large" />
  </fieldset>`;

function limitFields(limits, index, setLimits) {
  const limit = limits[index];
  const timed = limit.algorithm !== 'concurrency';
  const change = (changes) => setLimits(limits.with(index, { ...limit, ...changes }));
  const remove = (event) => {
    event.target.form.querySelector('fieldset input').focus();
    setLimits(limits.toSpliced(index, 1));
  };
  return html`
    <${Group} name="limits[${index}]" legend="Limit ${index + 1}" values=${limit} change=${change}>
      <div class="fields">
        <${Input} name="limit" label="Limit" required />
        ${
          timed &&
          html`<${Input} name="per" label="Per" suggest=${['second', 'minute', 'hour', 'day']}
          placeholder="minute, or 10s" />`
        }
        <${Choice} name="algorithm" label="Algorithm" options=${ALGORITHMS} />
        ${limit.algorithm === 'token-bucket' && html`<${Input} name="burst" label="Burst" placeholder="the limit" />`}
        ${timed && html`<${Choice} name="counts" label="Counts" options=${['cost', 'requests']} />`}
        <${Input} name="name" label="Name" placeholder="automatic" />
      </div>
      ${limits.length > 1 && html`<div>${button('Remove', remove, `limit ${index + 1}`)}</div>`}
    <//>`;
}

/** Adds a rule, or edits `edited`. */
export function RuleForm({ edited }) {
  const [values, change] = useValues(
    edited
      ? { pooled: edited.pooled, shadow: edited.shadow, limits: edited.limits.map(limitValues) }
      : { sharers: 'caller', limits: [NEW_LIMIT] },
  );
  const version = useRef(edited?.version ?? 0);
  const setLimits = (limits) => change({ limits });
  const scope = () => (edited ? scopeOf(edited) : typedScope(values));
  const pattern = edited?.pooled || (edited ?? values).api?.trim().endsWith('*');
  function submit() {
    const terms = {
      limits: values.limits.map(limitOf),
      pooled: Boolean(pattern && values.pooled),
      shadow: Boolean(values.shadow),
    };
    return call('PUT', PATH, { body: { ...scope(), ...terms, version: version.current } });
  }
  const stored = (failure) =>
    html`<${StoredVersion} ...${{ failure, version }} read=${() => readStored(scope())} draw=${allOf}
      none="There is no such rule." />`;
  return html`
    <${Ask} title=${edited ? `Edit ${nameOf(edited)}` : 'Add a rule'} action="Save" done="Saved."
      ...${{ values, change, submit, stored }}>
      ${!edited && scopeFields(values)}
      ${values.limits.map((_limit, index) => limitFields(values.limits, index, setLimits))}
      ${
        values.limits.length < MOST_LIMITS &&
        html`<div>${button('Add a limit', () => setLimits([...values.limits, NEW_LIMIT]))}</div>`
      }
      ${pattern && html`<${Checkbox} name="pooled" label="Pooled" hint="All APIs that match share one count." />`}
      <${Checkbox} name="shadow" label="Shadow" hint="Count, but throttle nobody." />
    <//>`;
}
