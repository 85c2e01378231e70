import { useLayoutEffect, useState } from './preact.js';

/**
 * A value that several parts of the page follow.
 * @template T
 * @param {T} value
 */
export function shared(value) {
  const watchers = new Set();
  return {
    get: () => value,
    /** @param {T} next */
    set(next) {
      value = next;
      for (const watcher of [...watchers]) watcher(next);
    },
    /** Gives the function that stops the watching. */
    watch(watcher) {
      watchers.add(watcher);
      return () => watchers.delete(watcher);
    },
  };
}

/** The present value. The component is drawn again when it changes. */
export function useShared(source) {
  const [, redraw] = useState(source.get());
  useLayoutEffect(() => source.watch(redraw), [source]);
  return source.get();
}
