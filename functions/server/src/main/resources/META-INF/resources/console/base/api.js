// Calls Ration's public API.
import { keyRefused, storedKey } from './session.js';

const PATIENCE_MILLIS = 15_000;
const DOWNLOAD_MILLIS = 300_000;
const RETRY_MILLIS = 700;

/** What went wrong. `status` is 0 if no answer came, and `uncertain` marks a change that may have been made. */
export class Failure extends Error {
  constructor(message, { status = 0, code = '', field = '', uncertain = false } = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.field = field;
    this.uncertain = uncertain;
  }
}

/** The names that have a value. */
export const given = (values) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value != null && value !== ''));

async function send(method, path, { query = {}, body = undefined, key = null, csv = false, changes = false }) {
  if (!key && keyRefused.get()) throw new Failure('The key is no longer accepted.', { status: 401 });
  const accept = csv ? 'text/csv' : 'application/json';
  let response;
  let answer;
  try {
    response = await fetch(`${path}?${new URLSearchParams(given(query))}`, {
      method,
      headers: { Authorization: `Bearer ${key ?? storedKey()}`, Accept: accept, 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(csv ? DOWNLOAD_MILLIS : PATIENCE_MILLIS),
    });
    if (response.ok) return await (csv ? response.blob() : response.json());
    // A gateway's own error is seldom JSON.
    answer = await response.json().catch(() => ({}));
  } catch (cause) {
    const why = cause.name === 'TimeoutError' ? 'The server did not answer in time.' : 'The server cannot be reached.';
    throw new Failure(why, { uncertain: changes });
  }
  const { status } = response;
  if (status === 401 && !key) keyRefused.set(true);
  const uncertain = changes && status >= 500 && answer.code !== 'overloaded';
  throw new Failure(answer.detail ?? `The server answered ${status}.`, {
    status,
    code: answer.code,
    field: answer.field,
    uncertain,
  });
}

/** For a call that changes nothing. It is sent once more after a 5xx. */
export async function read(method, path, options) {
  try {
    return await send(method, path, options);
  } catch (failure) {
    if (failure.status < 500) throw failure;
    await new Promise((resume) => setTimeout(resume, RETRY_MILLIS));
    return send(method, path, options);
  }
}

export const get = (path, query = {}) => read('GET', path, { query });

export const change = (method, path, options = {}) => send(method, path, { ...options, changes: true });

/** Turns one code of failure into null. */
export const nullOn = (code) => (failure) => {
  if (failure.code !== code) throw failure;
  return null;
};

/** A listing's first `pages` that have entries, as `entries`, with `more` and the other fields of its first page. */
export async function getPages(path, name, query = {}, pages = 1) {
  const answers = [];
  let next = null;
  // A filter can leave a page empty.
  do {
    answers.push(await get(path, { ...query, next }));
    next = answers.at(-1).next;
  } while (next && answers.filter((page) => page[name].length).length < pages && answers.length < 10 * pages);
  return { ...answers[0], entries: answers.flatMap((page) => page[name]), more: Boolean(next) };
}

export async function downloadCsv(path, query, fileName) {
  const href = URL.createObjectURL(await read('GET', path, { query, csv: true }));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
