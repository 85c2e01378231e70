import { get } from './api.js';
import { SELDOM_MILLIS, useLoad } from './load.js';

/** Each resource's `window`, `counting` and `unit`, by name, as its policies give them. */
export function resourcesOf(policies) {
  const sorted = policies.toSorted((a, b) => a.resource.localeCompare(b.resource));
  return new Map(sorted.map(({ resource, window, counting, unit }) => [resource, { window, counting, unit }]));
}

/** The first page of policies has all those for types and plans. */
export const readResources = async () => resourcesOf((await get('/quota/policies')).policies);

export const useResources = () => useLoad(readResources, [], { every: SELDOM_MILLIS });
