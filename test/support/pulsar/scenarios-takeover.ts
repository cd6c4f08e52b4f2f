import { describe, test, type TestContext } from 'vitest';
import type { Kind } from '../../../src/index.ts';
import {
  pulsarConnection,
  pulsarGeoReplication,
  pulsarNamespace,
  pulsarPermission,
  pulsarTenant,
  pulsarTopic,
} from '../../../src/providers/pulsar/index.ts';
import { statusOf, type TestCluster } from '../../../src/testing/index.ts';
import { makeNamespace, uniqueName, type Brokers } from './broker.ts';
import { connectionRef, connectionSpec, described, NO_RESYNC, verbs } from './manifests.ts';

const TOPIC_STATE = 'pulsartopics.resource.streamnative.io/managed-state';
const PERMISSION_STATE = 'pulsarpermissions.resource.streamnative.io/managed-state';

/** Objects and resources as pulsar-resources-operator leaves them. The simulator and a real broker must both pass. */
export function describeTakeoverScenarios(cluster: TestCluster, { first: broker }: Brokers) {
  async function stage(context: TestContext) {
    const [made, ns] = await Promise.all([makeNamespace(broker, ['ops']), cluster.namespace()]);
    context.onTestFinished(() => ns.close());
    const left: [Kind, string][] = [];
    const leave = async (kind: Kind, name: string, spec: object, annotations = {}) => {
      const metadata = { finalizers: ['cloud.streamnative.io/finalizer'], annotations };
      await ns.apply(kind, name, kind === pulsarConnection ? spec : { connectionRef, ...spec }, metadata);
      const ready = { type: 'Ready', status: 'True', reason: 'Reconciled', message: '', observedGeneration: 1 };
      await ns.patchStatus(kind, name, {
        observedGeneration: 1,
        conditions: [{ ...ready, lastTransitionTime: '2025-01-01T00:00:00Z' }],
      });
      left.push([kind, name]);
    };
    await leave(pulsarConnection, 'pulsar', connectionSpec(broker));
    const takeOver = async () => {
      const op = await ns.startOperator({
        ...NO_RESYNC,
        adoption: 'explicit',
        readOnly: { path: '/oauth/token' },
        settings: { pulsar: { alwaysUpdate: true } },
      });
      for (const [kind, name] of left) {
        await ns.nudge(kind, name);
        await ns.untilObject(kind, name, (object) => statusOf(object).phase === 'Idle');
      }
      return { op, ...verbs(ns, op) };
    };
    return { ...made, ns, leave, takeOver };
  }

  describe.concurrent('a takeover', () => {
    test('of every kind makes no mutating call', async (context) => {
      const { ns, admin, tenant, name, N, topics, leave, takeOver } = await stage(context);
      const [T, peer, key] = [`${topics}/a`, uniqueName(), '{"client_id":"app","client_secret":"peer-secret"}'];
      const rate = (missing: number) => ({
        dispatchThrottlingRateInMsg: 9,
        dispatchThrottlingRateInByte: missing,
        ratePeriodInSecond: 1,
      });
      const privateKey = `data:application/json;base64,${btoa(key)}`;
      const schema = '{"type":"record","name":"Order","fields":[]}';
      const sent: [string, string, unknown?][] = [
        [
          'PUT',
          `/clusters/${peer}`,
          {
            serviceUrl: broker.url,
            brokerServiceUrl: broker.brokerUrl,
            serviceUrlTls: '',
            brokerServiceUrlTls: '',
            authenticationPlugin: 'org.apache.pulsar.client.impl.auth.oauth2.AuthenticationOAuth2',
            authenticationParameters: JSON.stringify({
              privateKey,
              scope: '',
              issuerUrl: broker.url,
              audience: 'urn:a',
              clientId: 'app',
            }),
          },
        ],
        ['POST', `/tenants/${tenant}`, { adminRoles: ['ops'], allowedClusters: [peer, broker.clusterName] }],
        ['POST', `${N}/retention`, { retentionTimeInMinutes: 1200, retentionSizeInMB: 2148 }],
        ['POST', `${N}/backlogQuota`, { limitSize: 2 ** 30, limitTime: -1, policy: 'producer_request_hold' }],
        ['POST', `${N}/messageTTL`, 0],
        ['POST', `${N}/dispatchRate`, rate(-1)],
        ['PUT', `${T}/partitions`, 2],
        ['POST', `${T}/dispatchRate`, rate(0)],
        ['POST', `/schemas/${name}/a/schema`, { type: 'JSON', schema, properties: {} }],
        ['POST', `${T}/permissions/app`, ['produce', 'consume']],
      ];
      for (const [method, path, body] of sent) await admin.must(method, path, body);
      await context.expect.poll(() => admin.get(`${T}/dispatchRate`)).toBeDefined();

      const oauth2 = { issuerEndpoint: broker.url, clientID: 'app', audience: 'urn:a', key: { value: key } };
      const dispatchRate = { dispatchThrottlingRateInMsg: 9 };
      const grant = {
        resourceType: 'topic',
        resourceName: `persistent://${name}/a`,
        roles: ['app'],
        actions: ['consume', 'produce'],
      };
      await leave(pulsarGeoReplication, 'a', { destinationConnectionRef: { name: 'peer' } });
      await leave(pulsarTenant, 'a', { name: tenant, adminRoles: ['ops'], geoReplicationRefs: [{ name: 'a' }] });
      await leave(pulsarNamespace, 'a', {
        name,
        bundles: 16,
        messageTTL: '-1',
        dispatchRate,
        retentionTime: '20h',
        retentionSize: '2Gi',
        backlogQuotaLimitSize: '1Gi',
        backlogQuotaLimitTime: '2h',
        backlogQuotaRetentionPolicy: 'producer_request_hold',
      });
      await leave(pulsarTopic, 'a', {
        name: `${name}/a`,
        partitions: 2,
        dispatchRate,
        schemaInfo: { type: 'JSON', schema },
      });
      await leave(pulsarPermission, 'a', grant, { [PERMISSION_STATE]: JSON.stringify(grant) });
      await ns.apply(
        pulsarConnection,
        'peer',
        connectionSpec(broker, { clusterName: peer, authentication: { oauth2 } }),
      );
      const { op, remove } = await takeOver();
      context.expect(op.providerWrites()).toEqual([]);

      for (const kind of [pulsarPermission, pulsarTopic, pulsarNamespace, pulsarTenant, pulsarGeoReplication])
        await remove(kind, 'a');
      context
        .expect([await admin.exists(`/tenants/${tenant}`), await admin.exists(`/clusters/${peer}`)])
        .toEqual([false, false]);
    });

    test('unsets the topic policies that upstream recorded and the spec has dropped, and no others', async (context) => {
      const { admin, name, topics, leave, takeOver } = await stage(context);
      const T = `${topics}/a`;
      await admin.must('PUT', T);
      for (const path of ['maxProducers', 'maxConsumers', 'compactionThreshold']) {
        await admin.must('POST', `${T}/${path}`, 0);
        await context.expect.poll(() => admin.get(`${T}/${path}`)).toBe(0);
      }
      await admin.must('POST', `${T}/backlogQuota?backlogQuotaType=message_age`, {
        limitTime: 5,
        policy: 'producer_exception',
      });
      await context.expect.poll(() => admin.get(`${T}/backlogQuotaMap`)).toHaveProperty('message_age');
      await admin.must('PUT', `${T}/properties`, { recorded: '1', theirs: '2' });
      const state = {
        maxProducers: true,
        compactionThreshold: 0,
        backlogQuotaType: 'message_age',
        propertiesKeys: ['recorded'],
      };
      await leave(pulsarTopic, 'a', { name: `${name}/a` }, { [TOPIC_STATE]: JSON.stringify(state) });
      await leave(pulsarTopic, 'garbled', { name: `${name}/b` }, { [TOPIC_STATE]: '{' });
      await admin.must('PUT', `${topics}/b`);
      const { op } = await takeOver();
      context
        .expect(described(op.providerWrites()))
        .toEqual(
          ['backlogQuota', 'maxProducers', 'compactionThreshold', 'properties'].map((path) => `DELETE ${T}/${path}`),
        );
    });

    test('revokes the roles that upstream recorded and the spec has dropped, on a former resource too', async (context) => {
      const { ns, admin, name, N, topics, leave, takeOver } = await stage(context);
      await admin.must('PUT', `${topics}/a`);
      for (const role of ['stays', 'dropped', 'by-hand', 'moved'])
        await admin.must('POST', `${N}/permissions/${role}`, ['consume']);
      const on = (resourceType: string, resourceName: string, ...roles: string[]) => ({
        resourceType,
        resourceName,
        roles,
        actions: ['consume'],
      });
      const before = (...roles: string[]) => ({ [PERMISSION_STATE]: JSON.stringify(on('namespace', name, ...roles)) });
      await leave(pulsarPermission, 'a', on('namespace', name, 'stays'), before('dropped', 'stays'));
      await leave(pulsarPermission, 'b', on('topic', `${name}/a`, 'moved'), before('moved'));
      await takeOver();
      const { namespace_auth, destination_auth } = (await admin.get(N)).auth_policies;
      context.expect(Object.keys(namespace_auth).toSorted()).toEqual(['by-hand', 'stays']);
      context.expect(destination_auth).toEqual({ [`persistent://${name}/a`]: { moved: ['consume'] } });
      context.expect((await ns.get(pulsarPermission, 'a')).metadata.annotations).toMatchObject(before('stays'));
    });
  });
}
