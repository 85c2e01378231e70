// What a change of limits would do, before it is made.
import { html } from '../base/preact.js';
import { amount, counted } from '../base/units.js';
import { list, note } from '../parts/layout.js';

const NAMED = 5;

export const newlyOver = ({ wouldBeOver, more }) => `${more ? 'at least ' : ''}${counted(wouldBeOver, 'account')}`;

export function Effect({ preview, unit }) {
  const { wouldBeOver, more, accounts } = preview;
  if (wouldBeOver === 0)
    return note('good', `This puts ${more ? 'none of the largest accounts' : 'no account'} over its limit.`);
  const line = ({ subject, used, limit }) => `${subject}: ${amount(used, unit)} of ${amount(limit, unit)}`;
  return html`
    <div class="note warn">
      <p><strong>This puts ${newlyOver(preview)} over the limit.</strong> Each is notified, and may be refused.</p>
      ${list(accounts.slice(0, NAMED).map(line))}
    </div>`;
}
