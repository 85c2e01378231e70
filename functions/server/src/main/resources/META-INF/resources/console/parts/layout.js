// The small parts that pages are built from. A tone is good, warn, bad or plain.
import { link } from '../base/address.js';
import { html } from '../base/preact.js';

export const quiet = (...text) => html`<p class="quiet">${text}</p>`;
export const note = (tone, ...text) => html`<p class="note ${tone}">${text}</p>`;
export const badge = (tone, text) => html`<span class="badge ${tone}">${text}</span>`;
export const list = (entries) => html`<ul>${entries.filter(Boolean).map((entry) => html`<li>${entry}</li>`)}</ul>`;
export const subjectLink = (subject) => html`<a href=${link('subjects', { subject })}>${subject}</a>`;

/** `about` tells a screen reader which row the button is for. */
export const button = (text, onClick, about = null) =>
  html`<button type="button" aria-label=${about && `${text} ${about}`} onClick=${onClick}>${text}</button>`;

export const Title = ({ text, about, children }) => html`
  <div class="row spread">
    <div><h1>${text}</h1>${about && quiet(about)}</div>
    ${children}
  </div>`;

export const Card = ({ title, beside, tone = '', children }) => html`
  <section class="card stack ${tone}" aria-label=${title} tabindex="-1">
    <div class="row spread"><h2>${title}</h2>${beside}</div>
    ${children}
  </section>`;

/** Named values, without those that are missing. */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  return (
    known.length > 0 &&
    html`<dl>${known.map(([name, value]) => html`<div key=${name}><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`
  );
}

/**
 * `columns` maps each column's name to what makes its cell, and the one named '' holds buttons. `id` tells the rows
 * apart, so that the focus stays on its own row when they are read again.
 */
export function Table({ rows, columns, id, empty }) {
  if (rows.length === 0) return quiet(empty);
  const cells = Object.entries(columns).filter(([, cell]) => cell);
  const row = (entry) => html`
    <tr key=${id(entry)}>${cells.map(
      ([name, cell]) => html`<td data-column=${name}><div>${cell(entry)}</div></td>`,
    )}</tr>`;
  return html`
    <table class="listing">
      <thead>
        <tr>${cells.map(([name]) => html`<th scope="col">${name || html`<span class="unseen">Actions</span>`}</th>`)}</tr>
      </thead>
      <tbody>${rows.map(row)}</tbody>
    </table>`;
}
