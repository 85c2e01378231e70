// One resource of a subject: used and reserved against the limit.
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { amount, isUnlimited, percent } from '../base/units.js';
import { meter } from '../parts/bars.js';
import { badge, button, Card, facts, note } from '../parts/layout.js';
import { relative } from '../parts/time.js';
import { openGrant } from './grants.js';
import { ownUse } from './record.js';
import { verdict } from './verdict.js';

const URGENCY = ['warn', 'bad'];

/** What is refused comes first, which on a phone saves looking for it. */
export function Standings({ record }) {
  const urgency = (standing) => URGENCY.indexOf(verdict(standing).tone);
  const card = (standing) => html`<${Standing} key=${standing.resource} standing=${standing} record=${record} />`;
  return html`<div class="grid">${record.standings.toSorted((a, b) => urgency(b) - urgency(a)).map(card)}</div>`;
}

/** A name with nothing on record is not shown as healthy. */
function Standing({ standing, record }) {
  const { resource, unit, limit, used, reserved, credit, fromCredit, ceiling, resetsAt, degraded } = standing;
  const found = verdict(standing);
  const { tone, word, sentence } =
    record.known || found.tone === 'bad' ? found : { ...found, tone: 'plain', word: 'Unused' };
  const limited = !isUnlimited(limit);
  const grantHelps = URGENCY.includes(tone) && standing.limitedBy === standing.subject && may('GRANT');
  return html`
    <${Card} title=${resource} beside=${badge(tone, word)}>
      <p class="figure" title=${amount(used)}>
        <strong>${amount(used, unit)}</strong> <span
          class="quiet">${limited ? `of ${amount(limit, unit)}` : 'used'}</span>
      </p>
      ${limited && meter(tone, limit, ownUse(standing), reserved)}
      ${note(tone, sentence)}
      ${degraded && note('warn', 'Redis is down, so this leaves out what was used since the last flush.')}
      ${facts({
        Share: limit > 0 && percent(ownUse(standing), limit),
        Reserved: reserved > 0 && amount(reserved, unit),
        Ceiling: ceiling > limit && amount(ceiling, unit),
        'From credit': fromCredit > 0 && amount(fromCredit, unit),
        'Credit left': credit > 0 && amount(credit, unit),
        Resets: resetsAt && relative(resetsAt),
      })}
      ${grantHelps && html`<div>${button('Grant more', () => openGrant(record, resource), resource)}</div>`}
    <//>`;
}
