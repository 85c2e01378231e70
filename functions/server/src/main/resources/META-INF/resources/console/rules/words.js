// Rate rules as people read them.
import { given } from '../base/api.js';
import { html } from '../base/preact.js';
import { amount } from '../base/units.js';
import { list, quiet } from '../parts/layout.js';

const PERIODS = { '1s': 'second', '1m': 'minute', '1h': 'hour', '1d': 'day', '7d': 'week' };

export const labelQuery = (labels) =>
  Object.fromEntries(Object.entries(labels ?? {}).map(([name, value]) => [`label.${name}`, value]));

/** What identifies a rule, as a body has it, and as a query has it. */
export const scopeOf = ({ api, by, user, subject, plan, ip, labels }) =>
  given({ api, by, user, subject, plan, ip, labels });
export const queryOf = (rule) => given({ ...scopeOf(rule), labels: null, ...labelQuery(rule.labels) });
export const idOf = (rule) => JSON.stringify(queryOf(rule));

export function whom({ user, subject, plan, ip, labels }) {
  const who = user ? `user:${user}` : (subject ?? (plan ? `plan ${plan}` : 'everyone'));
  const pairs = Object.entries(labels ?? {}).map(([name, value]) => `${name}=${value}`);
  return [who, ip && `from ${ip}`, pairs.length && `with ${pairs.join(', ')}`].filter(Boolean).join(' ');
}

/** Who shares one count. */
export function sharers(by = 'caller') {
  const [kind, name] = by.split(/:(.*)/);
  return {
    caller: 'each caller',
    ip: 'each address',
    all: 'all together',
    type: `each ${name}`,
    label: `each value of ${name}`,
  }[kind];
}

export const nameOf = (rule) => `${rule.api} for ${whom(rule)}${rule.by ? `, ${sharers(rule.by)}` : ''}`;

/** A burst that equals the limit is the default, and goes on following the limit. */
export const ownBurst = ({ limit, burst }) => (burst === limit ? null : burst);

/** The server names a limit after its period, with a number if that name is taken. Such a name follows the period. */
export function ownName({ name, per, algorithm }) {
  const usual = algorithm === 'concurrency' ? algorithm : (PERIODS[per] ?? per ?? 'unlimited');
  return name.replace(/-\d$/, '') === usual ? null : name;
}

function describe(limit) {
  const { per, algorithm, counts } = limit;
  const concurrent = algorithm === 'concurrency';
  const about = [
    !concurrent && per && algorithm,
    ownBurst(limit) && `burst ${amount(limit.burst)}`,
    counts === 'requests' && 'counts requests',
    ownName(limit) && `“${limit.name}”`,
  ];
  const period = concurrent ? ' at once' : per && ` per ${PERIODS[per] ?? per}`;
  return html`${amount(limit.limit)}${period} <span class="quiet">${about.filter(Boolean).join(', ')}</span>`;
}

export const limitsOf = (rule) => list(rule.limits.map(describe));

export const allOf = (rule) => [limitsOf(rule), rule.pooled && quiet('Pooled'), rule.shadow && quiet('Shadow')];
