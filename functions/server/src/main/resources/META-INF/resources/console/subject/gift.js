// What the forms for a grant and for a credit share: an amount of a resource, for a while, with a reason.
import { change as call, given } from '../base/api.js';
import { html, useState } from '../base/preact.js';
import { amount, moment } from '../base/units.js';
import { Ask } from '../forms/dialog.js';
import { Checkbox, Choice, Input, useValues } from '../forms/fields.js';
import { amountHint, ifReadable, mistake, readAmount, readSeconds } from '../forms/readers.js';
import { Remove } from '../forms/remove.js';
import { Stored } from '../forms/stored.js';
import { note, quiet, subjectLink } from '../parts/layout.js';
import { ownUse } from './record.js';

const fullness = (standing) =>
  standing.available === 0 ? Number.MAX_VALUE : ownUse(standing) / Math.max(standing.limit ?? Infinity, 1);

function positive(field, value) {
  if (value === 0) throw mistake(field, 'Enter more than 0.');
  return value;
}

/** A warning if an ancestor has less left than the `room` that a gift would make for the subject. */
export function lackAbove({ above, unit }, room) {
  const left = above?.available ?? Infinity;
  if (left >= room) return null;
  const lack =
    left === 0
      ? ' is full, so this alone will have no effect.'
      : ` has only ${amount(left, unit)} left, so no more than that can be used.`;
  return note('warn', subjectLink(above.limitedBy), lack, ' Grant to it for more.');
}

const readGift = async (kind, subject, id) => (await kind.read(subject)).find((gift) => gift.id === id);

/**
 * `kind` has the `path`, how to `read` a subject's, the form's words, and `result`, which says what an amount would do
 * to a standing. The form starts on the resource `first`, or else the one nearest its limit.
 */
export function GiftForm({ kind, record, standings, first }) {
  const { subject, known } = record;
  const nearest = standings.reduce((best, other) => (fullness(other) > fullness(best) ? other : best));
  const [values, change] = useValues({
    resource: first ?? nearest.resource,
    amount: '',
    validFor: kind.usualLength,
    reason: '',
  });
  // One id for each opening of the form, so that submitting again after a lost reply gives once.
  const [id] = useState(() => `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`);
  const standing = standings.find(({ resource }) => resource === values.resource);
  const { resource, unit } = standing;
  const size = () => positive('amount', readAmount('amount', values.amount, unit));
  const seconds = () => (values.validFor.trim() ? positive('validFor', readSeconds('validFor', values.validFor)) : 0);
  const submit = () =>
    call('POST', kind.path, {
      body: given({
        id,
        subject,
        resource,
        amount: size(),
        validFor: seconds() ? values.validFor.trim() : null,
        reason: values.reason.trim(),
      }),
    });
  const result = ifReadable(() =>
    kind.result(standing, size(), seconds() ? moment(Date.now() + 1000 * seconds()) : null),
  );
  const made = (gift) =>
    html`<p>It was saved: ${amount(gift.amount, unit)} of ${gift.resource}, for “${gift.reason}”.</p>`;
  const stored = () => html`
    <${Stored} read=${() => readGift(kind, subject, id)} draw=${made}
      none="It is not stored yet. Sending it again is safe: it takes effect once." />`;
  return html`
    <${Ask} title="${kind.title} to ${subject}" action=${kind.action} done=${kind.done}
      ...${{ values, change, submit, stored }}>
      <div class="fields">
        <${Choice} name="resource" label="Resource" options=${standings.map((own) => own.resource)} />
        <${Input} name="amount" label="Amount" required autofocus hint=${amountHint(unit)} />
        <${Input} name="validFor" label="Valid for" required=${Boolean(kind.usualLength)} hint=${kind.lengthHint} />
      </div>
      <${Input} name="reason" label="Reason" required hint="The audit keeps it, with your name." />
      <div class="stack result" role="status">${result ?? quiet('The result is shown here before you save.')}</div>
      ${
        !known &&
        html`<${Checkbox} name="checked" required
        label="Nothing is on record for ${subject}, and I have checked its spelling" />`
      }
    <//>`;
}

/** Ids belong to their subject, so the call names both. */
export const EndGift = ({ kind, gift: { subject, id }, consequence, ...words }) => html`
  <${Remove} ...${words} path="${kind.path}/${encodeURIComponent(id)}" query=${{ subject }}
    read=${() => readGift(kind, subject, id)}>
    <p>${consequence}</p>
  <//>`;
