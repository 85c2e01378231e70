import { read } from '../base/api.js';
import { SELDOM_MILLIS, useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { Remove } from '../forms/remove.js';
import { note } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { Effect } from './effect.js';
import { PATH, policiesOf, readStored } from './request.js';
import { idOf, nameOf, scopeOf, whom } from './words.js';

function consequence(policy, others) {
  const { resource, subject } = policy;
  if (others.length === 0)
    return note('bad', `This is the last policy for ${resource}. Without one, every call for ${resource} will fail.`);
  const type = policy.subjectType ?? subject.split(':')[0];
  const wider = others.find((other) => other.subjectType === type && !other.plan);
  if (wider) return html`<p>The next wider policy applies in its place, such as that for ${whom(wider)}.</p>`;
  return note(
    'bad',
    `No policy for every ${type} is left. `,
    `Calls for ${resource} will fail for any ${type} that has no other policy, and no ancestor with one.`,
  );
}

export function DeletePolicy({ policy }) {
  const query = scopeOf(policy);
  const readEffect = () =>
    Promise.all([policiesOf(policy.resource), read('DELETE', PATH, { query: { ...query, preview: true } })]);
  const load = useLoad(readEffect, [], { every: SELDOM_MILLIS });
  const draw = ([all, preview]) => html`
    ${consequence(
      policy,
      all.filter((other) => idOf(other) !== idOf(policy)),
    )}
    ${preview.wouldBeOver > 0 && html`<${Effect} preview=${preview} unit=${policy.unit} />`}`;
  return html`
    <${Remove} what=${nameOf(policy)} path=${PATH} query=${query} read=${() => readStored(policy)}>
      <${Loaded} load=${load}>${draw}<//>
    <//>`;
}
