// Keeps what the page shows current.
import { getPages } from './api.js';
import { useLayoutEffect, useState } from './preact.js';
import { shared } from './shared.js';

export const OFTEN_MILLIS = 10_000;
export const SELDOM_MILLIS = 60_000;

/** How long typing must pause before it is acted on. */
export const TYPING_MILLIS = 200;

const refreshes = shared(0);
let pending;

/** Reads everything on the page again. Calls that come together make one reading. */
export function refresh() {
  clearTimeout(pending);
  pending = setTimeout(() => refreshes.set(refreshes.get() + 1));
}

document.addEventListener('visibilitychange', () => document.hidden || refresh());

/**
 * Reads when `inputs` change, on each `refresh`, and `every` so often while the tab is in view. It gives the `data` with
 * its time `at`, the `failure` of the last reading, and `busy` while the data is not yet that of these inputs.
 */
export function useLoad(read, inputs = [], { every = OFTEN_MILLIS, delay = 0 } = {}) {
  const [state, setState] = useState({});
  const id = JSON.stringify(inputs);
  useLayoutEffect(() => {
    let latest = 0;
    let timer;
    async function load() {
      const turn = ++latest;
      clearTimeout(timer);
      let outcome;
      try {
        outcome = { data: await read(), at: new Date().toISOString(), failure: null };
      } catch (failure) {
        outcome = { failure };
      }
      if (turn !== latest) return;
      setState((was) => ({ ...(was.id === id && was), ...outcome, id }));
      timer = setTimeout(() => document.hidden || load(), outcome.failure ? OFTEN_MILLIS : every);
    }
    timer = setTimeout(load, state.id ? delay : 0);
    const stopWatching = refreshes.watch(load);
    return () => {
      latest++;
      clearTimeout(timer);
      stopWatching();
    };
  }, [id]);
  return { ...state, busy: state.id !== id };
}

/** As `useLoad`, for a listing that grows by a page at each `showMore`. The data has the `query` that it answers. */
export function useListing(path, name, query = {}, { every = OFTEN_MILLIS, delay = 0 } = {}) {
  const id = JSON.stringify(query);
  const [wanted, setWanted] = useState({ id, pages: 1 });
  const pages = wanted.id === id ? wanted.pages : 1;
  const read = async () => ({ ...(await getPages(path, name, query, pages)), query });
  return {
    ...useLoad(read, [id, pages], { every: every * pages, delay }),
    showMore: () => setWanted({ id, pages: pages + 1 }),
  };
}
