import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { immutable, sensitive, unsupported } from '../../../src/index.ts';
import { unacknowledged } from '../../../src/runtime/record/annotations.ts';
import { fieldFlagsAt, parse, scanFields } from '../../../src/runtime/schema.ts';

describe('field marks', () => {
  const spec = z.object({
    name: immutable(z.string()).describe('A name').optional(),
    auth: z.object({ token: sensitive(z.string()).min(1).optional() }).optional(),
    users: z.array(z.object({ key: sensitive(z.object({ value: z.string() })), teams: unsupported() })).default([]),
    region: unsupported((value) => value !== undefined && value !== 'NONE'),
    tags: z.record(z.string(), z.string()).optional(),
  });

  test('survive wrappers, and hold below a field', () => {
    expect(fieldFlagsAt(spec, 'spec.name').immutable).toBe(true);
    expect(fieldFlagsAt(spec, 'users[3].key.value').sensitive).toBe(true);
    expect(fieldFlagsAt(spec, 'tags.name')).toEqual({});
  });

  test('find credentials, and fields that are unimplemented or unknown, also in an invalid spec', () => {
    const users = [
      { key: { value: 'k1' }, teams: ['a'] },
      { key: { value: 'k2' }, teams: [] },
    ];
    expect(
      scanFields(spec, { name: 7, auth: { token: 't', newer: 1, empty: {} }, users, region: 'NONE', tags: { a: 'b' } }),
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
