// The parts that views are built from. A string only ever becomes a text node or an attribute's value.
import { fromNow, moment } from './units.js';

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== '');

/** An element, from `tag.class.class`. An attribute that is a function listens for the event of its name. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export const quiet = (...text) => el('p.quiet', {}, text);
export const badge = (tone, text) => el(`span.badge.${tone}`, {}, text);
export const button = (text, click, label) => el('button', { type: 'button', click, 'aria-label': label }, text);
export const heading = (level, text, ...beside) => el('div.row.spread', {}, el(level, {}, text), beside);
export const card = (title, content, ...beside) =>
  el('section.card.stack', { 'aria-label': title }, heading('h2', title, beside), content);
export const list = (entries) => el('ul', {}, entries.map((entry) => el('li', {}, entry)));
export const subjectPage = (subject) => `#subjects?${new URLSearchParams({ subject })}`;
export const subjectLink = (subject) => el('a', { href: subjectPage(subject) }, subject);
export const date = (instant) => el('time', { datetime: instant, title: instant }, moment(instant));

/** A time as its distance from now. `tick` keeps it current. */
export const countdown = (instant) => el('time.relative', { datetime: instant, title: moment(instant) }, fromNow(instant));

export function tick() {
  for (const time of document.querySelectorAll('time.relative')) {
    const text = fromNow(time.dateTime);
    if (time.textContent !== text) time.textContent = text;
  }
}

/** Named values, without those that are missing. */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  return el('dl', {}, known.map(([name, value]) => el('div', {}, el('dt', {}, name), el('dd', {}, value))));
}

/** `columns` maps each column's name to what makes its cell. The column named '' holds buttons. */
export function table(rows, columns, whenEmpty) {
  if (rows.length === 0) return quiet(whenEmpty);
  const cells = Object.entries(columns);
  const row = (entry) => el('tr', {}, cells.map(([name, cell]) => el('td', { 'data-column': name }, cell(entry))));
  const names = cells.map(([name]) => el('th', { scope: 'col', 'aria-label': name ? null : 'Actions' }, name));
  return el('table.listing', {}, el('thead', {}, el('tr', {}, names)), el('tbody', {}, rows.map(row)));
}

/** A place that fills when its content has loaded, or says why it did not. One failure spoils only its own place. */
export function later(content) {
  const place = el('div.stack', { 'aria-busy': 'true' }, quiet('Loading…'));
  content
    .catch((failure) => el('p.note.bad', { role: 'alert' }, failure.message))
    .then((loaded) => fill(place, loaded).removeAttribute('aria-busy'));
  return place;
}

/** A listing that grows by a page at each press of its button. `read` takes the token of the page to read. */
export async function paged(read, name, draw, earlier = [], next = null) {
  const page = await read(next);
  const entries = [...earlier, ...page[name]];
  const shown = el('div.stack', { tabindex: '-1' }, draw(entries));
  const more = async ({ target }) => {
    target.disabled = true;
    try {
      const longer = await paged(read, name, draw, entries, page.next);
      shown.replaceWith(longer);
      (longer.querySelector('button') ?? longer).focus({ preventScroll: true });
    } catch (failure) {
      target.disabled = false;
      announce(failure.message);
    }
  };
  if (page.next) shown.append(el('div', {}, button('Show more', more)));
  return shown;
}

let fading;

export function announce(text) {
  const notice = fill(document.getElementById('notice'), text);
  clearTimeout(fading);
  fading = setTimeout(() => fill(notice), 5000);
}

/** Draws the present view again, from fresh data. */
export const refresh = () => dispatchEvent(new Event('hashchange'));
