import { describe, expect, test } from 'vitest';
import { readRecord } from '../../../src/runtime/record/record.ts';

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
