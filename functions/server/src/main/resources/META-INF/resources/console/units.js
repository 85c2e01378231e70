// Amounts and times as people read them.
const DECIMAL = [['PB', 1e15], ['TB', 1e12], ['GB', 1e9], ['MB', 1e6], ['kB', 1e3]];
const BINARY = [['PiB', 2 ** 50], ['TiB', 2 ** 40], ['GiB', 2 ** 30], ['MiB', 2 ** 20], ['KiB', 2 ** 10]];
const SPANS = [['day', 86400], ['hour', 3600], ['minute', 60], ['second', 1]];

export const isUnlimited = (value) => value == null || value === 'unlimited';

/** Sizes are rounded down, so that "15 GB of 15 GB" always means full. */
export function amount(value, unit) {
  if (isUnlimited(value)) return 'unlimited';
  if (unit !== 'bytes') return value.toLocaleString('en');
  const [name, size] = DECIMAL.find(([, least]) => value >= least) ?? ['B', 1];
  return `${Number((BigInt(value) * 100n) / BigInt(size)) / 100} ${name}`;
}

/** The shortest spelling that the server reads back as the very same amount. */
export function exactly(value, unit) {
  if (typeof value !== 'number') return value;
  const fitting = unit === 'bytes' && value > 0 ? [...DECIMAL, ...BINARY].filter(([, size]) => value % size === 0) : [];
  const [name, size] = fitting.sort(([, a], [, b]) => b - a)[0] ?? [];
  return name ? `${value / size} ${name}` : String(value);
}

export const moment = (instant) => new Date(instant).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** The two largest parts of the distance from now, such as "in 6 days 23 hours" or "5 minutes ago". */
export function fromNow(instant) {
  const seconds = Math.trunc((Date.parse(instant) - Date.now()) / 1000);
  const length = Math.abs(seconds);
  const largest = SPANS.findIndex(([, span]) => length >= span);
  if (largest < 0) return 'just now';
  const parts = SPANS.slice(largest, largest + (length >= 3600 ? 2 : 1))
    .map(([name, span], index) => [Math.floor((index ? length % SPANS[largest][1] : length) / span), name])
    .filter(([count]) => count > 0)
    .map(([count, name]) => `${count} ${name}${count === 1 ? '' : 's'}`);
  return seconds > 0 ? `in ${parts.join(' ')}` : `${parts.join(' ')} ago`;
}
