import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { immutable, sensitive, unsupported } from '../../../src/index.ts';
import { redact } from '../../../src/runtime/redact.ts';
import { mergePatch, sameJson } from '../../../src/api/json.ts';
import { backoffMs } from '../../../src/runtime/lifecycle/delays.ts';
import { policyOf, unacknowledged } from '../../../src/runtime/record/annotations.ts';
import { pruned, wantedStatus } from '../../../src/runtime/status/wanted.ts';
import { defaultTiming } from '../../../src/runtime/options.ts';
import { readRecord } from '../../../src/runtime/record/record.ts';
import { marksAt, parse, survey } from '../../../src/runtime/schema.ts';
import { parseSelector } from '../../../src/runtime/selector.ts';

describe('the record', () => {
  test('of version 1 opens whole', () => {
    const holding = {
      state: 'creating',
      at: '2026-12-25T04:00:00.000Z',
      endpoint: 'https://example.com',
      scope: 'p1',
      name: 'app',
      target: { username: 'app' },
      id: '7',
      vanished: '6',
      sent: '0123456789abcdef0123',
      applied: ['10.0.0.0/8'],
      notes: { password: '41' },
    };
    const record = { ...holding, parents: ['Project/team/shop'], former: [{ ...holding, state: 'held' }] };
    const annotations = { 'stateward.dev/record': JSON.stringify({ v: 1, uid: 'u', ...record }) };
    expect(readRecord({ metadata: { uid: 'u', annotations } }).record).toEqual(record);
  });
});

describe('field marks', () => {
  const spec = z.object({
    name: immutable(z.string()).describe('A name').optional(),
    auth: z.object({ token: sensitive(z.string()).min(1).optional() }).optional(),
    users: z.array(z.object({ key: sensitive(z.object({ value: z.string() })), teams: unsupported() })).default([]),
    region: unsupported((value) => value !== undefined && value !== 'NONE'),
    tags: z.record(z.string(), z.string()).optional(),
  });

  test('survive wrappers, and hold below a field', () => {
    expect(marksAt(spec, 'spec.name').immutable).toBe(true);
    expect(marksAt(spec, 'users[3].key.value').sensitive).toBe(true);
    expect(marksAt(spec, 'tags.name')).toEqual({});
  });

  test('find credentials, and fields that are unimplemented or unknown, also in an invalid spec', () => {
    const users = [
      { key: { value: 'k1' }, teams: ['a'] },
      { key: { value: 'k2' }, teams: [] },
    ];
    expect(
      survey(spec, { name: 7, auth: { token: 't', newer: 1, empty: {} }, users, region: 'NONE', tags: { a: 'b' } }),
    ).toEqual({
      credentials: ['t', 'k1', 'k2'],
      unsupported: ['auth.newer', 'users.teams'],
    });
  });

  test('a problem names each field', () => {
    expect(parse(spec, { name: 7, users: [{}] }, 'spec').problem).toBe(
      'spec.name: Invalid input: expected string, received number; spec.users[0].key: is required',
    );
  });

  test.for([
    ['teams', undefined],
    ['spec.users.teams', undefined],
    ['users', undefined],
    ['team', 'UnsupportedFields'],
    ['', 'UnsupportedFields'],
  ])('ignore-fields %j leaves %s', ([value, reason]) => {
    const object = { metadata: { annotations: { 'stateward.dev/ignore-fields': value } } };
    expect(unacknowledged(object, ['users.teams'])?.reason).toBe(reason);
  });
});

describe('concealing', () => {
  test('hides a credential in the spellings that get echoed', () => {
    const secret = 'p@ss "w/rd" 1';
    const text = [secret, JSON.stringify(secret), encodeURIComponent(secret), btoa(secret)].join(' | ');
    expect(redact(text, [`${secret}\n`])).toBe('[hidden] | "[hidden]" | [hidden] | [hidden]');
  });

  test('hides a short one only where it stands alone', () => {
    expect(redact('user:a.b@host, a-b and la.bel', ['a.b', ''])).toBe('user:[hidden]@host, a-b and la.bel');
  });
});

