// What the server knows of one subject, read together so that its figures agree with each other.
import { get, nullOn } from '../base/api.js';
import { may } from '../base/session.js';
import { findSubjects } from './search.js';

/** Each standing also has its terms: `counting`, `mode`, `ceiling`, `shadow` and `shadowBound`. */
async function readStandings(subject) {
  const { usage, terms } = await get('/quota/usage', { subject });
  return usage.map((standing, index) => ({ ...standing, ...terms[index] }));
}

export const readGrants = async (subject) => (await get('/quota/grants', { subject })).grants;
export const readCredits = async (subject) => (await get('/quota/credits', { subject })).credits;

/**
 * A standing's `above` is its parent's for the same resource. `known` is whether anything at all is on
 * record, and if not, `alike` names the subjects that may have been meant.
 */
export async function readRecord(subject) {
  const [standings, profile, grants, credits] = await Promise.all([
    readStandings(subject),
    may('SUBJECTS') ? get('/quota/subjects', { subject }).catch(nullOn('no-subject')) : null,
    readGrants(subject),
    may('CREDITS') ? readCredits(subject) : [],
  ]);
  const above = profile?.parent ? await readStandings(profile.parent) : [];
  const inUse = standings.some(({ used, reserved }) => used + reserved > 0);
  const plainlyKnown = Boolean(profile) || inUse || grants.length + credits.length > 0;
  // The search also knows a subject whose usage is all in past windows.
  const found = plainlyKnown ? [] : (await findSubjects(subject.slice(subject.indexOf(':') + 1))).subjects;
  const alike = found.map((other) => other.subject);
  return {
    subject,
    profile,
    grants,
    credits,
    known: plainlyKnown || alike.includes(subject),
    alike,
    standings: standings.map((own) => ({ ...own, above: above.find(({ resource }) => resource === own.resource) })),
  };
}

export const unitOf = (record, resource) => record.standings.find((standing) => standing.resource === resource)?.unit;

/** Credits are for a limit of the subject's own, on a resource that has a window and is counted exactly. */
export const takesCredit = ({ limit, counting, resetsAt }) => limit != null && counting === 'exact' && resetsAt != null;

/** What counts against the limit: credits paid for the rest of `used`. */
export const ownUse = ({ used, fromCredit }) => used - (fromCredit ?? 0);
