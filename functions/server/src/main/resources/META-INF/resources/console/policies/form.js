import { change as call, read } from '../base/api.js';
import { SELDOM_MILLIS, TYPING_MILLIS, useLoad } from '../base/load.js';
import { html, useRef } from '../base/preact.js';
import { counted } from '../base/units.js';
import { Ask } from '../forms/dialog.js';
import { Checkbox, Choice, Input, useValues } from '../forms/fields.js';
import { amountHint, ifReadable, mistake } from '../forms/readers.js';
import { StoredVersion } from '../forms/stored.js';
import { note } from '../parts/layout.js';
import { Effect, newlyOver } from './effect.js';
import { batchOf, PATH, policyOf, readStored, redefines, valuesOf, withDefaults } from './request.js';
import { allOf, nameOf } from './words.js';

const WHOM = { type: 'Every subject of a type', plan: 'A type on a plan', subject: 'One subject' };

const scopeFields = ({ whom }, resources) => html`
  <div class="fields">
    <${Input} name="resource" label="Resource" required suggest=${[...resources.keys()]} hint="Such as storage" />
    <${Choice} name="whom" label="For" options=${WHOM} />
    ${whom !== 'subject' && html`<${Input} name="subjectType" label="Subject type" required hint="Such as user" />`}
    ${whom === 'plan' && html`<${Input} name="plan" label="Plan" required />`}
    ${whom === 'subject' && html`<${Input} name="subject" label="Subject" required hint="Such as user:ana" />`}
  </div>`;

function termFields({ whom, unit, level, hasCeiling }) {
  const blank = (usual) => (whom === 'type' ? `Blank: ${usual}` : 'Blank: inherited');
  const modes = { '': whom === 'type' ? 'default (hard)' : 'inherited', hard: 'hard', soft: 'soft' };
  return html`
    <div class="fields">
      <${Input} name="limit" label="Limit" required hint="${amountHint(unit)}, or unlimited" />
      <${Choice} name="unit" label="Unit" options=${['count', 'bytes']} />
      <${Input} name="window" label="Window" suggest=${['hour', 'day', 'week', 'month', 'year']}
        hint="Such as month. Blank: it never resets" />
      ${
        !level &&
        html`
        <${Choice} name="counting" label="Counting" options=${['fast', 'exact']}
          hint="Exact allows reservations and credits" />
        <${Input} name="timeZone" label="Time zone" hint=${blank('UTC')} />`
      }
      <${Choice} name="mode" label="Mode" options=${modes} hint="Soft lets usage pass the limit for a while" />
      ${hasCeiling && html`<${Input} name="ceiling" label="Ceiling" hint="An amount or a share. ${blank('110%')}" />`}
      <${Input} name="grace" label="Grace" hint=${blank('7 days')} />
      <${Input} name="thresholds" label="Notify at" hint="Or none. ${blank('80%, 100%')}" />
    </div>
    <${Checkbox} name="shadow" label="Shadow" hint="Count, but refuse nothing and notify nobody." />`;
}

async function readEffect(policy, known) {
  const batch = await batchOf(policy, known);
  return { batch, preview: await read('PUT', PATH, { query: { preview: true }, body: batch }) };
}

/** A change that puts accounts over their limit, or reaches other policies, waits for a tick beside these words. */
function toConfirm({ batch, preview }) {
  if (preview.wouldBeOver > 0) return `Put ${newlyOver(preview)} over the limit`;
  return batch.length > 1 && `Change all ${batch.length} policies of ${batch[0].resource}`;
}

/** Adds a policy, or edits `edited`. */
export function PolicyForm({ edited, resources }) {
  const [typed, setTyped] = useValues(valuesOf(edited));
  const version = useRef(edited?.version ?? 0);
  const checked = useRef();
  const known = resources.get(typed.resource.trim());
  const values = withDefaults(typed, known);
  const draft = ifReadable(() => policyOf(values, edited));
  const live = useLoad(() => draft && readEffect(draft, known), [draft], {
    every: SELDOM_MILLIS,
    delay: 2 * TYPING_MILLIS,
  });
  const effect = typed.found ?? (live.busy ? null : live.data);
  const change = (changes) =>
    setTyped('confirmed' in changes ? changes : { ...changes, confirmed: false, found: null });

  async function check() {
    checked.current = await readEffect({ ...policyOf(values, edited), version: version.current }, known);
    if (!toConfirm(checked.current) || typed.confirmed) return;
    setTyped({ found: checked.current });
    throw mistake('confirmed', 'Tick this to go on.');
  }

  const submit = () => call('PUT', PATH, { body: checked.current.batch });
  const stored = (failure) =>
    html`<${StoredVersion} ...${{ failure, version }} read=${() => readStored(edited ?? draft)} draw=${allOf}
      none="There is no such policy." />`;
  return html`
    <${Ask} title=${edited ? `Edit ${nameOf(edited)}` : 'Add a policy'} action="Save" done="Saved."
      ...${{ values, change, check, submit, stored }}>
      ${!edited && scopeFields(values, resources)}
      ${termFields(values)}
      <div class="stack result" role="status">
        ${effect && draft && redefines(draft, known) && note('warn', redefinition(effect.batch))}
        ${effect && html`<${Effect} preview=${effect.preview} unit=${values.unit} />`}
      </div>
      ${effect && toConfirm(effect) && html`<${Checkbox} name="confirmed" label=${toConfirm(effect)} />`}
    <//>`;
}

function redefinition([{ resource }, ...others]) {
  const also = others.length
    ? `, so this changes its ${counted(others.length, 'other policy', 'other policies')} too`
    : '';
  return `The window, counting and unit belong to ${resource}${also}. Usage is not converted to another window or unit.`;
}
