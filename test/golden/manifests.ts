import { accessList, dailyPolicy, dedicated, federation, user } from '../support/atlas-specs.ts';
import { PULSAR_TOKEN } from './providers.ts';

/** What is captured of one kind: `objects` are applied in order, and the last is the one that is interrupted. */
export interface Scenario {
  readonly objects: readonly { kind: string; name: string; spec: object }[];
  readonly secrets?: Readonly<Record<string, Record<string, string>>>;
  /** An edit of the last object's spec that replaces its resource by another. */
  readonly rename?: object;
}

const object = (kind: string, name: string, spec: object) => ({ kind, name, spec });

function atlas(): Scenario[] {
  const project = object('AtlasProject', 'shop', {
    name: 'Shop',
    projectIpAccessList: [{ cidrBlock: '203.0.113.0/24', comment: 'Egress' }],
    maintenanceWindow: { dayOfWeek: 1, hourOfDay: 4 },
    settings: { isDataExplorerEnabled: false },
  });
  const policy = object('AtlasBackupPolicy', 'daily', dailyPolicy);
  const schedule = object('AtlasBackupSchedule', 'nightly', { policy: { name: 'daily' }, referenceHourOfDay: 2 });
  const backedUp = {
    ...dedicated({ backupEnabled: true, tags: [{ key: 'team', value: 'checkout' }] }),
    backupRef: { name: 'nightly' },
    processArgs: { javascriptEnabled: false },
  };
  const lake = federation({ privateEndpoints: [{ endpointId: 'vpce-0123456789abcdef0' }] });
  return [
    { objects: [project] },
    { objects: [policy] },
    { objects: [policy, schedule] },
    { objects: [project, policy, schedule, object('AtlasDeployment', 'orders', backedUp)] },
    { objects: [project, object('AtlasIPAccessList', 'office', accessList('10.1.0.0/16', '10.2.0.0/16'))] },
    { objects: [project, object('AtlasDataFederation', 'lake', lake)] },
    {
      objects: [project, object('AtlasDeployment', 'orders', dedicated()), object('AtlasDatabaseUser', 'app', user())],
      secrets: { 'app-password': { password: 'example-password' } },
      rename: { username: 'checkout' },
    },
  ];
}

function netris(): Scenario[] {
  const asns = { publicAsn: 64_600, rohAsn: 64_601, vmAsn: 64_602 };
  const chain = [
    object('Site', 'west', { ...asns, rohRoutingProfile: 'default_agg', siteMesh: 'hub', aclDefaultPolicy: 'deny' }),
    object('Allocation', 'block', { prefix: '10.40.0.0/16', tenant: 'Admin' }),
    object('Subnet', 'loopbacks', { prefix: '10.40.0.0/24', tenant: 'Admin', purpose: 'loopback', sites: ['west'] }),
    object('Controller', 'ctl', { site: 'west', tenant: 'Admin', description: 'Rack 4' }),
  ];
  return chain.map((_last, index) => ({ objects: chain.slice(0, index + 1) }));
}

function pulsar(url: string): Scenario[] {
  const connect = (name: string, clusterName: string) =>
    object('PulsarConnection', name, {
      adminServiceURL: url,
      brokerServiceURL: 'pulsar://127.0.0.1:6650',
      clusterName,
      authentication: { token: { secretRef: { name: 'credentials', key: 'token' } } },
    });
  const child = (kind: string, spec: object) => object(kind, 'main', { connectionRef: { name: 'pulsar' }, ...spec });
  const tenant = child('PulsarTenant', { name: 'shop', adminRoles: ['ops'] });
  const namespace = child('PulsarNamespace', { name: 'shop/orders', messageTTL: '1h', maxProducersPerTopic: 2 });
  const topic = child('PulsarTopic', {
    name: 'persistent://public/default/placed',
    partitions: 2,
    messageTTL: '90m',
    properties: { owner: 'checkout' },
    schemaInfo: { type: 'JSON', schema: '{"type":"record","name":"Placed","fields":[{"name":"id","type":"string"}]}' },
  });
  const grant = { resourceType: 'namespace', resourceName: 'public/default', roles: ['a', 'b'], actions: ['consume'] };
  const replication = child('PulsarGeoReplication', { destinationConnectionRef: { name: 'remote' } });
  return [
    { objects: [] },
    { objects: [tenant] },
    { objects: [tenant, namespace] },
    { objects: [topic] },
    { objects: [child('PulsarPermission', grant)] },
    { objects: [connect('remote', 'west'), replication] },
  ].map(({ objects }) => ({
    objects: [connect('pulsar', 'standalone'), ...objects],
    secrets: { credentials: { token: PULSAR_TOKEN } },
  }));
}

function vault(): Scenario[] {
  const engine = object('VaultTransitEngine', 'payments', {});
  const key = { engine: 'payments', type: 'aes256-gcm96', exportable: true, minimumEncryptionVersion: 1 };
  return [{ objects: [engine] }, { objects: [engine, object('VaultTransitKey', 'cards', key)] }];
}

/** `url` is the address of the kind's provider. */
export function scenarioOf(kind: string, url: string): Scenario {
  const found = [...atlas(), ...netris(), ...pulsar(url), ...vault()].find((it) => it.objects.at(-1)!.kind === kind);
  if (!found) throw new Error(`There is no scenario for ${kind}. Add one to test/golden/manifests.ts.`);
  return found;
}
