import { expect, test } from 'vitest';
import { risksOf } from '../../../src/cli/hand-back/risks.ts';
import { pulsarConnection, pulsarTenant } from '../../../src/providers/pulsar/index.ts';
import { vaultTransitKey } from '../../../src/providers/vault/index.ts';
import { widget } from '../../support/widgets.ts';

const ready = (status: string, more = {}) => ({ conditions: [{ type: 'Ready', status, ...more }] });
const ours = (name: string, value: string) => ({ annotations: { [`stateward.dev/${name}`]: value } });
const held = { state: 'held', at: '2025-01-01T00:00:00Z', endpoint: 'e', name: 'new', target: {} };
const record = (fields: object) => ours('record', JSON.stringify({ v: 1, uid: 'u', ...held, ...fields }));
const keptFor = [{ name: 'shop', holder: 'PulsarTenant/shop/old' }];
const withoutClaim = (uid = 'u') => ours('record', JSON.stringify({ v: 1, uid, keptFor, unknownField: [1] }));
const both = (a, b) => ({ annotations: { ...a.annotations, ...b.annotations } });
const deleting = (finalizer: string) => ({ deletionTimestamp: '2025-01-01T00:00:00Z', finalizers: [finalizer] });
const key = { engine: 'e', type: 'ed25519' };
const provisioned = { conditions: [{ type: 'Provisioned', reason: 'provisioned' }], appliedSpec: key };

test.for([
  { why: 'a Ready object is safe' },
  { why: 'an object that no operator has seen has nothing to lose', status: null },
  { why: 'an object that was handed back in an earlier run has no Ready', status: { conditions: [] } },
  { why: 'fields that are not implemented are safe', status: ready('False', { reason: 'UnsupportedFields' }) },
  { why: 'a stalled edit may be applied destructively', status: ready('False', { message: 'No.' }), risk: /\(No\)/ },
  { why: 'Ready may be about an earlier edit', status: ready('True', { observedGeneration: 1 }), risk: /latest edit/ },
  { why: 'a held deletion would go through', metadata: deleting('cloud.streamnative.io/finalizer'), risk: /deleted/ },
  { why: "a deletion that waits for another's finalizer is not ours", metadata: deleting('example.com/other') },
  {
    why: 'a rename leaves a resource that only the record names',
    metadata: record({ former: [held] }),
    risk: /rename/,
  },
  { why: 'a later record may say what this release cannot read', metadata: record({ v: 99 }), risk: /later release/ },
  { why: 'a damaged record counts as none', metadata: ours('record', '{"keptFor') },
  { why: 'a record that is no object counts as none', metadata: ours('record', 'null') },
  { why: 'an inherited protection is lost', metadata: record({ keptFor }), risk: /shop\/old.*KeepAfterDeletion/ },
  { why: 'it may stand in a record without a claim', metadata: withoutClaim(), risk: /shop\/old/ },
  { why: 'it may stand in a record from before a restore', metadata: withoutClaim('earlier'), risk: /shop\/old/ },
  { why: 'it is lost with the record, whoever takes over', kind: widget, metadata: withoutClaim(), risk: /shop\/old/ },
  { why: "the kind's own keep stands in for it", metadata: withoutClaim(), own: { deletion: 'keep' } },
  { why: 'deletion-policy: delete has lifted it', metadata: both(withoutClaim(), ours('deletion-policy', 'delete')) },
  {
    why: "a pause of the kind's own only delays the deletion of what we would keep",
    metadata: ours('deletion-policy', 'keep'),
    own: { pausedBy: 'Paused.' },
    risk: /would delete/,
  },
  { why: 'a skipped object never deletes', metadata: ours('deletion-policy', 'keep'), own: { skip: true } },
  {
    why: 'a key that a misspelt annotation has paused still says provisioned',
    kind: vaultTransitKey,
    spec: key,
    status: { ...provisioned, conditions: [...provisioned.conditions, ...ready('False').conditions] },
    risk: /not Ready/,
  },
  { why: 'our keep is ignored', metadata: ours('deletion-policy', 'keep'), risk: /KeepAfterDeletion/ },
  { why: 'a mistyped keep is ignored too', metadata: ours('deletion-policy', 'Keep'), risk: /would delete/ },
  { why: 'its own policy keeps it as well', metadata: ours('deletion-policy', 'keep'), own: { deletion: 'keep' } },
  { why: 'a connection has no resource to keep', kind: pulsarConnection, metadata: ours('deletion-policy', 'keep') },
  { why: 'an observed resource would be changed', metadata: ours('management', 'observe'), risk: /would change/ },
  { why: 'its own pause holds as well', metadata: ours('management', 'paused'), own: { pausedBy: 'Paused.' } },
  { why: 'a mistyped policy may delete', own: { deletion: { unknown: 'Set it.' } }, risk: /mistyped.*Set it/ },
  { why: 'no other operator acts on a kind that replaces none', kind: widget, status: ready('False') },
  {
    why: 'its deletion would leak the resource',
    kind: widget,
    metadata: deleting('stateward.dev/finalizer'),
    risk: /deleted/,
  },
  {
    why: 'false equals unset for heist',
    kind: vaultTransitKey,
    spec: { ...key, exportable: false },
    status: provisioned,
  },
  {
    why: 'heist recreates a key to turn a flag on, and a paused key still says provisioned',
    kind: vaultTransitKey,
    spec: { ...key, exportable: true },
    status: provisioned,
    risk: /spec.exportable .* false/,
  },
])('$why', ({ kind = pulsarTenant, metadata, spec, status = ready('True'), own = {}, risk }) => {
  const object = { metadata: { uid: 'u', generation: 2, ...metadata }, spec, status: status ?? undefined };
  expect(risksOf(kind, object, own, [])).toEqual([risk ?? []].flat().map((it) => expect.stringMatching(it)));
});

test('unfinished work hides no lost protection, since --force accepts every risk at once', () => {
  const metadata = { uid: 'u', ...both(record({ former: [held], keptFor }), ours('deletion-policy', 'keep')) };
  expect(risksOf(pulsarTenant, { metadata, status: ready('False') }, {}, [])).toEqual(
    [/rename/, /shop\/old/, /ignores stateward.dev\/deletion-policy/].map((risk) => expect.stringMatching(risk)),
  );
});
