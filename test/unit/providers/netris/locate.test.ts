import { expect, test } from 'vitest';
import { locate } from '../../../../src/providers/netris/locate.ts';

/** `rows` maps ids to names. The object is named "a". */
function search({ rows, heldId, metaId, sent, status, finalizer = true, ...more }) {
  const all = Object.entries(rows).map(([id, name]) => ({ id: Number(id), name }));
  const withId = (id) => all.find((row) => row.id === id);
  const finalizers = finalizer ? ['resource.k8s.netris.ai/delete'] : [];
  return {
    noun: 'controller',
    object: { metadata: { name: 'a', finalizers }, status: { status } },
    hasRecord: heldId !== undefined || sent !== undefined,
    heldId,
    readOne: async (id) => withId(id),
    readAll: async () => ({ withId, named: (name) => all.filter((row) => row.name === name) }),
    readMeta: async () => (metaId === undefined ? undefined : { spec: { id: metaId, mainIp: '10.0.0.1' } }),
    asInMeta: () => ({ mainIp: '10.0.0.1', description: '', site: undefined }),
    wasSent: async ({ id }) => id === sent,
    ...more,
  };
}

test.for([
  ['nothing of that name', { rows: { 1: 'b' } }, 'absent'],
  ['the held id, among namesakes', { rows: { 1: 'a', 2: 'a' }, heldId: 2 }, '2 undecided'],
  ['the record outranks the Meta', { rows: { 1: 'a', 2: 'a' }, heldId: 2, metaId: 1 }, '2 undecided'],
  ['a miss by id is checked in the list', { rows: { 2: 'a' }, heldId: 2, readOne: async () => {} }, '2 undecided'],
  ['the held one has vanished', { rows: {}, heldId: 2, metaId: 2 }, 'absent'],
  ['a stranger took the name since', { rows: { 3: 'a' }, heldId: 2, metaId: 2, status: 'OK' }, '3 undecided'],
  ['what was sent, among namesakes', { rows: { 1: 'a', 2: 'a' }, sent: 2 }, '2 undecided'],
  ['takeover', { rows: { 1: 'a', 2: 'a' }, metaId: 2 }, '2 us'],
  ['a new address, where it is as noted', { rows: { 2: 'a' }, metaId: 2, isHeldElsewhere: true }, '2 us'],
  [
    'a new address, where it differs',
    { rows: { 2: 'a' }, metaId: 2, isHeldElsewhere: true, asInMeta: () => ({ mainIp: '10.0.0.2' }) },
    '2 undecided',
  ],
  ['a Meta without an id proves nothing', { rows: { 1: 'a' }, metaId: 0, status: 'Failure' }, '1 undecided'],
  ["a Meta's vanished id proves nothing", { rows: { 1: 'a' }, metaId: 2, status: 'OK' }, '1 undecided'],
  ['takeover without the Meta', { rows: { 1: 'a' }, status: 'OK' }, '1 us'],
  ['a finalizer alone proves nothing', { rows: { 1: 'a' }, status: 'Failure' }, '1 undecided'],
  ['OK alone proves nothing', { rows: { 1: 'a' }, status: 'OK', finalizer: false }, '1 undecided'],
  ['namesakes that nothing tells apart', { rows: { 1: 'a', 2: 'a' }, status: 'OK' }, '1 never'],
  ['renamed, by record and Meta', { rows: { 2: 'b' }, heldId: 2, metaId: 2 }, '2 us'],
  [
    'an id that was given out again',
    { rows: { 2: 'b' }, heldId: 2, metaId: 2, asInMeta: () => ({ mainIp: '10.0.0.2' }) },
    '2 other',
  ],
  [
    'the same, with a field cleared',
    { rows: { 2: 'b' }, heldId: 2, metaId: 2, asInMeta: () => ({ mainIp: '' }) },
    '2 other',
  ],
  ['another name, by the record alone', { rows: { 2: 'b' }, heldId: 2 }, '2 other'],
  ['another name, by the Meta alone', { rows: { 2: 'b' }, metaId: 2 }, '2 other'],
  ['an edited record is mended from the Meta', { rows: { 1: 'a', 2: 'b' }, heldId: 2, metaId: 1 }, '1 us'],
])('%s', async ([, facts, expected]) => {
  const found = await locate(search(facts));
  const owner = found?.owner ?? 'undecided';
  const verdict = typeof owner === 'string' ? owner : owner.final ? 'never' : 'other';
  expect(found ? `${found.row.id} ${verdict}` : 'absent').toBe(expected);
});

test.for(['readOne', 'readAll', 'readMeta'])('a failure of %s is not "absent"', async (read) => {
  const failing = search({ rows: {}, heldId: 1, [read]: () => Promise.reject(new Error('down')) });
  await expect(locate(failing)).rejects.toThrow('down');
});
