import { describe, expect, test } from 'vitest';
import {
  pulsarConnection,
  pulsarNamespace,
  pulsarPermission,
  pulsarTenant,
  pulsarTopic,
} from '../../../../src/providers/pulsar/index.ts';
import { endpointOf } from '../../../../src/providers/pulsar/connection/spec.ts';
import { parseTopic } from '../../../../src/providers/pulsar/names.ts';
import { parse, scanFields } from '../../../../src/runtime/schema.ts';
import { NAMESPACE_SAMPLES, specOf, TOPIC_SAMPLES } from '../../../support/pulsar/every-policy.ts';
import { namespacePolicies, topicPolicies } from '../../../../src/providers/pulsar/policies/fields.ts';

const connectionRef = { name: 'pulsar' };
const valid = {
  namespace: [pulsarNamespace, { connectionRef, name: 'shop/orders' }],
  topic: [pulsarTopic, { connectionRef, name: 'shop/orders/new' }],
  tenant: [pulsarTenant, { connectionRef, name: 'shop' }],
  permission: [
    pulsarPermission,
    { connectionRef, resourceType: 'namespace', resourceName: 'shop/orders', roles: ['a'] },
  ],
  connection: [pulsarConnection, {}],
} as const;

test.for([
  ['namespace', { messageTTL: '1 hour' }, 'spec.messageTTL: "1 hour" is not a duration such as 90m'],
  ['namespace', { retentionTime: '7' }, 'spec.retentionTime: "7" is not a duration'],
  ['namespace', { offloadThresholdTime: 'soon' }, 'spec.offloadThresholdTime: "soon" is not a duration'],
  ['namespace', { subscriptionExpirationTime: '30s' }, 'spec.subscriptionExpirationTime: must be 0, -1, or 1m or more'],
  ['namespace', { retentionSize: '2GB' }, 'spec.retentionSize: "2GB" is not a size'],
  ['topic', { retentionSize: '500m' }, 'spec.retentionSize: "500m" is not a size'],
  ['topic', { backlogQuotaLimitSize: '1Gi' }, 'spec.backlogQuotaRetentionPolicy: is required with a backlog quota'],
  [
    'topic',
    { backlogQuotaLimitTime: '1h', backlogQuotaRetentionPolicy: 'producer_exception' },
    'spec.backlogQuotaLimitSize: is required when backlogQuotaType is destination_storage',
  ],
  [
    'namespace',
    { backlogQuotaType: 'message_age', backlogQuotaLimitSize: 1, backlogQuotaRetentionPolicy: 'producer_exception' },
    'spec.backlogQuotaLimitTime: is required when backlogQuotaType is message_age',
  ],
  [
    'topic',
    { replicationClusters: ['a'], geoReplicationRefs: [{ name: 'b' }] },
    'spec.replicationClusters: cannot be set together',
  ],
  [
    'topic',
    { persistencePolicies: { managedLedgerMaxMarkDeleteRate: 'fast' } },
    'managedLedgerMaxMarkDeleteRate: must be a number',
  ],
  [
    'topic',
    { offloadPolicies: { managedLedgerOffloadedReadPriority: 'x' } },
    'ReadPriority: must be bookkeeper-first or',
  ],
  ['topic', { persistent: false, properties: { a: 'b' } }, 'spec.properties: can be set only on a persistent topic'],
  ['topic', { properties: { '..': 'b' } }, 'spec.properties'],
  ['topic', { schemaInfo: { type: 'avro' } }, 'spec.schemaInfo.type: must be one of AVRO'],
  ['topic', { name: 'shop/orders/new-partition-0' }, 'spec.name: names one partition of another topic'],
  ['topic', { name: 'persistent://shop/east/orders/new' }, 'spec.name: must be tenant/namespace/topic'],
  ['topic', { name: 'persistant://shop/orders/new' }, 'spec.name: must be tenant/namespace/topic'],
  ['topic', { name: 'shop/orders/..' }, 'spec.name: must be tenant/namespace/topic'],
  ['topic', { partitions: -1 }, 'spec.partitions:'],
  ['namespace', { name: 'orders' }, 'spec.name: must be tenant/namespace'],
  ['namespace', { name: '../clusters' }, 'spec.name: must be tenant/namespace'],
  ['tenant', { name: 'shop/../public' }, 'spec.name: must be made of letters'],
  ['tenant', { allowedClusters: [''] }, 'spec.allowedClusters[0]: must be made of letters'],
  ['tenant', { connectionRef: {} }, 'spec.connectionRef.name: is required'],
  ['permission', { actions: ['read'] }, 'spec.actions[0]: must be one of produce, consume'],
  ['permission', { roles: ['..'] }, 'spec.roles[0]: cannot be'],
  ['permission', { resourceType: 'topic' }, 'spec.resourceName: must be tenant/namespace/topic'],
  [
    'permission',
    { lifecyclePolicy: 'Keep' },
    'spec.lifecyclePolicy: must be one of CleanUpAfterDeletion, KeepAfterDeletion',
  ],
  [
    'connection',
    { adminServiceURL: 'http://user:pass@127.0.0.1' },
    'spec.adminServiceURL: must be an http:// or https:// URL without',
  ],
] as const)('a %s with %j is refused by the field’s name', ([which, changes, problem]) => {
  const [kind, spec] = valid[which];
  expect(parse<unknown>(kind.spec, spec, 'spec').valid).toBe(true);
  expect(parse<unknown>(kind.spec, { ...spec, ...changes }, 'spec')).toEqual({
    valid: false,
    problem: expect.stringContaining(problem),
  });
});

