// Turns history into unbroken steps, each with `start`, `end`, `used` and `limit`. Times are in milliseconds.
export const DAY_MILLIS = 86_400_000;

const stepOf = (point) => ({ ...point, start: Date.parse(point.windowStart), end: Date.parse(point.windowEnd) });

/**
 * One step for each UTC day. History has only the days on which a level changed, so it stays as it was in between, and
 * `points` must reach back before `from`. Today's figures are the standing's own. A level that has changed on no day
 * that is kept has been as it is now throughout.
 */
export function levelSteps(points, { used, limit }, from, now) {
  const changes = points.map(stepOf);
  if (changes.length === 0 && used === 0) return [];
  const steps = [];
  for (let start = from - (from % DAY_MILLIS); start <= now; start += DAY_MILLIS) {
    const last = changes.length ? changes.findLast((change) => change.start <= start) : { used, limit };
    const end = start + DAY_MILLIS;
    const peak = last?.start === start ? last.peak : last?.used;
    if (end > now) steps.push({ start, end, used, limit, peak: Math.max(peak ?? 0, used) });
    else if (last) steps.push({ start, end, used: last.used, limit: last.limit, peak });
  }
  return steps;
}

/** One step for each window. Between windows on record nothing was used, and the limit of that time is not known. */
export function windowSteps(points, now) {
  return points.map(stepOf).flatMap((step, index, all) => {
    const next = all[index + 1]?.start ?? now;
    return next > step.end ? [step, { start: step.end, end: next, used: 0, gap: true }] : [step];
  });
}
