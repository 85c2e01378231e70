// One resource of a subject: used and reserved against the limit.
import { badge, countdown, el, facts, heading, subjectLink } from '../dom.js';
import { amount, isUnlimited } from '../units.js';

export function standingCard(standing) {
  const { resource, unit, limit, used, reserved, available, limitedBy, resetsAt } = standing;
  const [tone, summary] = verdict(standing);
  const against = isUnlimited(limit) ? ' used' : ` of ${amount(limit, unit)}`;
  return el(
    `section.card.stack.${tone}`,
    { 'aria-label': resource },
    heading('h2', resource, badge(tone, summary)),
    el('p.figure', { title: used.toLocaleString('en') }, el('strong', {}, amount(used, unit)), el('span.quiet', {}, against)),
    !isUnlimited(limit) && meter(standing),
    facts({
      Reserved: reserved > 0 && amount(reserved, unit),
      Available: amount(available, unit),
      'Limited by': limitedBy && limitedBy !== standing.subject && subjectLink(limitedBy),
      Resets: resetsAt && countdown(resetsAt),
    }),
    grace(standing),
  );
}

function verdict({ state, limit, used, warning, available }) {
  if (state === 'enforced') return ['bad', 'Over the limit'];
  if (state === 'grace') return ['warn', 'In grace'];
  if (available === 0) return ['bad', 'No room left'];
  if (isUnlimited(limit)) return ['good', 'No limit'];
  return [warning > 0 ? 'warn' : 'good', `${Math.floor((100 * used) / Math.max(limit, 1))}% used`];
}

/** The bar repeats the figures beside it, so screen readers skip it. */
function meter({ limit, used, reserved }) {
  const part = (value) => {
    const bar = el('span');
    bar.style.width = `${(100 * value) / Math.max(limit, used + reserved, 1)}%`;
    return bar;
  };
  return el('div.meter', { 'aria-hidden': 'true' }, part(used), part(reserved));
}

function grace({ state, graceEndsAt, used, limit, unit }) {
  if (state === 'within') return null;
  const clock = graceEndsAt && [state === 'grace' ? ' Grace ends ' : ' Grace ended ', countdown(graceEndsAt), '.'];
  return el('p.note', {}, `${amount(used - limit, unit)} over.`, clock);
}
