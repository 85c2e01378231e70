// All that is known about one subject.

import { AuditTrail } from '../audit/page.js';
import { link } from '../base/address.js';
import { useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { Card, facts, quiet, subjectLink, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { Credits } from './credits.js';
import { Grants } from './grants.js';
import { History } from './history.js';
import { Members } from './members.js';
import { Notifications } from './notifications.js';
import { readRecord, unitOf } from './record.js';
import { Reservations } from './reservations.js';
import { Standings } from './standing.js';

const orLink = (subject, index) => [index > 0 && ' or ', subjectLink(subject)];

const nothingOnRecord = (alike) => html`
  <p class="note warn">
    <strong>Nothing is on record</strong> for this name: no profile, usage, grant or credit. Letter case counts.
    ${alike.length > 0 && [' Did you mean ', alike.slice(0, 5).map(orLink), '?']}
  </p>`;

function profileFacts({ parent, plan, email, anchor }) {
  return facts({ Parent: parent && subjectLink(parent), Plan: plan, Email: email, 'Billing anchor': anchor });
}

function details(record) {
  const { subject, profile, standings, known } = record;
  const covered = standings.length > 0;
  return html`
    ${known ? profile && profileFacts(profile) : nothingOnRecord(record.alike)}
    ${covered ? html`<${Standings} record=${record} />` : quiet('No policy covers this subject.')}
    ${covered && html`<${History} subject=${subject} standings=${standings} />`}
    ${covered && may('REPORT') && html`<${Members} subject=${subject} standings=${standings} />`}
    <${Grants} record=${record} />
    <${Credits} record=${record} />
    <div class="grid halves"><${Reservations} record=${record} /><${Notifications} subject=${subject} /></div>
    <${Card} title="Changes">
      <${AuditTrail} filter=${{ subject }} unitOf=${(resource) => unitOf(record, resource)} />
    <//>`;
}

export const SubjectPage = ({ subject }) => html`
  <${Title} text=${subject}>
    ${may('RATE_ACTIVITY') && html`<a href=${link('callers', { caller: subject })}>Its rate limits</a>`}
  <//>
  <${Loaded} load=${useLoad(() => readRecord(subject), [subject])}>${details}<//>`;
