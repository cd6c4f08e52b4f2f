import { expect, test } from 'vitest';
import { decideOwnership, needsHeldRecord } from '../../../../machines/decisions/ownership.ts';
import { claim, history, observation, policy, unclaimed } from './facts.ts';

const creating = claim({ state: 'creating' });
const theirs = { other: 'Installation b manages it' };
const forced = policy({ adopt: true, forceAdopt: true });

test.for([
  { why: 'our mark needs no record', facts: unclaimed({ found: { mark: 'us' } }), is: 'ours' },
  {
    why: "another installation's mark outweighs our record",
    facts: observation({ found: { mark: theirs } }),
    is: /Installation b.*adopt=true/,
  },
  {
    why: 'our own annotation takes a marked resource',
    facts: observation({ found: { mark: theirs }, policy: forced }),
    is: 'adoptable',
  },
  {
    why: "the kind's annotation does not, since it may be years old",
    facts: observation({ found: { mark: theirs }, policy: policy({ adopt: true }) }),
    is: /Installation b/,
  },
  {
    why: 'a final mark cannot be overruled, so no remedy is offered',
    facts: observation({ found: { mark: { ...theirs, final: true } }, policy: forced }),
    is: /manages it\.$/,
  },
  {
    why: 'a deletion never takes a marked resource',
    facts: observation({ found: { mark: theirs }, policy: forced, changes: undefined }),
    is: /Installation b/,
  },
  { why: 'a held claim is enough', facts: observation(), is: 'ours' },
  {
    why: 'a resource with another id has replaced ours',
    facts: observation({ claim: claim({ id: '1' }), found: { id: '2' } }),
    is: /exists already/,
  },
  {
    why: 'after a lost reply, what equals the create is ours',
    facts: observation({ claim: creating, found: { matchesCreate: true } }),
    is: 'ours',
  },
  {
    why: 'after a lost reply, anything else may be a stranger',
    facts: observation({ claim: creating }),
    is: /exists already/,
  },
  {
    why: 'a confirmed create is ours however it has changed since',
    facts: observation({ claim: creating }),
    confirmed: true,
    is: 'ours',
  },
  {
    why: 'a confirmation is about the main claim, and not about an earlier name',
    facts: observation({ claim: { ...creating, source: 'former' } }),
    confirmed: true,
    is: /exists already/,
  },
  {
    why: 'a restored claim gives no right by itself, so it leads to an adoption',
    facts: observation({ claim: claim({ source: 'restored' }) }),
    is: 'adoptable',
  },
])('$why', ({ facts, confirmed = false, is }) => {
  const ownership = decideOwnership(facts, facts.found, history({ confirmed }));
  expect(ownership.foreign?.message ?? ownership).toMatch(typeof is === 'string' ? new RegExp(`^${is}$`) : is);
});

const asSent = { adoption: 'existing', found: { matchesCreate: true } };

test.for([
  { why: 'it saves a write where both states decide alike', facts: asSent, needs: false },
  {
    why: 'without free adoption, only the record shows ownership',
    facts: { ...asSent, adoption: 'matching' },
    needs: true,
  },
  { why: 'a loss must be recognised', facts: { ...asSent, policy: policy({ recreate: false }) }, needs: true },
  {
    why: 'a later process would not recognise the resource',
    facts: { ...asSent, found: { matchesCreate: false } },
    needs: true,
  },
])('the record must say held? $needs: $why', ({ facts, needs }) => {
  expect(needsHeldRecord(observation(facts))).toBe(needs);
});
