// Envoy's domains. They are written as files, with `ration apply`.
import { get } from '../base/api.js';
import { SELDOM_MILLIS, useLoad } from '../base/load.js';
import { html } from '../base/preact.js';
import { may } from '../base/session.js';
import { amount } from '../base/units.js';
import { open } from '../forms/dialog.js';
import { Remove } from '../forms/remove.js';
import { matches } from '../parts/filters.js';
import { button, Card, note, quiet, Table } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';

const PATH = '/rate-domains';

const readDomains = async () => (await get(PATH)).domains;

function describe({ key, value, descriptors, rate_limit: limit, ...flags }) {
  const { unlimited, requests_per_unit: requests, unit, ...rest } = limit ?? {};
  const figure = limit && !unlimited ? `${amount(requests)} per ${unit}` : 'unlimited';
  const about = Object.entries({ ...rest, ...flags }).map(([name, given]) =>
    given === true ? name : `${name} ${JSON.stringify(given)}`,
  );
  return [figure, ...about].join(', ');
}

/** Each descriptor that has a limit or ends a branch, as its path and its limit in words. */
export function descriptorLines(descriptors, above = []) {
  return descriptors.flatMap((descriptor) => {
    const { key, value, rate_limit: limit, descriptors: below = [] } = descriptor;
    const path = [...above, value ? `${key}=${value}` : key];
    return [
      ...(limit || below.length === 0 ? [[path.join(' › '), describe(descriptor)]] : []),
      ...descriptorLines(below, path),
    ];
  });
}

const DeleteDomain = ({ domain }) => html`
  <${Remove} what="the domain ${domain}" path=${PATH} query=${{ domain }}
    read=${async () => (await readDomains()).some((other) => other.domain === domain)}>
    ${note('warn', "Envoy's calls for this domain will no longer be limited.")}
  <//>`;

const COLUMNS = { Descriptor: ([path]) => path, Limit: ([, limit]) => limit };

function Domain({ domain, descriptors, text }) {
  const lines = descriptorLines(descriptors).filter(([path]) => matches(`${domain} ${path}`, text));
  if (lines.length === 0 && !matches(domain, text)) return null;
  return html`
    <div class="row spread">
      <h3>${domain}</h3>
      ${may('DELETE_DOMAIN') && button('Delete', () => open(DeleteDomain, { domain }), `the domain ${domain}`)}
    </div>
    <${Table} rows=${lines} columns=${COLUMNS} id=${([path]) => path} empty="It has no descriptors." />`;
}

export function Domains({ text }) {
  const draw = (domains) => [
    domains.map((found) => html`<${Domain} key=${found.domain} ...${found} text=${text} />`),
    quiet(
      domains.length ? 'To change one, apply its file' : 'There are none. To add one, apply its file',
      ' with ',
      html`<code>ration apply</code>`,
      '.',
    ),
  ];
  return html`
    <${Card} title="Envoy domains">
      <${Loaded} load=${useLoad(readDomains, [], { every: SELDOM_MILLIS })}>${draw}<//>
    <//>`;
}
