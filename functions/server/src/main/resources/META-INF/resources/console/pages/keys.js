// The keys that were made at run time.
import { change as call, getPages, given } from '../base/api.js';
import { useListing } from '../base/load.js';
import { html, useRef, useState } from '../base/preact.js';
import { Ask, Dialog, open } from '../forms/dialog.js';
import { Choice, Input, useValues } from '../forms/fields.js';
import { readDuration, readList } from '../forms/readers.js';
import { Remove } from '../forms/remove.js';
import { Stored } from '../forms/stored.js';
import { badge, button, Card, list, note, quiet, Table, Title } from '../parts/layout.js';
import { Loaded } from '../parts/loaded.js';
import { date, relative } from '../parts/time.js';

const ROLES = {
  viewer: 'Reads all but keys and backups.',
  support: 'Reads, gives grants and credits, and resets callers.',
  service: 'Reads, decides, gives credits, and writes subjects.',
  admin: 'Does everything.',
};

const names = (label, limited) => `${label}: ${limited?.join(', ') || 'none'}`;

function expiry({ expiresAt }) {
  if (!expiresAt) return 'never';
  return Date.parse(expiresAt) <= Date.now() ? badge('bad', 'Expired') : relative(expiresAt);
}

const COLUMNS = {
  Name: (key) => key.name,
  Role: (key) => key.role,
  'Limited to': ({ resources, apis }) =>
    resources || apis ? list([names('Resources', resources), names('APIs', apis)]) : 'not limited',
  Made: (key) => date(key.createdAt),
  Expires: expiry,
  '': (key) => button('Revoke', () => open(RevokeKey, { made: key }), key.name),
};

const readKeys = async () => (await getPages('/keys', 'keys', {}, 10)).entries;

const unseenKey = ({ name, createdAt }) =>
  html`<p>A key for ${name} was made ${relative(createdAt)}. It cannot be shown: revoke it, and make another.</p>`;

function NewKey({ made }) {
  const element = useRef();
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(made.key).then(() => setCopied(true));
  return html`
    <${Dialog} title="The new key" element=${element}>
      <form method="dialog">
        <h2>The key of ${made.name}</h2>
        <div class="stack">
          ${note('warn', 'Copy it now. Only its hash is stored, so it cannot be shown again.')}
          <input class="secret" aria-label="Key" readonly value=${made.key}
            onFocus=${(event) => event.target.select()} />
        </div>
        <footer class="row">
          ${navigator.clipboard && button(copied ? 'Copied' : 'Copy', copy)}
          ${button('Done', () => element.current.close())}
        </footer>
      </form>
    <//>`;
}

function MakeKey() {
  const [values, change] = useValues({ name: '', role: 'viewer', validFor: '', resources: '', apis: '' });
  const name = values.name.trim();
  const listed = (text) => (readList(text).length ? readList(text) : null);
  // In a rotation the key in use has the same name, and must not be taken for the one whose answer was lost.
  const earlier = useRef();
  async function check() {
    earlier.current ??= (await readKeys()).map(({ id }) => id);
  }
  const readMade = async () => (await readKeys()).find((key) => key.name === name && !earlier.current.includes(key.id));
  function submit() {
    const validFor = values.validFor.trim() && readDuration('validFor', values.validFor);
    return call('POST', '/keys', {
      body: given({
        name,
        role: values.role,
        validFor,
        resources: listed(values.resources),
        apis: listed(values.apis),
      }),
    });
  }
  const stored = () => html`<${Stored} read=${readMade} draw=${unseenKey} none="No new key has this name." />`;
  return html`
    <${Ask} title="Make a key" action="Make" done="Made." then=${(made) => open(NewKey, { made })}
      ...${{ values, change, check, submit, stored }}>
      <div class="fields">
        <${Input} name="name" label="Name" required hint="The audit shows it." />
        <${Choice} name="role" label="Role" options=${Object.keys(ROLES)} hint=${ROLES[values.role]} />
        <${Input} name="validFor" label="Valid for" hint="Such as 90 days. Blank: until revoked" />
      </div>
      <div class="fields">
        <${Input} name="resources" label="Only these resources" placeholder="storage, llm-*" />
        <${Input} name="apis" label="Only these APIs" placeholder="/v1/*" />
      </div>
      ${quiet('With both blank the key is not limited. With only one filled in, it has none of the other.')}
    <//>`;
}

const RevokeKey = ({ made }) => html`
  <${Remove} what="the key of ${made.name}" action="Revoke" done="Revoked." path="/keys/${encodeURIComponent(made.id)}"
    read=${async () => (await readKeys()).some(({ id }) => id === made.id)}>
    <p>Every server refuses it within a second. This cannot be undone.</p>
  <//>`;

export const KeysPage = () => html`
  <${Title} text="Keys" about="Keys from the server's environment work too, and are not listed.">
    ${button('Make a key', () => open(MakeKey))}
  <//>
  <${Card} title="Stored keys">
    <${Loaded} load=${useListing('/keys', 'keys')}>
      ${({ entries }) =>
        html`<${Table} rows=${entries} columns=${COLUMNS} id=${(key) => key.id} empty="None has been made." />`}
    <//>
  <//>`;
