import { expect, test } from 'vitest';
import { relationOf, sameResource } from '../../../../machines/decisions/identity.ts';
import { resource } from './facts.ts';

const ours = { ...resource, scope: 'p1', serverId: 's1', id: '7' };
const endpoint = 'https://two.test';

test.for([
  { why: 'a second address of one server', other: { endpoint }, same: true },
  { why: 'the same name on another server', other: { endpoint, serverId: 's2' }, same: false },
  { why: 'the same name in another project', other: { scope: 'p2' }, same: false },
  { why: 'another name for the same id', other: { name: 'renamed' }, same: true },
  { why: 'another name and another id', other: { name: 'other', id: '8' }, same: false },
])('$why is the same resource: $same', ({ other, same }) => {
  expect(sameResource(ours, { ...ours, ...other })).toBe(same);
});

test('two missing ids are not equal ids', () => {
  expect(sameResource(resource, { ...resource, endpoint })).toBe(false);
  expect(sameResource(resource, { ...resource, name: 'other' })).toBe(false);
});

test.for([
  { why: 'nothing changed', wanted: {}, relation: 'same' },
  { why: 'a resource with data is never replaced', wanted: { name: 'b' }, relation: 'renamed' },
  { why: 'one without data is', wanted: { name: 'b' }, replaceable: true, relation: 'replaced' },
  { why: 'it is also replaced in another scope', wanted: { scope: 'p2' }, replaceable: true, relation: 'replaced' },
  {
    why: 'but not at another address, which may be the same server',
    wanted: { endpoint },
    replaceable: true,
    relation: 'moved',
  },
  {
    why: 'the project was deleted and made again',
    wanted: { scope: 'p2', formerScopeGone: true },
    relation: 'scopeGone',
  },
])('an edit is $relation: $why', ({ wanted, replaceable = false, relation }) => {
  expect(relationOf(ours, { ...ours, ...wanted }, replaceable)).toBe(relation);
});