test.for([
  ['persistent://a/b/c', false, 'persistent://a/b/c', '/persistent/a/b/c'],
  ['non-persistent://a/b/c', true, 'non-persistent://a/b/c', '/non-persistent/a/b/c'],
  ['a/b/c', false, 'non-persistent://a/b/c', '/non-persistent/a/b/c'],
  ['c', true, 'persistent://public/default/c', '/persistent/public/default/c'],
  ['a/b/c?force=true#', true, 'persistent://a/b/c?force=true#', '/persistent/a/b/c%3Fforce%3Dtrue%23'],
] as const)('the topic %s with persistent %s is %s', ([name, persistent, full, path]) => {
  expect(parseTopic(name, persistent)).toMatchObject({ full, path });
});

test('validateProducerName, which Pulsar lacks, is reported when it is on', () => {
  const unsupported = (validateProducerName) => scanFields(pulsarNamespace.spec, { validateProducerName }).unsupported;
  expect([unsupported(true), unsupported(false)]).toEqual([['validateProducerName'], []]);
});

describe('the samples that the scenarios send to a broker', () => {
  // These have scenarios of their own.
  const elsewhere = ['backlogQuotaType', 'backlogQuotaLimitTime', 'replicationClusters', 'geoReplicationRefs'];

  test.for([
    ['namespace', namespacePolicies, NAMESPACE_SAMPLES],
    ['topic', topicPolicies, TOPIC_SAMPLES],
  ] as const)('cover every policy field of a %s', ([, fields, samples]) => {
    expect([...Object.keys(specOf(samples)), ...elsewhere].toSorted()).toEqual(Object.keys(fields.shape).toSorted());
  });
});

test.for([
  ['http://Pulsar.Example:8080/', 'http://pulsar.example:8080'],
  ['http://pulsar.example:80', 'http://pulsar.example'],
  ['https://pulsar.example:443//', 'https://pulsar.example'],
  ['https://pulsar.example:80', 'https://pulsar.example:80'],
  ['http://[0:0:0:0:0:0:0:1]:8080', 'http://[::1]:8080'],
  ['http://pulsar.example/East/', 'http://pulsar.example/East'],
])('the admin URL %s is recorded as %s', ([adminServiceURL, endpoint]) => {
  expect(endpointOf({ adminServiceURL })).toBe(endpoint);
});
