import { call, get, may } from '../api.js';
import { badge, button, el, heading, later, paged, quiet, subjectLink, table } from '../dom.js';
import { ask, checkbox, choice, fields, input } from '../form.js';
import { amount, exactly } from '../units.js';

const PATH = '/quota/policies';

const whom = ({ subject, subjectType, plan }) => subject ?? `every ${subjectType}${plan ? ` on ${plan}` : ''}`;
const name = (policy) => `${policy.resource} for ${whom(policy)}`;

const COLUMNS = {
  Resource: (policy) => policy.resource,
  For: (policy) => (policy.subject ? subjectLink(policy.subject) : whom(policy)),
  Limit: ({ limit, unit, window }) => amount(limit, unit) + (window === 'none' ? '' : ` per ${window}`),
  'At the limit': (policy) => {
    if (policy.shadow) return badge('warn', 'Shadow');
    return policy.mode === 'soft' ? `Up to ${exactly(policy.ceiling, policy.unit)} for ${policy.grace}` : 'Refuse';
  },
  Counting: (policy) => policy.counting,
  '': (policy) => [
    may('PUT_POLICIES') && button('Edit', () => edit(policy), `Edit ${name(policy)}`),
    may('DELETE_POLICY') && button('Delete', () => remove(policy), `Delete ${name(policy)}`),
  ],
};

export function policiesView() {
  const policies = paged((next) => get(PATH, { next }), 'policies', (all) => table(all, COLUMNS, 'There are no policies yet.'));
  return [
    heading('h1', 'Policies', may('PUT_POLICIES') && button('Add a policy', () => edit({}))),
    quiet("The narrowest policy applies: a subject's own, then its plan's, then its type's."),
    el('section.card', {}, later(policies)),
  ];
}

function edit(policy) {
  const readonly = 'resource' in policy;
  const scope = (label, field, hint) => (!readonly || policy[field]) && input(label, field, policy[field], { readonly, hint: !readonly && hint });
  ask({
    title: readonly ? `Edit ${name(policy)}` : 'Add a policy',
    content: [
      fields(
        scope('Resource', 'resource', 'Such as storage'),
        scope('Subject type', 'subjectType', 'Such as user'),
        scope('Plan', 'plan', 'Optional, with a type'),
        scope('Subject', 'subject', 'In place of a type'),
        input('Limit', 'limit', exactly(policy.limit, policy.unit), { required: true, hint: '500, 15 GB, unlimited' }),
        input('Window', 'window', policy.window, { hint: 'none, day, month, 15m' }),
        input('Time zone', 'timeZone', policy.timeZone, { placeholder: 'UTC' }),
        choice('Counting', 'counting', policy.counting, ['', 'exact', 'fast']),
        choice('Unit', 'unit', policy.unit, ['', 'count', 'bytes']),
        choice('Mode', 'mode', policy.mode, ['hard', 'soft']),
        input('Ceiling', 'ceiling', exactly(policy.ceiling, policy.unit), { placeholder: '110%', hint: 'For mode soft' }),
        input('Grace', 'grace', policy.grace, { placeholder: '7d' }),
        input('Notify at', 'thresholds', (policy.thresholds ?? [80, 100]).join(', '), { hint: 'Percent of the limit' }),
      ),
      checkbox('Shadow', 'shadow', policy.shadow, 'Count, but refuse nothing and notify nobody.'),
      !readonly && quiet('This replaces any policy for the same resource and the same subjects.'),
    ],
    action: 'Save',
    done: 'Saved.',
    submit: ({ thresholds = '', ...given }) => {
      // The ceiling that the form showed goes with the soft mode that it belonged to.
      if (given.mode === 'hard' && policy.mode === 'soft') delete given.ceiling;
      return call('PUT', PATH, { body: { ...given, thresholds: thresholds.match(/[^\s,]+/g) ?? [] } });
    },
  });
}

function remove(policy) {
  const { resource, subjectType, plan, subject } = policy;
  ask({
    title: `Delete ${name(policy)}?`,
    content: quiet('A wider policy applies in its place, if there is one.'),
    action: 'Delete',
    done: 'Deleted.',
    submit: () => call('DELETE', PATH, { query: { resource, subjectType, plan, subject } }),
  });
}
