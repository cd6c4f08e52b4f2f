import { expect, test } from 'vitest';
import { refusalToAdopt } from '../../../../machines/decisions/adoption.ts';
import { change, claim, policy, unclaimed } from './facts.ts';

const asks = policy({ adopt: true });
const restored = { claim: claim({ source: 'restored' }), hasFinalizer: true };
const replaced = { adoption: 'existing', claim: claim({ id: '1' }), found: { id: '2' } };

test.for([
  { why: '"existing" takes whatever has the name', facts: { adoption: 'existing', changes: [change()] } },
  { why: '"matching" takes what equals the spec', facts: { adoption: 'matching' } },
  {
    why: '"matching" names the difference',
    facts: { adoption: 'matching', changes: [change()] },
    refusal: /differs in size/,
  },
  {
    why: '"matching" cannot compare during a deletion',
    facts: { adoption: 'matching', changes: undefined },
    refusal: /exists already/,
  },
  { why: '"explicit" says how to ask', facts: {}, refusal: /stateward.dev\/adopt=true/ },
  { why: 'an annotation overrules the flag', facts: { policy: asks } },
  { why: 'a takeover from another operator needs no annotation', facts: { managedBefore: true } },
  { why: 'a restored object finds its resource again under any flag', facts: restored },
  {
    why: 'a manifest that was exported without its finalizer is no restore',
    facts: { ...restored, hasFinalizer: false },
    refusal: /exists already/,
  },
  {
    why: 'a restored claim is not for a resource with another id',
    facts: { ...restored, claim: claim({ source: 'restored', id: '1' }), found: { id: '2' } },
    refusal: /exists already/,
  },
  {
    why: 'a restored create of unknown outcome must match',
    facts: { ...restored, claim: claim({ source: 'restored', state: 'creating' }) },
    refusal: /exists already/,
  },
  {
    why: 'a resource never crosses namespaces unasked',
    facts: { adoption: 'existing', keptFor: 'Db/lab/first' },
    refusal: /Db lab\/first.*another namespace/,
  },
  { why: 'it does when the object asks', facts: { keptFor: 'Db/lab/first', policy: asks } },
  { why: 'within a namespace the flag decides', facts: { adoption: 'existing', keptFor: 'Db/shop/first' } },
  { why: 'a live object may adopt what replaced its resource', facts: replaced },
  {
    why: 'a deleted object may not, since that never was its own',
    facts: { ...replaced, changes: undefined },
    refusal: /exists already/,
  },
])('$why', ({ facts, refusal }) => {
  const seen = unclaimed(facts);
  expect(refusalToAdopt(seen, seen.found)?.message ?? '').toMatch(refusal ?? /^$/);
});
