// Between the policy form's values and the API.
import { getPages, given } from '../base/api.js';
import { exactly } from '../base/units.js';
import { isSize, mistake, readAmount, readDuration, readLimit, readPercentages } from '../forms/readers.js';
import { idOf, percentages, scopeOf } from './words.js';

export const PATH = '/quota/policies';

/** One request takes 1,000 policies, which is two pages. */
export const policiesOf = async (resource) => (await getPages(PATH, 'policies', { resource }, 3)).entries;

export const readStored = async (scope) =>
  (await policiesOf(scope.resource)).find((policy) => idOf(policy) === idOf(scope));

export function valuesOf(policy) {
  if (!policy) return { whom: 'type', resource: '', subjectType: 'user', limit: '' };
  return {
    ...policy,
    whom: policy.subject ? 'subject' : policy.plan ? 'plan' : 'type',
    limit: exactly(policy.limit, policy.unit),
    window: policy.window === 'none' ? '' : policy.window,
    ceiling: exactly(policy.ceiling, policy.unit),
    thresholds: percentages(policy.thresholds),
  };
}

/** The values with what was not touched filled in: from the resource if it is `known`, or else as the server would. */
export function withDefaults(values, known) {
  const window = values.window ?? (known?.window === 'none' ? '' : known?.window) ?? '';
  const level = /^\s*(none)?\s*$/i.test(window);
  return {
    ...values,
    window,
    level,
    counting: level ? 'exact' : (values.counting ?? known?.counting ?? 'fast'),
    unit: values.unit ?? known?.unit ?? (isSize(values.limit) ? 'bytes' : 'count'),
    hasCeiling: values.mode === 'soft' || (!values.mode && values.whom !== 'type'),
  };
}

function readWindow(text) {
  if (/^[\d.]+$/.test(text)) throw mistake('window', `Add a unit, such as ${text} days or ${text} hours.`);
  return text;
}

const readCeiling = (text, unit) => (text.endsWith('%') ? text.replace(/\s/g, '') : readAmount('ceiling', text, unit));

/** The scope of a policy that is being edited is sent as it came, with no trimming. */
export function policyOf(values, edited) {
  const { whom, level, counting, unit, mode, hasCeiling } = values;
  const text = (name) => values[name]?.trim() || undefined;
  const typedScope = {
    resource: text('resource'),
    subjectType: whom === 'subject' ? undefined : text('subjectType'),
    plan: whom === 'plan' ? text('plan') : undefined,
    subject: whom === 'subject' ? text('subject') : undefined,
  };
  return given({
    ...(edited ? scopeOf(edited) : typedScope),
    limit: readLimit('limit', values.limit, unit),
    window: level ? 'none' : readWindow(text('window')),
    counting,
    unit,
    timeZone: level ? null : text('timeZone'),
    mode,
    ceiling: hasCeiling && text('ceiling') ? readCeiling(text('ceiling'), unit) : null,
    grace: text('grace') && readDuration('grace', values.grace),
    thresholds: text('thresholds') && readPercentages('thresholds', values.thresholds),
    shadow: Boolean(values.shadow),
  });
}

export const redefines = (policy, known) =>
  Boolean(known) && ['window', 'counting', 'unit'].some((name) => policy[name] !== known[name]);

/** The window, counting and unit belong to the resource, so a change of one goes with all of its other policies. */
export async function batchOf(policy, known) {
  if (!redefines(policy, known)) return [policy];
  const { resource, window, counting, unit } = policy;
  const others = (await policiesOf(resource)).filter((other) => idOf(other) !== idOf(policy));
  return [
    policy,
    ...others.map((other) =>
      given({ ...other, window, counting, unit, timeZone: window === 'none' ? null : other.timeZone }),
    ),
  ];
}
