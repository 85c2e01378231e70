// One sentence on a standing: whether growth is refused now, why, and what would help.
import { amount, enough, isUnlimited } from '../base/units.js';
import { subjectLink } from '../parts/layout.js';
import { relative } from '../parts/time.js';
import { ownUse, takesCredit } from './record.js';

/** Gives a `tone`, a `word` for the badge, and the `sentence`. */
export const verdict = (standing) => (standing.available === 0 ? refused(standing) : allowed(standing));

function refused(standing) {
  const { subject, limit, limitedBy, resetsAt, above } = standing;
  const orReset = resetsAt && limit > 0 && [', or the reset ', relative(resetsAt)];
  const sentence =
    limitedBy === subject
      ? [
          cause(standing),
          '; ',
          remedy(standing),
          orReset,
          above?.available === 0 && [', but ', subjectLink(above.limitedBy), ' is full too'],
        ]
      : [
          subjectLink(limitedBy),
          ' is full; only more room there would help, by a grant to it',
          resetsAt ? ' or its reset' : ' or by freeing some',
        ];
  return { tone: 'bad', word: 'Refused', sentence: ['Growth is refused because ', sentence, '.'] };
}

function cause(standing) {
  const { limit, reserved, state, mode, ceiling, graceEndsAt, unit } = standing;
  const over = ownUse(standing) - limit;
  const graceIsOver = mode === 'soft' && state === 'enforced';
  const bound = mode === 'soft' && !graceIsOver ? ceiling : limit;
  if (limit === 0) return 'the limit is 0';
  if (graceIsOver) return ['grace ended ', relative(graceEndsAt), ` with usage ${amount(over, unit)} over the limit`];
  if (ownUse(standing) < bound && reserved > 0) return `open reservations hold the last ${amount(reserved, unit)}`;
  if (bound > limit && ownUse(standing) >= bound) return `usage has reached the ceiling of ${amount(ceiling, unit)}`;
  return over > 0 ? `usage is ${amount(over, unit)} over a hard limit` : 'the limit is reached';
}

function remedy(standing) {
  const { limit, reserved, resetsAt, unit } = standing;
  const excess = ownUse(standing) + reserved - limit;
  const grant = excess > 0 ? `a grant of more than ${enough(excess, unit)} would help` : 'a grant would help';
  if (takesCredit(standing)) return `${grant}, or a credit`;
  return resetsAt || limit === 0 ? grant : `${grant}, or freeing ${excess > 0 ? 'as much' : 'some'}`;
}

function allowed(standing) {
  const {
    subject,
    limit,
    used,
    reserved,
    available,
    limitedBy,
    state,
    graceEndsAt,
    warning,
    shadow,
    shadowBound,
    credit,
    unit,
  } = standing;
  const room = isUnlimited(available)
    ? 'Growth is allowed'
    : [
        `Growth is allowed, by ${amount(available, unit)} more`,
        limitedBy !== subject && [', which is all that ', subjectLink(limitedBy), ' has left'],
      ];
  const say = (tone, word, ...rest) => ({ tone, word, sentence: [room, rest, '.'] });
  if (state === 'grace') {
    const over = enough(ownUse(standing) - limit, unit);
    return say(
      'warn',
      'In grace',
      ', until grace ends ',
      relative(graceEndsAt),
      `; a grant of ${over}${standing.resetsAt ? '' : ', or freeing as much,'} would clear it`,
    );
  }
  if (!isUnlimited(shadowBound) && used + reserved >= shadowBound) {
    return say('plain', 'Shadow', `; a shadow policy would refuse it at ${amount(shadowBound, unit)}, but only counts`);
  }
  if (shadow) return say('plain', 'Shadow', '; this limit is a shadow policy, which only counts');
  if (credit > 0 && ownUse(standing) >= limit && !isUnlimited(limit))
    return say('good', 'On credit', '; credits pay for it');
  return warning > 0 ? say('warn', 'Near the limit') : say('good', 'Allowed');
}
