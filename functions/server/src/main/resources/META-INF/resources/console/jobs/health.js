// Whether the stores, the jobs and the channels are well.
import { get } from '../base/api.js';
import { useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { counted, span } from '../base/units.js';
import { inWords } from '../forms/fields.js';
import { badge, Card, list, quiet } from '../parts/layout.js';
import { relative } from '../parts/time.js';

/** Each job visits what is due about once a minute. */
const BEHIND_SECONDS = 120;

const STATUSES = {
  done: { tone: 'good', word: 'Done' },
  partial: { tone: 'warn', word: 'Partial' },
  off: { tone: 'plain', word: 'Off' },
  'held-back': { tone: 'bad', word: 'Held back' },
  failed: { tone: 'bad', word: 'Failed' },
};

export const UNDELIVERED_SHOWN = 20;

function stateOf({ status, overdue, backlog }) {
  if (overdue) return { tone: 'bad', word: 'Overdue' };
  const state = STATUSES[status];
  return backlog >= BEHIND_SECONDS && state.tone !== 'bad' ? { tone: 'warn', word: 'Behind' } : state;
}

/** Each of `jobs` is its last run, if it has had one, with its `backlog`, `tone` and `word`. */
async function readHealth() {
  const [answer, given] = await Promise.all([get('/jobs'), get('/undelivered', { limit: UNDELIVERED_SHOWN })]);
  const names = new Set([...answer.jobs.map(({ name }) => name), ...answer.overdue]);
  const jobs = [...names].sort().map((name) => {
    const job = {
      name,
      ...answer.jobs.find((run) => run.name === name),
      overdue: answer.overdue.includes(name),
      backlog: answer.backlogSeconds[name],
    };
    return { ...job, ...stateOf(job) };
  });
  return { ...answer, jobs, undelivered: given.undelivered, moreUndelivered: Boolean(given.next) };
}

export const useHealth = () => useLoad(readHealth);

function stores({ redis }) {
  return redis === 'up'
    ? { tone: 'good', word: 'Up', lines: ['The table and Redis answer.'] }
    : {
        tone: 'bad',
        word: 'Redis is down',
        lines: ['Rate limits and fast resources are decided without it, by each server alone.'],
      };
}

function jobs(health) {
  const troubled = health.jobs.filter(({ tone }) => tone === 'bad' || tone === 'warn');
  if (troubled.length === 0) return { tone: 'good', word: 'On time', lines: ['None is overdue or behind.'] };
  const line = ({ name, word, backlog }) =>
    `${name}: ${word.toLowerCase()}${backlog >= BEHIND_SECONDS ? `, with work waiting for ${span(backlog)}` : ''}`;
  return {
    tone: troubled.some(({ tone }) => tone === 'bad') ? 'bad' : 'warn',
    word: `${troubled.length} in trouble`,
    lines: troubled.map(line),
  };
}

function channels({ failingChannels, undelivered, moreUndelivered }) {
  const lines = failingChannels.map(({ channel, error, since }) => [
    `${channel} began to fail `,
    relative(since),
    `. ${error}.`,
  ]);
  if (undelivered.length)
    lines.push([
      `${moreUndelivered ? 'More than ' : ''}${counted(undelivered.length, 'delivery was', 'deliveries were')} given up.`,
    ]);
  if (lines.length === 0) return { tone: 'good', word: 'No failures', lines: ['Nothing is failing or undelivered.'] };
  return { tone: 'bad', word: failingChannels.length ? 'Failing' : 'Undelivered', lines };
}

/** When the server cannot tell, nothing is shown as well. */
export function Health({ load, linked }) {
  const { data, failure, busy } = load;
  const tile = (title, judge, unread) => {
    const { tone, word, lines } = failure ? unread : data ? judge(data) : { tone: 'plain', word: '…', lines: [] };
    return html`
      <${Card} title=${title} beside=${badge(tone, word)} tone="tile ${tone}">
        ${list(lines)}
        ${linked && tone !== 'good' && data && html`<a href="#jobs">See the jobs</a>`}
      <//>`;
  };
  const unknown = { tone: 'plain', word: 'Unknown', lines: [load.at && quiet('Last read ', relative(load.at), '.')] };
  return html`
    <div class="grid" aria-busy=${busy || null}>
      ${tile('Stores', stores, { tone: 'bad', word: 'No answer', lines: [failure && inWords(failure)] })}
      ${tile('Jobs', jobs, unknown)}
      ${tile('Notifications', channels, unknown)}
    </div>`;
}
