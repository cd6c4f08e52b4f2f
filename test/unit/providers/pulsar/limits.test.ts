import { expect, test } from 'vitest';
import { parseBounded } from '../../../../src/index.ts';
import { normalUrl } from '../../../../src/providers/pulsar/connection/spec.ts';
import {
  pulsarConnection,
  pulsarPermission,
  pulsarTenant,
  pulsarTopic,
} from '../../../../src/providers/pulsar/index.ts';

const names = (length) => Array.from({ length }, (_, index) => `n${index}`);
const grant = { resourceType: 'topic', resourceName: 'a', roles: [] };

test.for([
  ['adminServiceURL', 4096, pulsarConnection, {}, (size) => 'http://a/'.padEnd(size, '/')],
  ['name', 4096, pulsarTenant, {}, (size) => 'a'.repeat(size)],
  ['resourceName', 4096, pulsarPermission, grant, (size) => 'a'.repeat(size)],
  ['roles', 2000, pulsarPermission, grant, names],
  ['properties', 2000, pulsarTopic, { name: 'a' }, (size) => Object.fromEntries(names(size).map((key) => [key, '']))],
  ['geoReplicationRefs', 2000, pulsarTenant, { name: 'a' }, (size) => names(size).map((name) => ({ name }))],
  ['messageTTL', 100, pulsarTopic, { name: 'a' }, (size) => '1s'.padStart(size, '0')],
] as const)('%s is accepted up to %i, and refused by name above', ([field, limit, kind, rest, sized]) => {
  const parse = (size) =>
    parseBounded(kind.spec, { connectionRef: { name: 'c' }, ...rest, [field]: sized(size) }, 'spec');
  expect(parse(limit).problem).toBeUndefined();
  expect(parse(limit + 1).problem).toMatch(new RegExp(`^spec\\.${field}: may have at most ${limit} \\w+$`));
});

test('only the slashes at the end of an address are dropped', () => {
  expect(normalUrl('http://a//b///')).toBe('http://a//b');
});
