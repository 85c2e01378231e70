// Policies as people read them.
import { exactly } from '../base/units.js';
import { facts } from '../parts/layout.js';

export const scopeOf = ({ resource, subjectType, plan, subject }) => ({ resource, subjectType, plan, subject });
export const idOf = (policy) => JSON.stringify(scopeOf(policy));

export const whom = ({ subject, subjectType, plan }) => subject ?? `every ${subjectType}${plan ? ` on ${plan}` : ''}`;
export const nameOf = (policy) => `${policy.resource} for ${whom(policy)}`;

export const percentages = (thresholds) => thresholds && (thresholds.map((share) => `${share}%`).join(', ') || 'none');

export function atTheLimit({ mode, ceiling, grace, unit }) {
  if (mode === 'hard') return 'Refuse';
  const start = ceiling === undefined ? (mode ? 'Soft' : 'Inherited') : `Up to ${exactly(ceiling, unit)}`;
  return grace ? `${start} for ${grace}` : start;
}

export const allOf = (policy) =>
  facts({
    Limit: exactly(policy.limit, policy.unit),
    Window: policy.window,
    Counting: policy.counting,
    'Time zone': policy.window !== 'none' && policy.timeZone,
    Mode: policy.mode,
    Ceiling: exactly(policy.ceiling, policy.unit),
    Grace: policy.grace,
    'Notify at': percentages(policy.thresholds),
    Shadow: policy.shadow && 'yes',
  });
