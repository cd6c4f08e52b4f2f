import { expect, test } from 'vitest';
import {
  isToBeKept,
  keptForAfterHandOver,
  namesakesToProtectFrom,
  possibleSuccessor,
  successorOf,
  untriedNamesake,
} from '../../../../machines/decisions/succession.ts';
import { cause, deletion, namesake, policy, self, stranger } from './facts.ts';

const keeps = { policy: policy({ keep: true }) };

function roleOf(facts) {
  if (untriedNamesake(facts)) return 'awaited';
  if (successorOf(facts)) return 'successor';
  return possibleSuccessor(facts) ? 'awaited' : 'ignored';
}

test.for([
  { why: 'a rename in Git passes the resource on', other: namesake(), is: 'successor' },
  {
    why: 'also where adoption is off, or the rename would destroy it',
    other: namesake({ wouldManage: false }),
    is: 'successor',
  },
  {
    why: 'a kept resource is in no danger, so it needs a real adoption',
    other: namesake({ wouldManage: false }),
    facts: keeps,
    is: 'ignored',
  },
  {
    why: 'a spec that cannot be applied may be a mistake in the rename',
    other: namesake({ fits: false }),
    is: 'awaited',
  },
  { why: 'a namesake that is being deleted takes nothing', other: namesake({ deleting: true }), is: 'ignored' },
  {
    why: 'a namesake that gets 401 takes nothing and holds nothing up',
    other: namesake({ access: 'denied' }),
    is: 'ignored',
  },
  {
    why: 'the new object of a rename may be waiting for its connection',
    other: namesake({ access: 'lacking' }),
    is: 'awaited',
  },
  {
    why: 'deletion-policy: delete ends that wait',
    other: namesake({ access: 'lacking' }),
    facts: { policy: policy({ forceDelete: true }) },
    is: 'ignored',
  },
  {
    why: 'a resource without data is not held for another target',
    other: namesake({ access: 'lacking', sameTarget: false }),
    facts: { replaceable: true },
    is: 'ignored',
  },
  {
    why: 'a first attempt is waited for, so that it records its conflict',
    other: stranger({ access: 'untried' }),
    facts: keeps,
    is: 'awaited',
  },
  { why: 'a resource does not cross namespaces unasked', other: stranger(), is: 'ignored' },
  { why: 'it does when the other object asks', other: stranger({ asksToAdopt: true }), is: 'successor' },
  {
    why: 'asking without access is not enough',
    other: stranger({ asksToAdopt: true, access: 'lacking' }),
    is: 'ignored',
  },
  { why: 'a handover that a crash interrupted is finished', other: stranger({ claim: 'recorded' }), is: 'successor' },
  {
    why: 'a forged record in another namespace does not stop a deletion',
    other: stranger({ claim: 'recorded', access: 'lacking' }),
    is: 'ignored',
  },
  {
    why: 'an object without a record never deletes what another has recorded',
    other: stranger({ claim: 'recorded', access: 'lacking' }),
    facts: { self: self('none') },
    is: 'successor',
  },
])('$why', ({ other, facts, is }) => {
  expect(roleOf(deletion({ ...facts, namesakes: [other] }))).toBe(is);
});

test("the holder's own namespace goes first, and then the older object", () => {
  const [oldest, near] = [
    stranger({ creationOrder: '1', asksToAdopt: true }),
    namesake({ key: 'Db/shop/b', creationOrder: '6' }),
  ];
  expect(successorOf(deletion({ namesakes: [oldest, namesake(), near] }))).toBe(near);
});

test.for([
  { why: 'by default a resource goes with its object', facts: {}, kept: false },
  { why: "the kind's policy says keep", facts: keeps, kept: true },
  { why: 'our annotation says keep', facts: { policy: policy({ releaseAtOnce: true }) }, kept: true },
  { why: 'a protection counts as keep', facts: { policy: policy({ deletionBlockedBy: cause }) }, kept: true },
  { why: 'a protection is passed on again', facts: { keptFor: 'Db/shop/first' }, kept: true },
  {
    why: 'deletion-policy: delete ends it',
    facts: { keptFor: 'Db/shop/first', policy: policy({ forceDelete: true }) },
    kept: false,
  },
  { why: "the spec's policy is not about what a rename left", facts: { ...keeps, leftover: true }, kept: false },
])('a successor inherits a protection? $kept: $why', ({ facts, kept }) => {
  expect(isToBeKept(deletion(facts))).toBe(kept);
});

test.for([
  { why: 'a keep policy comes along', facts: keeps, before: undefined, after: 'Db/shop/ours' },
  {
    why: 'the first holder stays named',
    facts: { keptFor: 'Db/shop/first' },
    before: 'Db/shop/ours',
    after: 'Db/shop/first',
  },
  { why: 'a plain rename leaves no protection', facts: {}, before: 'Db/shop/ours', after: undefined },
  { why: "another holder's protection is not ours to end", facts: {}, before: 'Db/lab/first', after: 'Db/lab/first' },
])('at a handover, $why', ({ facts, before, after }) => {
  expect(keptForAfterHandOver(deletion(facts), before)).toBe(after);
});

test.for([
  {
    why: 'a duplicate without its Secret may adopt later',
    other: namesake({ access: 'lacking' }),
    facts: keeps,
    told: true,
  },
  { why: 'nothing is to be kept', other: namesake(), facts: {}, told: false },
  {
    why: 'a holder with access protects across namespaces',
    other: stranger(),
    facts: keeps,
    access: 'proven',
    told: true,
  },
  {
    why: 'a forged record writes to no other namespace',
    other: stranger(),
    facts: keeps,
    access: 'lacking',
    told: false,
  },
])('a namesake gets keptFor? $told: $why', ({ other, facts, access, told }) => {
  expect(namesakesToProtectFrom(deletion({ ...facts, namesakes: [other] }), access)).toEqual(told ? [other] : []);
});
