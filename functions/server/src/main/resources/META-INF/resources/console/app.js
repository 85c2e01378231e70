// The frame, and the page that the address names.
import { AuditPage } from './audit/page.js';
import { address } from './base/address.js';
import { get } from './base/api.js';
import { useLoad } from './base/load.js';
import { html, render, useLayoutEffect, useRef } from './base/preact.js';
import { holder, keyRefused, may, signOut, storedKey } from './base/session.js';
import { useShared } from './base/shared.js';
import { CallersPage } from './callers/page.js';
import { JobsPage } from './jobs/page.js';
import { KeysPage } from './pages/keys.js';
import { OverviewPage } from './pages/overview.js';
import { ReportsPage } from './pages/reports.js';
import { SignInPage } from './pages/sign-in.js';
import { button } from './parts/layout.js';
import { Loaded } from './parts/loaded.js';
import { Notices } from './parts/notices.js';
import { PoliciesPage } from './policies/page.js';
import { RulesPage } from './rules/page.js';
import { SubjectPage } from './subject/page.js';
import { SearchBox, SearchPage } from './subject/search.js';

const SubjectsPage = ({ query }) =>
  query.subject ? html`<${SubjectPage} subject=${query.subject} />` : html`<${SearchPage} search=${query.search} />`;

/** A page is offered to the keys that its `route` admits. */
const PAGES = [
  { name: 'overview', title: 'Overview', route: 'POLICIES', view: OverviewPage },
  { name: 'subjects', title: 'Subjects', route: 'USAGE', view: SubjectsPage },
  { name: 'reports', title: 'Reports', route: 'REPORT', view: ReportsPage },
  { name: 'callers', title: 'Callers', route: 'RATE_ACTIVITY', view: CallersPage },
  { name: 'policies', title: 'Policies', route: 'POLICIES', view: PoliciesPage },
  { name: 'rules', title: 'Rate rules', route: 'RATE_RULES', view: RulesPage },
  { name: 'audit', title: 'Audit', route: 'AUDIT', view: AuditPage },
  { name: 'jobs', title: 'Jobs', route: 'JOBS', view: JobsPage },
  { name: 'keys', title: 'Keys', route: 'KEYS', view: KeysPage },
];

const brand = () =>
  html`<span class="brand"><img src="/console/icon.svg" alt="" width="24" height="24" />Ration</span>`;

function Console({ name, role }) {
  const { page, query } = useShared(address);
  const main = useRef();
  const offered = PAGES.filter(({ route }) => may(route));
  const current = offered.find((known) => known.name === page) ?? offered[0];
  const place = `${current.name} ${current.name === 'subjects' ? (query.subject ?? '') : ''}`;
  useLayoutEffect(() => {
    document.title = `${query.subject ?? current.title} · Ration`;
    scrollTo(0, 0);
    const searching = current.name === 'subjects' && !query.subject;
    (searching ? document.querySelector('#search') : main.current).focus({ preventScroll: true });
  }, [place]);
  return html`
    <header>
      ${brand()}
      <${SearchBox} search=${query.search} />
      <span id="holder"><span>${name === role ? role : `${name} · ${role}`}</span>${button('Sign out', signOut)}</span>
    </header>
    <nav aria-label="Pages">
      ${offered.map(
        (known) => html`<a href="#${known.name}" aria-current=${known === current ? 'page' : null}>${known.title}</a>`,
      )}
    </nav>
    <main ref=${main} tabindex="-1"><${current.view} key=${place} query=${query} /></main>`;
}

/** After a reload. Only the server's own word that it does not know the key signs anyone out. */
function Resuming() {
  const load = useLoad(async () => holder.set(await get('/console/session')));
  return html`<h1>Signing in</h1><${Loaded} load=${load}>${() => null}<//>`;
}

function App() {
  const session = useShared(holder);
  const refused = useShared(keyRefused);
  if (session) return html`<${Console} ...${session} /><${Notices} />`;
  return html`<main class="card narrow">${brand()}<${storedKey() && !refused ? Resuming : SignInPage} /></main>`;
}

render(html`<${App} />`, document.querySelector('#app'));
