// Shows the view that the address names after its #.
import { holder, resume, signOut } from './api.js';
import { button, el, fill, tick } from './dom.js';
import { auditView } from './views/audit.js';
import { jobsView } from './views/jobs.js';
import { policiesView } from './views/policies.js';
import { rulesView } from './views/rules.js';
import { signInView } from './views/sign-in.js';
import { subjectView } from './views/subject.js';

const PAGES = [
  { name: 'subjects', title: 'Subjects', view: subjectView },
  { name: 'policies', title: 'Policies', view: policiesView },
  { name: 'rules', title: 'Rate rules', view: rulesView },
  { name: 'audit', title: 'Audit', view: auditView },
  { name: 'jobs', title: 'Jobs', view: jobsView },
];

function show() {
  const [name, query] = location.hash.slice(1).split('?');
  const page = PAGES.find((known) => known.name === name) ?? PAGES[0];
  const main = document.querySelector('main');
  document.querySelector('dialog')?.close();
  document.title = `${holder() ? page.title : 'Sign in'} · Ration`;
  if (holder()) showHeader(page);
  fill(main, holder() ? page.view(new URLSearchParams(query)) : signInView());
  (main.querySelector('[autofocus]') ?? main).focus({ preventScroll: true });
}

function showHeader(current) {
  const { name, role } = holder();
  const link = (page) => el('a', { href: `#${page.name}`, 'aria-current': page === current && 'page' }, page.title);
  fill(document.querySelector('nav'), PAGES.map(link));
  fill(document.getElementById('holder'), name === role ? role : `${name} · ${role}`, button('Sign out', signOut));
}

await resume();
addEventListener('hashchange', show);
setInterval(tick, 1000);
show();
