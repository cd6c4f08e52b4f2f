import { describe, test } from 'vitest';
import { isNotFound } from '../../../src/providers/pulsar/connection/replies.ts';
import { adminOf, makeNamespace, recordOf, sorted, uniqueName, type Brokers } from './broker.ts';

const avro = (fields: object[], more = {}) => ({
  type: 'AVRO',
  schema: JSON.stringify({ type: 'record', name: 'Order', fields, ...more }),
  properties: {},
});

/** What the provider relies on in the admin API, policies apart. The simulator and a real broker must both pass. */
export function describeResourceContract({ first: broker, second }: Brokers) {
  const admin = adminOf(broker);
  const local = [broker.clusterName];

  test.concurrent('the version is bare text', async ({ expect }) => {
    expect(await admin.get('/brokers/version')).toMatch(/^\d+\.\d+\.\d+/);
  });

  test.concurrent('a 404 has a reason alone, which the provider takes for the broker’s own', async ({ expect }) => {
    const { tenant, name } = await makeNamespace(broker);
    const paths = [
      `/clusters/${tenant}`,
      `/tenants/${tenant}-x`,
      `/namespaces/${tenant}-x`,
      ...[`${tenant}-x/n`, `${tenant}/x`].flatMap((absent) => [
        ...['', '/replication', '/permissions'].map((below) => `/namespaces/${absent}${below}`),
        `/persistent/${absent}`,
        `/persistent/${absent}/t/partitions`,
        `/non-persistent/${absent}/t/partitions`,
      ]),
      ...['partitions', 'permissions', 'retention', 'properties'].map((below) => `/persistent/${name}/t/${below}`),
      `/non-persistent/${name}/t/partitions`,
    ];
    for (const path of paths) {
      const { status, body } = await admin.call('GET', path);
      expect.soft(isNotFound({ status, json: body }, path), `${path}: ${status} ${JSON.stringify(body)}`).toBe(true);
    }
  });

  describe.concurrent('clusters and tenants', () => {
    test('a cluster record is created with PUT, replaced whole with POST, and deleted while in use', async ({
      expect,
    }) => {
      const [name, record] = [
        uniqueName(),
        { ...recordOf(broker), authenticationParameters: 'token:x', listenerName: 'l' },
      ];
      const C = `/clusters/${name}`;
      expect(await admin.call('GET', C)).toMatchObject({ status: 404, body: { reason: expect.any(String) } });
      expect(await admin.status('POST', C, record)).toBe(404);
      expect(await admin.status('PUT', C, { serviceUrl: 'ftp://127.0.0.1' })).toBe(400);
      expect(await admin.status('PUT', '/clusters/a%20b', record)).toBe(412);
      expect(await admin.status('PUT', C, record)).toBe(200);
      expect(await admin.status('PUT', C, record)).toBe(409);
      expect(await admin.get(C)).toMatchObject({ ...record, brokerClientTlsEnabled: false });
      expect(await admin.get('/clusters')).toContain(name);
      await admin.must('POST', C, { serviceUrl: broker.url });
      expect(await admin.get(C)).not.toHaveProperty('listenerName');
      await admin.must('PUT', `/tenants/${name}`, { allowedClusters: [name] });
      expect([await admin.status('DELETE', C), await admin.status('DELETE', C)]).toEqual([204, 404]);
    });

    test('a tenant needs known clusters, is replaced whole, and is deleted only when empty', async ({ expect }) => {
      const name = uniqueName();
      const T = `/tenants/${name}`;
      for (const allowedClusters of [undefined, [], [''], ['nowhere']]) {
        expect(await admin.status('PUT', T, { allowedClusters })).toBe(412);
      }
      expect(await admin.status('PUT', '/tenants/a%20b', { allowedClusters: local })).toBe(412);
      expect(await admin.status('POST', T, { allowedClusters: local })).toBe(404);
      expect(await admin.status('PUT', T, { adminRoles: ['a', 'b', 'a'], allowedClusters: local })).toBe(204);
      expect(await admin.status('PUT', T, { allowedClusters: local })).toBe(409);
      expect(sorted((await admin.get(T)).adminRoles)).toEqual(['a', 'b']);
      await admin.must('POST', T, { allowedClusters: local });
      expect(await admin.get(T)).toEqual({ allowedClusters: local });
      await admin.must('PUT', `/namespaces/${name}/n`, {});
      expect([await admin.status('DELETE', T), await admin.status('DELETE', `${T}?force=true`)]).toEqual([409, 405]);
      await admin.must('DELETE', `/namespaces/${name}/n`);
      expect([await admin.status('DELETE', T), await admin.status('DELETE', T)]).toEqual([204, 404]);
    });

    test('an unknown path is a 404 without a reason, and a body must be JSON', async ({ expect }) => {
      const { status, body } = await admin.call('GET', '/nothing');
      expect([status, body.reason, body.message]).toEqual([404, undefined, 'Not Found']);
      const asText = await admin.call('PUT', `/tenants/${uniqueName()}`, { allowedClusters: local }, 'text/plain');
      expect(asText.status).toBe(415);
    });
  });

  describe.concurrent('namespaces and topics', () => {
    test('a namespace needs its tenant, starts on the local cluster, and is deleted only when empty', async ({
      expect,
    }) => {
      const { N, tenant, topics } = await makeNamespace(broker);
      expect(await admin.status('PUT', `/namespaces/${uniqueName()}/n`, {})).toBe(404);
      expect([await admin.status('PUT', N, {}), await admin.status('PUT', `${N}%20x`, {})]).toEqual([409, 412]);
      await admin.must('PUT', `/namespaces/${tenant}/b`, { bundles: { numBundles: 2 }, replication_clusters: [] });
      expect(await admin.get(`/namespaces/${tenant}/b`)).toMatchObject({
        bundles: { numBundles: 2 },
        replication_clusters: local,
      });
      await admin.must('PUT', `${topics}/a`);
      expect(await admin.status('DELETE', N)).toBe(409);
      await admin.must('DELETE', `${topics}/a`);
      expect([await admin.status('DELETE', N), await admin.status('DELETE', N)]).toEqual([204, 404]);
    });

    test('a replicated namespace cannot be deleted, and one that lives elsewhere redirects there', async ({
      expect,
    }) => {
      const [{ N, tenant }, other] = [await makeNamespace(broker), uniqueName()];
      expect(await admin.status('POST', `${N}/replication`, [other])).toBe(403);
      await admin.must('PUT', `/clusters/${other}`, recordOf(second()));
      expect(await admin.status('POST', `${N}/replication`, [other])).toBe(403);
      await admin.must('POST', `/tenants/${tenant}`, { allowedClusters: [...local, other] });
      expect(await admin.status('POST', `${N}/replication`, [])).toBe(412);
      await admin.must('POST', `${N}/replication`, [...local, other]);
      expect(await admin.status('DELETE', N)).toBe(412);
      await admin.must('POST', `${N}/replication`, [other]);
      const { status, location } = await admin.call('DELETE', N);
      expect([status, new URL(location!).origin]).toEqual([307, second().url]);
      await admin.must('POST', `${N}/replication`, local);
      expect(await admin.status('DELETE', N)).toBe(204);
      await admin.must('DELETE', `/clusters/${other}`);
    });

    test.for(['persistent', 'non-persistent'])(
      '%s partitions grow, never shrink, and have their own delete',
      async (domain, { expect }) => {
        const { name } = await makeNamespace(broker);
        const [A, P] = [`/${domain}/${name}/a`, `/${domain}/${name}/p`];
        expect(await admin.call('GET', `${A}/partitions`)).toMatchObject({
          status: 404,
          body: { reason: expect.any(String) },
        });
        expect(await admin.status('PUT', `/${domain}/${name}x/a`)).toBe(404);
        expect([await admin.status('PUT', A), await admin.status('PUT', A)]).toEqual([204, 409]);
        expect(await admin.get(`${A}/partitions`)).toMatchObject({ partitions: 0 });
        expect(await admin.status('POST', `${A}/partitions`, 2)).toBe(409);
        const counts = async (method: string, ...sizes: number[]) => {
          const statuses = [];
          for (const size of sizes) statuses.push(await admin.status(method, `${P}/partitions`, size));
          return statuses;
        };
        expect(await counts('PUT', 0, 2, 2)).toEqual([406, 204, 409]);
        expect(await counts('POST', 2, 1, 3)).toEqual([204, 422, 204]);
        expect(await admin.get(`${P}/partitions`)).toMatchObject({ partitions: 3 });
        expect(await admin.get(`/${domain}/${name}/partitioned`)).toEqual([`${domain}://${name}/p`]);
        expect(await admin.status('DELETE', `${P}?force=true`)).toBe(409);
        await admin.must('DELETE', `${P}/partitions?force=true&deleteSchema=true`);
        await admin.must('DELETE', `${A}?force=true&deleteSchema=true`);
        expect([await admin.exists(`${P}/partitions`), await admin.exists(`${A}/partitions`)]).toEqual([false, false]);
        expect(await admin.status('DELETE', `${P}/partitions?force=true`)).toBe(404);
      },
    );

    test('a topic’s name may hold any character but a slash', async ({ expect }) => {
      const { topics, name } = await makeNamespace(broker);
      await admin.must('PUT', `${topics}/${encodeURIComponent('a b+%?#é')}`);
      expect(await admin.get(topics)).toContain(`persistent://${name}/a b+%?#é`);
      expect(await admin.status('PUT', `${topics}/a%2Fb`)).toBe(404);
      expect(await admin.status('PUT', `${topics}/q-partition-0`)).toBe(412);
    });
  });

  describe.concurrent('permissions', () => {
    test('a topic lists its namespace’s grants with its own, which go when it does', async ({ expect }) => {
      const { N, topics, name } = await makeNamespace(broker);
      const [T, role] = [`${topics}/a`, 'a/b c@x+y'];
      expect(await admin.status('POST', `${T}/permissions/r`, ['consume'])).toBe(404);
      await admin.must('PUT', T);
      await admin.must('POST', `${N}/permissions/${encodeURIComponent(role)}`, ['consume', 'functions']);
      await admin.must('POST', `${N}/permissions/${encodeURIComponent(role)}`, ['consume']);
      await admin.must('POST', `${T}/permissions/${encodeURIComponent(role)}`, ['produce']);
      await admin.must('POST', `${T}/permissions/none`, []);
      expect(await admin.get(`${N}/permissions`)).toEqual({ [role]: ['consume'] });
      expect(sorted((await admin.get(`${T}/permissions`))[role])).toEqual(['consume', 'produce']);
      const byTopic = async () => (await admin.get(N)).auth_policies.destination_auth;
      expect(await byTopic()).toEqual({ [`persistent://${name}/a`]: { [role]: ['produce'], none: [] } });
      expect(await admin.status('DELETE', `${T}/permissions/never-granted`)).toBe(204);
      expect(await admin.status('DELETE', `${N}/permissions/never-granted`)).toBe(204);
      await admin.must('DELETE', T);
      expect([await byTopic(), await admin.exists(`${T}/permissions`)]).toEqual([{}, false]);
    });

    test('an unknown token, a stranger and a tenant’s admin are told apart', async ({ expect }) => {
      const guarded = second();
      const { N, tenant, topics } = await makeNamespace(guarded, ['owner']);
      const as = (role: string) => adminOf({ url: guarded.url, token: guarded.tokenFor(role) });
      const unknown = await adminOf({ url: guarded.url, token: 'x.y.z' }).call('GET', '/clusters');
      expect([unknown.status, unknown.body.reason]).toEqual([401, undefined]);
      expect(await as('stranger').get('/clusters')).toContain(guarded.clusterName);
      const denied = { body: { reason: expect.any(String) } };
      expect(await as('stranger').call('GET', `/tenants/${tenant}`)).toMatchObject({ status: 401, ...denied });
      expect(await as('stranger').call('GET', N)).toMatchObject({ status: 403, ...denied });
      await as('owner').must('GET', `/tenants/${tenant}`);
      await as('owner').must('POST', `${N}/messageTTL`, 1);
      await as('owner').must('PUT', `${topics}/a`);
      expect(await as('owner').status('DELETE', `${N}/persistence/bookieAffinity`)).toBe(401);
      expect(await as('owner').status('GET', `/clusters/${guarded.clusterName}`)).toBe(401);
      expect(
        await as('owner').status('PUT', `/tenants/${uniqueName()}`, { allowedClusters: [guarded.clusterName] }),
      ).toBe(401);
    });
  });

  describe.concurrent('schemas', () => {
    test('only a new and compatible definition makes a version, and versions go with the topic', async ({ expect }) => {
      const { topics, name } = await makeNamespace(broker);
      const S = `/schemas/${name}/a`;
      const id = { name: 'id', type: 'string' };
      const upload = async (schema: object) => (await admin.must('POST', `${S}/schema`, schema)).version.version;
      const versions = async () => (await admin.get(`${S}/schemas`)).getSchemaResponses.map(({ data }: any) => data);
      await admin.must('PUT', `${topics}/a`);
      expect([await admin.exists(`${S}/schema`), await versions()]).toEqual([false, []]);
      const [one, two] = [avro([id]), avro([id, { name: 'count', type: 'int', default: 1 }])];
      expect([await upload(one), await upload(two), await upload(one)]).toEqual([0, 1, 0]);
      expect([await upload({ ...one, properties: { a: 'b' } }), await upload(avro([id], { doc: 'x' }))]).toEqual([
        0, 0,
      ]);
      expect(await versions()).toEqual([one.schema, two.schema]);
      expect(await admin.status('POST', `${S}/schema`, avro([{ ...id, type: 'int' }]))).toBe(409);
      expect(await admin.status('POST', `${S}/schema`, { ...one, schema: '{' })).toBe(422);
      await admin.must('DELETE', `${S}/schema`);
      expect(await versions()).toEqual([]);
      await upload({ type: 'BYTES', schema: '', properties: {} });
      expect(await admin.get(`${S}/schema`)).toMatchObject({ type: 'NONE', data: '' });
      await admin.must('DELETE', `${topics}/a`);
      expect(await admin.exists(`${S}/schema`)).toBe(false);
    });
  });
}
