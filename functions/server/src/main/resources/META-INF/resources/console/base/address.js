// The page and its filters live after the # of the address, so that any view can be pasted into a ticket.
import { given } from './api.js';
import { shared } from './shared.js';

function parse() {
  const [, page, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  return { page: page || 'overview', query: Object.fromEntries(new URLSearchParams(query)) };
}

export const address = shared(parse());

addEventListener('hashchange', () => address.set(parse()));

export const link = (page, query = {}) => `#${page}?${new URLSearchParams(given(query))}`;

/** Changes the present page's filters, and adds no step to the browser's history. */
export function setQuery(changes) {
  const { page, query } = address.get();
  history.replaceState(null, '', link(page, { ...query, ...changes }));
  address.set(parse());
}

export function go(page, query) {
  history.pushState(null, '', link(page, query));
  address.set(parse());
}
