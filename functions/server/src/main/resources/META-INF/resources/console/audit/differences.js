// What an audit entry changed, field by field.
import { amount, exactly, moment } from '../base/units.js';
import { percentages } from '../policies/words.js';
import { descriptorLines } from '../rules/domains.js';

/** The fields that say which thing changed. The others say how. */
const IDENTITY = ['subject', 'resource', 'subjectType', 'api', 'by', 'ip', 'domain', 'name'];
const LABEL = 'label.';
const BEFORE_VALUE = { subjectType: 'every', plan: 'plan', by: 'by' };
const AMOUNTS = ['limit', 'ceiling', 'amount', 'used', 'reserved', 'remaining', 'fromCredit'];
const INSTANTS = ['validUntil', 'expiresAt', 'createdAt'];
const WORDS = {
  validUntil: 'until',
  expiresAt: 'expires',
  createdAt: 'made',
  timeZone: 'time zone',
  thresholds: 'notify at',
};

/** A subject's plan is something that changes, while that of a policy or a rule is part of its identity. */
const identifies = (entry, name) =>
  IDENTITY.includes(name) || name.startsWith(LABEL) || (name === 'plan' && entry.kind !== 'subject');

export function identity(entry) {
  const word = ([name, value]) => {
    if (name.startsWith(LABEL)) return `${name.slice(LABEL.length)}=${value}`;
    return name in BEFORE_VALUE ? `${BEFORE_VALUE[name]} ${value}` : value;
  };
  const fields = Object.entries({ ...entry.before, ...entry.after }).filter(([name]) => identifies(entry, name));
  return fields.map(word).join(' · ');
}

/** The audit holds a rule's limits as one text: "name minute, limit 5, per 1m, …; name day, …". */
function limitsIn(text) {
  const limit = /name (.*?), limit (\d+|unlimited)((?:, (?:per|algorithm|burst|counts) [\w-]+)+)(?:; |$)/g;
  return [...(text ?? '').matchAll(limit)].map(([, name, figure, rest]) => ({
    limit: figure === 'unlimited' ? figure : amount(Number(figure)),
    ...Object.fromEntries(
      rest
        .slice(2)
        .split(', ')
        .map((pair) => pair.split(' ')),
    ),
    name,
  }));
}

const whole = ({ limit, per, algorithm }) => `${limit}${per ? ` per ${per}` : ''}, ${algorithm}`;

/** Limits are paired by name, and then those that are left in order, so that removing one does not change the others. */
function limitRows(beforeText, afterText) {
  const [before, after] = [limitsIn(beforeText), limitsIn(afterText)];
  const namesake = (limit, others) => others.find((other) => other.name === limit.name);
  const spare = after.filter((limit) => !namesake(limit, before));
  const pairs = [
    ...before.map((old) => [old, namesake(old, after) ?? spare.shift()]),
    ...spare.map((added) => [null, added]),
  ];
  return pairs.flatMap(([old, now]) => {
    if (!old || !now) return [[(old ?? now).name, old && whole(old), now && whole(now)]];
    return Object.keys({ ...old, ...now }).map((field) => [`${old.name}: ${field}`, old[field], now[field]]);
  });
}

function descriptorRows(beforeText, afterText) {
  const [before, after] = [beforeText, afterText].map((text) => new Map(descriptorLines(JSON.parse(text ?? '[]'))));
  return [...new Set([...before.keys(), ...after.keys()])].map((path) => [path, before.get(path), after.get(path)]);
}

function spell(name, value, unit) {
  if (value == null || value === false) return null;
  if (value === true) return 'yes';
  if (name === 'thresholds') return percentages(String(value).match(/\d+/g) ?? []);
  if (INSTANTS.includes(name)) return moment(value);
  return String(AMOUNTS.includes(name) ? exactly(value, unit) : value);
}

/** Rows of a name, the value before and the value after, for the fields that differ. */
export function differences(entry, unitOf) {
  const { before, after } = entry;
  const fields = { ...before, ...after };
  const unit = fields.unit ?? unitOf(fields.resource);
  return Object.keys(fields)
    .filter((name) => name !== 'id' && name !== 'version' && !identifies(entry, name))
    .flatMap((name) => {
      if (name === 'limits') return limitRows(before?.limits, after?.limits);
      if (name === 'descriptors') return descriptorRows(before?.descriptors, after?.descriptors);
      return [
        [
          WORDS[name] ?? name,
          spell(name, before?.[name], before?.unit ?? unit),
          spell(name, after?.[name], after?.unit ?? unit),
        ],
      ];
    })
    .filter(([, old, now]) => (old ?? null) !== (now ?? null));
}