describe('label selectors', () => {
  test.for([
    ['', true],
    ['team=a', true],
    ['team == a, tier', true],
    ['team!=a', false],
    ['other!=a', true],
    ['team in (b, a),!other', true],
    ['team notin (a,b)', false],
    ['constructor', false],
    ['example.com/tier=', false],
  ])('%j matches: %s', ([selector, matches]) => {
    expect(parseSelector(selector)({ team: 'a', tier: '' })).toBe(matches);
  });

  test.for(['team=a,', 'team in a', '=a', 'team>1'])('%j is refused', (selector) => {
    expect(() => parseSelector(selector)).toThrow(/label selector has a part/);
  });
});

describe('status', () => {
  const report = { phase: 'Retrying', ready: false, reason: 'ProviderError', message: 'down', deleting: false };
  const statusOf = (status, now, changes = {}) =>
    wantedStatus({ object: { status }, report: { ...report, ...changes }, generation: 1, parts: [], now });

  test('the time of a condition moves only when its status flips', () => {
    const again = statusOf(statusOf(undefined, 't1'), 't2', { message: 'still down' });
    expect(again.conditions.map((it) => [it.type, it.lastTransitionTime])).toEqual([
      ['Ready', 't1'],
      ['Reconciling', 't1'],
    ]);
    const ready = statusOf(again, 't3', { phase: 'Idle', ready: true });
    expect(ready.conditions.map((it) => [it.type, it.lastTransitionTime])).toEqual([['Ready', 't3']]);
  });

  test('is pruned as the API server would', () => {
    const schema = {
      properties: { conditions: { items: { properties: { type: {} } } }, map: { additionalProperties: {} } },
    };
    const status = { phase: 'Idle', conditions: [{ type: 'Ready', observedGeneration: 1 }], map: { a: 'b', c: null } };
    expect(pruned(status, schema)).toEqual({ conditions: [{ type: 'Ready' }], map: { a: 'b' } });
  });

  test('a merge patch turns any status into any other', () => {
    const { object } = fc.letrec((tie) => ({
      object: fc.dictionary(
        fc.constantFrom('a', 'b', 'c'),
        fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(1)), tie('object')),
      ),
    }));
    const isMap = (value) => typeof value === 'object' && !Array.isArray(value);
    const apply = (to, patch) => {
      if (!isMap(patch)) return patch;
      const result = isMap(to) ? { ...to } : {};
      for (const [key, value] of Object.entries(patch))
        result[key] = value === null ? undefined : apply(result[key], value);
      return result;
    };
    const property = fc.property(object, object, (from, to) => {
      expect(apply(from, mergePatch(from, to))).toEqual(to);
      expect(Object.keys(mergePatch(from, to)).length === 0).toBe(sameJson(from, to));
    });
    fc.assert(property, { seed: 1 });
  });
});

test.for([
  [1, 500],
  [2, 1000],
  [5, 8000],
  [5000, 120_000],
])('backoff %i is jittered below %i ms', ([attempts, full]) => {
  const samples = Array.from({ length: 50 }, () => backoffMs(defaultTiming, attempts));
  expect(samples.every((ms) => ms >= full / 2 && ms <= full)).toBe(true);
  expect(new Set(samples).size).toBeGreaterThan(1);
});

test.for(['constructor', 'toString', '__proto__'])('a key named %s counts like any other', (key) => {
  const fields = JSON.parse(`{"${key}":{}}`);
  expect([sameJson({}, fields), sameJson(fields, {}), sameJson(fields, { ...fields })]).toEqual([false, false, true]);
});

test.for([
  ['stateward.dev/deletion-polcy', 'UnknownPolicy'],
  ['stateward.io/deletion-policy', 'UnknownPolicy'],
  ['stateward/management', 'UnknownPolicy'],
  ['stateward.dev/reconcile-at', undefined],
  ['stateward.dev/record', undefined],
  ['stateward.example.com/team', undefined],
])('an annotation named %s pauses and holds deletion for %s', ([name, reason]) => {
  const { paused, held } = policyOf({}, { metadata: { annotations: { [name]: 'keep' } } }, {});
  expect([paused?.reason, held?.reason]).toEqual([reason, reason]);
  expect(paused?.message.includes(name)).toBe(reason && true);
});
