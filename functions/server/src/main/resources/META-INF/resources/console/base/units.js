// Amounts and times as people read them.
const PREFIXES = ['k', 'M', 'G', 'T', 'P'];
const DECIMAL = PREFIXES.map((prefix, index) => ({ name: `${prefix}B`, size: 1000 ** (index + 1) }));
const BINARY = PREFIXES.map((prefix, index) => ({ name: `${prefix.toUpperCase()}iB`, size: 1024 ** (index + 1) }));
const BYTE = { name: 'B', size: 1 };

export const SIZES = [BYTE, ...DECIMAL, ...BINARY];

export const SPANS = [
  { name: 'day', seconds: 86400 },
  { name: 'hour', seconds: 3600 },
  { name: 'minute', seconds: 60 },
  { name: 'second', seconds: 1 },
];

export const isUnlimited = (value) => value == null || value === 'unlimited';

/** Sizes are rounded down, so that "15 GB of 15 GB" always means full. */
export function amount(value, unit = 'count') {
  if (isUnlimited(value)) return 'unlimited';
  if (unit !== 'bytes') return value.toLocaleString('en');
  const { name, size } = DECIMAL.findLast((known) => value >= known.size) ?? BYTE;
  return `${Number((BigInt(value) * 100n) / BigInt(size)) / 100} ${name}`;
}

/** Rounded up, for an amount that must be enough. */
export function enough(value, unit = 'count') {
  const step = unit === 'bytes' ? (DECIMAL.findLast((known) => value >= known.size)?.size ?? 100) / 100 : 1;
  return amount(Math.ceil(value / step) * step, unit);
}

/** A spelling that a form reads back as the very same amount. */
export function exactly(value, unit = 'count') {
  if (typeof value !== 'number') return value;
  if (unit !== 'bytes' || value === 0) return amount(value);
  const fitting = SIZES.filter(({ size }) => value % size === 0);
  const { name, size } = fitting.reduce((best, other) => (other.size > best.size ? other : best));
  const decimal = DECIMAL.findLast((known) => value >= known.size) ?? BYTE;
  return size < decimal.size && value % (decimal.size / 100) === 0
    ? amount(value, unit)
    : `${amount(value / size)} ${name}`;
}

/** Rounded down, so that 100% always means full. */
export const percent = (used, limit) => `${amount(Math.floor((100 * used) / Math.max(limit, 1)))}%`;

export const counted = (count, one, many = `${one}s`) => `${amount(count)} ${count === 1 ? one : many}`;

export const moment = (instant) =>
  new Date(instant).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** The largest parts of a length of time, such as "6 days 23 hours" or "5 minutes". */
export function span(seconds) {
  const index = SPANS.findIndex((known) => seconds >= known.seconds);
  if (index < 0) return '0 seconds';
  const [large, small] = SPANS.slice(index);
  const rest = seconds >= 3600 ? Math.floor((seconds % large.seconds) / small.seconds) : 0;
  return counted(Math.floor(seconds / large.seconds), large.name) + (rest ? ` ${counted(rest, small.name)}` : '');
}

export function fromNow(instant) {
  const seconds = Math.trunc((Date.parse(instant) - Date.now()) / 1000);
  if (seconds === 0) return 'just now';
  return seconds > 0 ? `in ${span(seconds)}` : `${span(-seconds)} ago`;
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
