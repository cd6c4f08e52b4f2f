import { expect, test } from 'vitest';
import { decideConflict, holderToRecord } from '../../../../machines/decisions/conflict.ts';
import { namesake, observation, policy, stranger, unclaimed } from './facts.ts';

const older = { creationOrder: '1' };
const holder = { claim: 'recorded' };

test.for([
  { why: 'the holder wins, although it is younger', other: holder, verdict: 'lost' },
  { why: 'a holder that is being deleted still holds', other: { ...holder, deleting: true }, verdict: 'lost' },
  { why: 'without records, the older object wins', other: older, verdict: 'lost' },
  { why: 'a younger object does not stand in the way', other: {} },
  { why: 'nor does an older one that is being deleted', other: { ...older, deleting: true } },
  { why: 'nor one that would not adopt the resource', other: { ...older, wouldManage: false } },
  { why: 'nor one that misses its Secret', other: { ...older, access: 'lacking' } },
  { why: 'nor one that gets 401', other: { ...older, access: 'denied' } },
  {
    why: "an older object's first attempt is waited for",
    other: { ...older, access: 'untried' },
    verdict: 'undecided',
  },
  { why: 'but its retries are not', other: { ...older, access: 'failing' } },
  { why: 'a restored record goes before none', other: { claim: 'restored' }, verdict: 'lost' },
  { why: "a holder's retries are waited for", other: { ...holder, access: 'failing' }, verdict: 'undecided' },
  {
    why: 'a known conflict does not flicker at a restart',
    other: { ...holder, access: 'untried' },
    facts: { keptFor: 'Db/shop/other' },
    verdict: 'lost',
  },
  { why: 'a holder whose credentials expired is not robbed', other: { ...holder, access: 'denied' }, verdict: 'lost' },
  {
    why: 'unless a person says so',
    other: { ...holder, access: 'denied' },
    facts: { policy: policy({ forceAdopt: true }) },
  },
  {
    why: 'a forged record does not reserve a free name',
    other: { ...holder, access: 'lacking' },
    facts: { found: undefined },
  },
])('for an object without a record, $why', ({ other, facts, verdict }) => {
  expect(decideConflict(unclaimed({ ...facts, namesakes: [namesake(other)] }))?.verdict).toBe(verdict);
});

test.for([
  { why: 'an older object without a record has no right', other: older },
  { why: 'a restored copy has none either', other: { ...older, claim: 'restored' } },
  { why: 'of two records with access, the older wins', other: { ...older, ...holder }, verdict: 'lost' },
  { why: 'a record without access takes nothing', other: { ...older, ...holder, access: 'lacking' } },
  { why: 'nor does it make the holder wait', other: { ...older, ...holder, access: 'untried' } },
  { why: 'a successor does not wait for the object that handed over', other: { ...older, ...holder, deleting: true } },
])('for the holder, $why', ({ other, verdict }) => {
  expect(decideConflict(observation({ namesakes: [stranger(other)] }))?.verdict).toBe(verdict);
});

test('the conflict names the holder, and not another object that also lost', () => {
  const conflict = decideConflict(unclaimed({ namesakes: [namesake(older), stranger(holder)] }));
  expect(conflict).toMatchObject({ with: 'Db/lab/other', cause: { message: expect.stringMatching(/^Db lab\/other/) } });
});

test.for([
  { why: 'the first winner is saved, also before it has a record', other: older, saved: 'Db/shop/other' },
  { why: 'a new holder replaces the earlier one', other: holder, keptFor: 'Db/lab/first', saved: 'Db/shop/other' },
  { why: 'an object that only asks for the resource does not', other: older, keptFor: 'Db/lab/first' },
  { why: 'a known holder costs no write', other: holder, keptFor: 'Db/shop/other' },
  { why: 'an open question saves nothing', other: { ...older, access: 'untried' } },
])('in the record of the loser, $why', ({ other, keptFor, saved }) => {
  expect(holderToRecord(unclaimed({ keptFor, namesakes: [namesake(other)] }))).toBe(saved);
});
