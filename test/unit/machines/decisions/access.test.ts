import { expect, test } from 'vitest';
import {
  accessAfterFailure,
  accessAfterResolve,
  accessOfManaged,
  accessOfUnmanaged,
  contradictsRead,
  countsAcrossNamespaces,
  countsAsPeer,
} from '../../../../machines/decisions/access.ts';
import { resource } from './facts.ts';

const proven = { state: 'proven', revision: 1, resource };
const untried = { state: 'untried', revision: 1 };
const here = { endpoint: resource.endpoint };

test.for([
  { why: 'a resync changes nothing', object: { revision: 1, location: here }, state: 'proven' },
  { why: 'an edit may name other credentials', object: { revision: 2, location: here }, state: 'untried' },
  {
    why: 'a connection may be pointed at another server',
    object: { revision: 1, location: { endpoint: 'https://two.test' } },
    state: 'untried',
  },
  { why: 'a holder keeps its rights through an edit', object: { revision: 2, hasRecord: true }, state: 'proven' },
])('proven access becomes $state: $why', ({ object, state }) => {
  expect(accessAfterResolve(proven, object).state).toBe(state);
});

const readFault = (remedy, httpStatus) => ({ remedy, failed: 'observe', httpStatus });

test.for([
  { why: 'a 503 may pass', before: untried, fault: readFault('retry', 503), state: 'failing' },
  {
    why: 'it is not waited for without end',
    before: untried,
    fault: readFault('retry', 503),
    attempts: 8,
    state: 'lacking',
  },
  { why: 'a missing Secret needs a person', before: untried, fault: readFault('wait'), state: 'lacking' },
  { why: 'so does a pause or an invalid spec', before: untried, state: 'lacking' },
  { why: 'a 401 ends even proven access', before: proven, fault: readFault('retry', 401), state: 'denied' },
  { why: 'an outage does not', before: proven, fault: readFault('retry', 503), attempts: 8, state: 'proven' },
  {
    why: 'nor does a refused write',
    before: proven,
    fault: { remedy: 'retry', failed: 'update', httpStatus: 403 },
    state: 'proven',
  },
])('after a failure it is $state: $why', ({ before, fault, attempts = 1, state }) => {
  expect(accessAfterFailure(before, fault, attempts).state).toBe(state);
});

test.for([
  { why: 'it has reached its resource', holds: true, access: 'proven', counts: true },
  { why: 'a restart must not drop its entries from a shared list', holds: true, access: 'untried', counts: true },
  { why: 'nor must a short outage', holds: true, access: 'failing', counts: true },
  { why: 'anyone can write a record', holds: true, access: 'lacking', counts: false },
  { why: 'its credentials are refused', holds: true, access: 'denied', counts: false },
  { why: 'reading a resource is not holding it', holds: false, access: 'proven', counts: false },
])('an object in another namespace counts? $counts: $why', ({ holds, access, counts }) => {
  expect(countsAcrossNamespaces(holds, access)).toBe(counts);
});

test.for([
  { why: 'they agree', read: { ...resource, id: '1' }, contradicts: false },
  { why: 'a resource that is absent has no id', read: resource, contradicts: false },
  { why: 'the read found another id', read: { ...resource, id: '2' }, contradicts: true },
  { why: 'the read was in another scope', read: { ...resource, scope: 'other' }, contradicts: true },
])("a record contradicts the object's own read? $contradicts: $why", ({ read, contradicts }) => {
  expect(contradictsRead({ ...resource, id: '1' }, read)).toBe(contradicts);
});

test.for([
  { why: 'its actor has not started', is: accessOfManaged(undefined, false, false), state: 'untried' },
  { why: 'a call that hangs is not waited for', is: accessOfManaged('untried', false, true), state: 'failing' },
  {
    why: 'its record names another resource than it read',
    is: accessOfManaged('proven', true, false),
    state: 'lacking',
  },
  { why: 'another deployment made it Ready', is: accessOfUnmanaged(true, true, true), state: 'proven' },
  { why: 'another deployment may be creating it', is: accessOfUnmanaged(true, false, false), state: 'untried' },
  { why: 'no deployment answers for it', is: accessOfUnmanaged(true, false, true), state: 'lacking' },
  { why: 'it holds nothing', is: accessOfUnmanaged(false, true, false), state: 'lacking' },
])('others see an object as $state: $why', ({ is, state }) => {
  expect(is).toBe(state);
});

test.for([
  { why: 'it has not read anything yet, as just after a takeover', counts: true },
  { why: 'it has read what its record names', record: { ...resource, id: '1' }, read: { id: '1' }, counts: true },
  { why: 'its resource has no id', record: resource, read: {}, counts: true },
  { why: 'it has read a resource and claimed none', read: { id: '1' }, counts: false },
  { why: 'it has not found the id in its record', record: { ...resource, id: '1' }, read: {}, counts: false },
])('an object in another namespace has a say in a shared list? $counts: $why', ({ record, read, counts }) => {
  expect(countsAsPeer(record, read && { ...resource, ...read })).toBe(counts);
});
