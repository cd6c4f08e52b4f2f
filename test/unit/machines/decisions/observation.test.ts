import { expect, test } from 'vitest';
import { changedEndpoint, lostResource, needsRecording } from '../../../../machines/decisions/observation.ts';
import { change, claim, observation, policy, unclaimed } from './facts.ts';

const missing = { found: undefined, policy: policy({ recreate: false }) };

test.for([
  { why: 'the record says that it existed', facts: observation(missing), lost: true },
  {
    why: 'so does a record from before a restore',
    facts: unclaimed({ ...missing, heldBeforeRestore: true }),
    lost: true,
  },
  {
    why: 'so does the Ready status that another operator left',
    facts: unclaimed({ ...missing, managedBefore: true, wasReady: true }),
    lost: true,
  },
  { why: 'that operator never made it', facts: unclaimed({ ...missing, managedBefore: true }), lost: false },
  {
    why: 'our create may never have arrived',
    facts: observation({ ...missing, claim: claim({ state: 'creating' }) }),
    lost: false,
  },
  { why: 'the object allows a new one', facts: observation({ found: undefined }), lost: false },
])('a missing resource counts as lost? $lost: $why', ({ facts, lost }) => {
  expect(lostResource(facts)?.reason).toBe(lost ? 'ResourceLost' : undefined);
});

test.for([
  {
    why: 'our mark proves that it is the same resource',
    facts: { found: { mark: 'us' }, changes: [change()] },
    follows: true,
  },
  { why: 'what equals the spec can be adopted without harm', facts: { adoption: 'existing' }, follows: true },
  {
    why: 'an old annotation must not overwrite a stranger',
    facts: { policy: policy({ adopt: true }), changes: [change()] },
    follows: false,
  },
  {
    why: 'a create there would leak the first resource',
    facts: { adoption: 'existing', found: undefined },
    follows: false,
  },
])('the record follows a new address? $follows: $why', ({ facts, follows }) => {
  expect(changedEndpoint(observation({ ...facts, moved: true }))?.reason).toBe(follows ? undefined : 'EndpointChanged');
});

test.for([
  { why: 'an object at rest writes nothing', facts: observation(), writes: false },
  { why: 'the finalizer was removed', facts: observation({ hasFinalizer: false }), writes: true },
  { why: 'the id is new', facts: observation({ found: { id: '7' } }), writes: true },
  {
    why: 'only the status shows the loss, and it is about to be overwritten',
    facts: unclaimed({ ...missing, managedBefore: true, wasReady: true }),
    writes: true,
  },
  {
    why: 'the restored record shows the loss for good',
    facts: unclaimed({ ...missing, heldBeforeRestore: true }),
    writes: false,
  },
])('the record must be written? $writes: $why', ({ facts, writes }) => {
  expect(needsRecording(facts)).toBe(writes);
});

test.for([
  { why: 'it is new', serverId: 'a', stored: undefined, needed: true },
  { why: 'it is stored', serverId: 'a', stored: 'a', needed: false },
  { why: 'the server does not tell it now', serverId: undefined, stored: 'a', needed: false },
])("the server's id must be recorded? $needed: $why", ({ serverId, stored, needed }) => {
  const facts = observation({ resource: { ...claim(), serverId }, stored: { state: 'held', serverId: stored } });
  expect(needsRecording(facts)).toBe(needed);
});
