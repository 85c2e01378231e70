// Reads what people type. It takes all that the page prints, and refuses what the API would take in a way that few mean.
import { Failure } from '../base/api.js';
import { SIZES, SPANS } from '../base/units.js';

const NUMBER = /^(\d+|[1-9]\d{0,2}(?:[,\s]\d{3})+)(?:\.(\d+))?\s*([a-z]*)$/i;
const MULTIPLES = { '': 1, k: 1e3, m: 1e6 };
const LONG_SPANS = [...SPANS, { name: 'week', seconds: 7 * 86400 }, { name: 'year', seconds: 365 * 86400 }];
const SHORT_NAMES = { sec: 's', min: 'm', hr: 'h', wk: 'w', yr: 'y' };

/** Below this, a bare number in place of a size is far likelier to lack its unit than to mean bytes. */
const LEAST_BARE_BYTES = 1e6;

export const mistake = (field, message) => new Failure(message, { field });

/** What `read` gives, or null if it finds a mistake. */
export function ifReadable(read) {
  try {
    return read();
  } catch (failure) {
    if (failure instanceof Failure) return null;
    throw failure;
  }
}

const sizeOf = (word) => SIZES.find(({ name }) => [word, `${word}b`].includes(name.toLowerCase()))?.size;

export const isSize = (text) => /\d\s*([kmgtp]?i?b|bytes?|[gtp])$/i.test(text.trim());

export const amountHint = (unit) => (unit === 'bytes' ? 'A size, such as 5 GB' : 'A count, such as 1,500');

export function readAmount(field, text, unit = 'count') {
  const expected = `Enter ${amountHint(unit).replace('A', 'a')}.`;
  const [, whole, fraction = '', suffix] = text.trim().match(NUMBER) ?? [];
  if (!whole) throw mistake(field, expected);
  if (fraction.length === 3 && /^[1-9]\d{0,2}$/.test(whole)) {
    throw mistake(field, 'This point could mark thousands or decimals. Write thousands with a comma.');
  }
  if (unit !== 'bytes' && isSize(text)) throw mistake(field, `This is a count, and not a size. ${expected}`);
  const word = suffix.toLowerCase().replace(/^bytes?$/, 'b');
  const factor = unit === 'bytes' ? sizeOf(word) : MULTIPLES[word];
  if (typeof factor !== 'number') throw mistake(field, expected);
  const scaled = BigInt(whole.replace(/\D/g, '') + fraction) * BigInt(factor);
  const divisor = 10n ** BigInt(fraction.length);
  const value = Number(scaled / divisor);
  if (unit === 'bytes' && !word && scaled > 0 && value < LEAST_BARE_BYTES) {
    throw mistake(field, `Add a unit, such as ${text.trim()} GB.`);
  }
  if (scaled % divisor && (unit !== 'bytes' || value === 0)) throw mistake(field, 'Enter a whole number.');
  if (!Number.isSafeInteger(value)) throw mistake(field, 'This is more than can be counted.');
  return value;
}

export const readLimit = (field, text, unit = 'count') =>
  /^\s*unlimited\s*$/i.test(text) ? 'unlimited' : readAmount(field, text, unit);

function secondsIn(word) {
  if (word === 'ms') return 0.001;
  const singular = word.toLowerCase().replace(/(?<=..)s$/, '');
  const wanted = SHORT_NAMES[singular] ?? singular;
  // A capital M could mean months.
  return word === 'M' ? undefined : LONG_SPANS.find(({ name }) => wanted === name || wanted === name[0])?.seconds;
}

/** Only 0 needs no unit. */
export function readSeconds(field, text) {
  const typed = text.trim().replace(/^(?=[a-z]{3})/i, '1 ');
  if (typed === '0') return 0;
  if (/^[\d.]+$/.test(typed)) throw mistake(field, `Add a unit, such as ${typed} days or ${typed} hours.`);
  const parts = [...typed.matchAll(/(\d+(?:\.\d{1,2})?)\s*([a-z]+)\s*/gi)];
  const seconds = parts.reduce((sum, [, count, word]) => sum + Number(count) * secondsIn(word), 0);
  if (!typed || parts.map(([all]) => all).join('') !== typed || !(seconds <= 100 * 365 * 86400)) {
    throw mistake(field, 'Enter a length of time, such as 15 minutes, 12 hours or 30 days.');
  }
  return seconds;
}

/** The text itself, if it can be read, so that a refusal by the server quotes what was typed. */
export function readDuration(field, text) {
  readSeconds(field, text);
  return text.trim();
}

export function readPercentages(field, text) {
  if (/^\s*none\s*$/i.test(text)) return [];
  const parts = text.match(/[^\s,%]+/g) ?? [];
  if (parts.length === 0 || !parts.every((part) => /^\d+$/.test(part))) {
    throw mistake(field, 'Enter whole percentages, such as 80%, 100%, or none.');
  }
  return parts.map(Number);
}

export const readList = (text) =>
  text
    .split(',')
    .map((part) => part.trim())
    .filter(Boolean);

export function readLabels(field, text) {
  const pairs = readList(text).map((pair) => pair.match(/^([^=]+?)\s*=\s*(.+)$/)?.slice(1));
  if (pairs.includes(undefined)) throw mistake(field, 'Enter names with values, such as model=large, region=eu.');
  return Object.fromEntries(pairs);
}
