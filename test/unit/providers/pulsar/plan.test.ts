import fc from 'fast-check';
import { expect, test } from 'vitest';
import { callFor } from '../../../../src/providers/pulsar/policies/calls.ts';
import { changesOf, entriesOf, goalsOf, stepsTowards } from '../../../../src/providers/pulsar/policies/plan.ts';
import { retentionCovers } from '../../../../src/sandbox/simulators/pulsar/policy-values.ts';

const around = (level, more = {}) => ({ level, clusters: [], localCluster: 'east', ...more });

/** The calls for a parsed spec, given the entries applied before and what the broker reports. */
function calls(level, spec, applied: string[], found: object, more = {}) {
  const steps = stepsTowards(goalsOf(spec, applied, around(level, more)), new Map(Object.entries(found)));
  return steps
    .map((step) => callFor('', step))
    .map(({ method, path, body }) => [method, path, body].filter(Boolean).map(String).join(' '));
}

const s3 = { managedLedgerOffloadDriver: 'aws-s3', s3ManagedLedgerOffloadBucket: 'cold' };

test.for([
  ['a policy that was never set is left alone', 'namespace', {}, [], { messageTTL: 5 }, []],
  ['a dropped policy is deleted', 'topic', {}, ['messageTTL'], { messageTTL: 5 }, ['DELETE /messageTTL']],
  ['one that is gone already is not', 'topic', {}, ['messageTTL'], {}, []],
  [
    'an entry of the other level, or of no policy, does nothing',
    'topic',
    {},
    ['encryptionRequired', 'x'],
    { encryptionRequired: true },
    [],
  ],
  ['zero is a value', 'topic', { maxProducers: 0 }, [], {}, ['POST /maxProducers 0']],
  ['and so is false', 'namespace', { deduplication: false }, [], {}, ['POST /deduplication false']],
  ['a topic’s TTL goes in the query', 'topic', { messageTTL: -1 }, [], {}, ['POST /messageTTL?messageTTL=0']],
  [
    'half of retention leaves the other unlimited',
    'topic',
    { retentionTime: 90 },
    [],
    {},
    ['POST /retention {"retentionTimeInMinutes":1,"retentionSizeInMB":-1}'],
  ],
  [
    'an expiry of -1 asks for none',
    'namespace',
    { subscriptionExpirationTime: -1 },
    [],
    { subscriptionExpirationTime: 5 },
    ['DELETE /subscriptionExpirationTime'],
  ],
  [
    'a dropped member shows',
    'topic',
    { persistencePolicies: {} },
    [],
    { persistencePolicies: { bookkeeperEnsemble: 3 } },
    ['POST /persistence {}'],
  ],
  [
    'the zeros that upstream’s client adds do not',
    'topic',
    { offloadPolicies: s3 },
    [],
    { offloadPolicies: { ...s3, managedLedgerOffloadMaxThreads: 0, fileSystemURI: '', s3Driver: true } },
    [],
  ],
  [
    'a member that only some brokers report is compared where it is',
    'topic',
    { offloadPolicies: { ...s3, managedLedgerOffloadReadThreads: 4 } },
    [],
    { offloadPolicies: { ...s3, managedLedgerOffloadReadThreads: 2 } },
    [expect.stringContaining('"managedLedgerOffloadReadThreads":4')],
  ],
  [
    'a property may be named like a member of every object',
    'namespace',
    {},
    ['properties.constructor'],
    { 'properties.constructor': 'x' },
    ['DELETE /property/constructor'],
  ],
  [
    'dropped clusters leave the local one',
    'namespace',
    {},
    ['replication'],
    { replication: ['west', 'east'] },
    ['POST /replication ["east"]'],
  ],
] as const)('%s', ([, level, spec, applied, found, expected]) => {
  expect(calls(level, spec, [...applied], found)).toEqual(expected);
});

test('clusters are a set', () => {
  expect(calls('namespace', {}, [], { replication: ['west', 'east'] }, { clusters: ['east', 'west'] })).toEqual([]);
});

test('the entries are what the spec declares, and a change names its field and hides offload credentials', () => {
  const goals = goalsOf(
    { retentionSize: 1, offloadPolicies: s3, properties: { a: 'b' } },
    ['messageTTL'],
    around('topic'),
  );
  expect(entriesOf(goals, new Map([['properties.a', 'b']]))).toEqual(['retention', 'offloadPolicies', 'properties.a']);
  expect(entriesOf(goals, new Map([['properties.a', 'theirs']]))).toEqual(['retention', 'offloadPolicies']);
  expect(changesOf(goals, new Map([['messageTTL', 5]])).map(({ field, sensitive }) => [field, sensitive])).toEqual([
    ['retentionTime', undefined],
    ['messageTTL', undefined],
    ['offloadPolicies', true],
    ['properties.a', undefined],
  ]);
});

test('between any two valid pairs of retention and quota, no write breaks the broker’s rule', () => {
  const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 4 });
  const limit = (unit: number) => fc.constantFrom(-1, unit, 2 * unit, 5 * unit, 9 * unit);
  const quota = fc.record({
    backlogQuotaType: fc.constantFrom('destination_storage', 'message_age'),
    backlogQuotaLimitSize: limit(1e6),
    backlogQuotaLimitTime: limit(59),
    backlogQuotaRetentionPolicy: fc.constant('producer_exception'),
  });
  const stored = (spec) => new Map(goalsOf(spec, [], around('topic')).map(({ policy, value }) => [policy.key, value]));
  const holds = (state: Map<string, unknown>) =>
    [...state].every(([key, value]) => key === 'retention' || retentionCovers(state.get('retention'), value));
  const spec = fc
    .tuple(maybe(limit(60)), maybe(limit(1e6)), maybe(quota))
    .map(([retentionTime, retentionSize, backlog]) => ({ retentionTime, retentionSize, ...backlog }))
    .filter((each) => holds(stored(each)));

  const property = fc.property(spec, spec, (before, after) => {
    const state = stored(before);
    for (const { policy, value } of stepsTowards(goalsOf(after, [...state.keys()], around('topic')), new Map(state))) {
      if (value === null) state.delete(policy.key);
      else state.set(policy.key, value);
      expect(holds(state)).toBe(true);
    }
    expect(state).toEqual(stored(after));
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
