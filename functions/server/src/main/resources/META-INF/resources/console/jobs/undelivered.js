// The deliveries that were given up.
import { change as call } from '../base/api.js';
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { Ask, open } from '../forms/dialog.js';
import { button, Card, quiet, subjectLink, Table } from '../parts/layout.js';
import { relative } from '../parts/time.js';
import { describeNotification } from '../subject/notifications.js';
import { UNDELIVERED_SHOWN } from './health.js';

const COLUMNS = {
  Subject: ({ notification }) => subjectLink(notification.subject),
  Notification: ({ notification }) => describeNotification(notification),
  Channel: ({ channel }) => channel,
  Error: ({ error }) => error,
  'Given up': ({ givenUpAt }) => relative(givenUpAt),
};

const idOf = ({ channel, notification }) => `${channel} ${notification.subject} ${notification.id}`;

const Resend = () => html`
  <${Ask} title="Send them again?" action="Send again" done="Queued." removes
    submit=${() => call('POST', '/undelivered/resend', { body: {} })}>
    <p>Each gets a full set of tries. Mend the channel first. Of very many, some may stay listed: then do this again.</p>
  <//>`;

export const Undelivered = ({ undelivered, moreUndelivered }) => html`
  <${Card} title="Undelivered"
    beside=${may('RESEND') && undelivered.length > 0 && button('Send them again', () => open(Resend))}>
    <${Table} rows=${undelivered} columns=${COLUMNS} id=${idOf} empty="None." />
    ${moreUndelivered && quiet(`These are the oldest ${UNDELIVERED_SHOWN}.`)}
  <//>`;
