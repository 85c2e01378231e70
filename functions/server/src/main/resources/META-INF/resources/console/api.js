// Calls Ration's public API with the key, which is kept for this tab alone.
const KEY = 'ration-key';
let session = null;

/** Answers with the reply's JSON. A problem is thrown, with its `status`, `code` and `field`. */
export async function call(method, path, { query = {}, body } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  const headers = new Headers({ Authorization: `Bearer ${sessionStorage.getItem(KEY)}`, 'Content-Type': 'application/json' });
  const response = await fetch(`${path}?${search}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error('The server cannot be reached');
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  if (response.status === 401 && session) signOut();
  throw Object.assign(new Error(answer.detail ?? `The server answered ${response.status}`), answer);
}

export const get = (path, query) => call('GET', path, { query });

/** Every entry of a listing, over all its pages. */
export async function getAll(path, name, query = {}) {
  const entries = [];
  let next = null;
  do {
    const page = await get(path, { ...query, next });
    entries.push(...page[name]);
    next = page.next;
  } while (next);
  return entries;
}

export async function signIn(key) {
  sessionStorage.setItem(KEY, key);
  try {
    session = await get('/console/session');
  } catch (failure) {
    sessionStorage.removeItem(KEY);
    throw failure;
  }
}

/** Signs in again after a reload. If that fails, the sign-in form is shown. */
export async function resume() {
  const key = sessionStorage.getItem(KEY);
  if (key) await signIn(key).catch(() => {});
}

export function signOut() {
  sessionStorage.removeItem(KEY);
  location.reload();
}

/** The key's `name` and `role`, or null before sign-in. */
export const holder = () => session;

/** Whether a route admits the key. This only decides what is offered: the server checks each call. */
export const may = (route) => session.routes.includes(route);
