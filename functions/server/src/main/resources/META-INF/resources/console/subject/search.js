// Finds subjects as one types.
import { address, go, setQuery } from '../base/address.js';
import { get } from '../base/api.js';
import { SELDOM_MILLIS, TYPING_MILLIS, useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { Card, quiet, subjectLink, Table, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';

const MOST = 25;

const isSubject = (text) => /^[a-z][a-z0-9-]*:./.test(text);

/** The subjects whose id or email starts with the text, in any letter case. */
export async function findSubjects(text) {
  if (!text || !may('SUBJECTS')) return { subjects: [] };
  return get('/quota/subjects', { search: text, limit: MOST });
}

export function SearchBox({ search = '' }) {
  function onInput(event) {
    const { page, query } = address.get();
    const typed = { search: event.target.value };
    if (page === 'subjects' && !query.subject) setQuery(typed);
    else go('subjects', typed);
  }
  // The page of matches is already showing, and tells of a failure.
  async function onSubmit(event) {
    event.preventDefault();
    const typed = address.get().query.search;
    const text = typed?.trim() ?? '';
    const { subjects } = isSubject(text)
      ? { subjects: [{ subject: text }] }
      : await findSubjects(text).catch(() => ({ subjects: [] }));
    if (subjects.length === 1 && address.get().query.search === typed) go('subjects', { subject: subjects[0].subject });
  }
  return html`
    <form role="search" onSubmit=${onSubmit}>
      <input id="search" type="search" aria-label="Find a subject" placeholder="Find by id or email" autocomplete="off"
        autocapitalize="off" spellcheck=${false} value=${search} onInput=${onInput} />
    </form>`;
}

const COLUMNS = {
  Subject: (profile) => subjectLink(profile.subject),
  Email: (profile) => profile.email,
  Plan: (profile) => profile.plan,
  Parent: (profile) => profile.parent && subjectLink(profile.parent),
};

function Matches({ text }) {
  const load = useLoad(() => findSubjects(text), [text], { every: SELDOM_MILLIS, delay: TYPING_MILLIS });
  const draw = ({ subjects, next }) => html`
    <${Table} rows=${subjects} columns=${COLUMNS} id=${(profile) => profile.subject}
      empty="Nothing on record matches." />
    ${next && quiet('More match. Type further to narrow them.')}
    ${
      isSubject(text) &&
      !subjects.some(({ subject }) => subject === text) &&
      quiet('Open ', subjectLink(text), ' all the same.')
    }`;
  return html`<${Card} title="Matches"><div aria-live="polite"><${Loaded} load=${load}>${draw}<//></div><//>`;
}

export const SearchPage = ({ search = '' }) => html`
  <${Title} text="Find a subject"
    about="Type the start of an id or an email above, or a whole name such as user:ana." />
  ${search.trim() && html`<${Matches} text=${search.trim()} />`}`;
