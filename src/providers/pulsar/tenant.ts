import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { defineKind, immutable, path, type Context, type Lookups, type Observation } from '../../index.ts';
import { categories, connectionRef, geoReplicationRefs, lifecyclePolicy, typeOf } from './api-group.ts';
import { connect, type Admin } from './connection/admin.ts';
import { conventions } from './conventions.ts';
import { asSet, simpleName } from './names.ts';
import { pulsar, type Session } from './provider.ts';
import { geoClusters, geoReplications, references } from './replication.ts';

const spec = z.object({
  name: immutable(simpleName).describe('The tenant’s name in Pulsar.'),
  connectionRef,
  adminRoles: z.array(z.string()).default([]).describe('The roles that administer the tenant. No other does.'),
  allowedClusters: z
    .array(simpleName)
    .default([])
    .describe('With neither this nor geoReplicationRefs, every cluster that the broker knows is allowed.'),
  geoReplicationRefs,
  lifecyclePolicy,
});

type Spec = z.output<typeof spec>;
type Calls = Pick<Context<Spec, unknown, Session, Admin>, 'client' | 'session' | 'name'> & Lookups;

const names = z.array(z.string()).transform(asSet);
const tenantInfo = z.object({ adminRoles: names.nullish().transform((roles) => roles ?? []), allowedClusters: names });

type TenantInfo = z.output<typeof tenantInfo>;

const namesNoCluster = ({ allowedClusters, geoReplicationRefs = [] }: Spec): boolean =>
  allowedClusters.length + geoReplicationRefs.length === 0;

/** A geo-replication adds a cluster or removes one, so any change to one is worth a look. */
function wakeOnGeoReplications({ list }: Lookups): void {
  try {
    list(geoReplications);
  } catch {
    // This operator does not run that kind, or may not list it. The next resync finds the change.
  }
}

/** The list that the connection's probe left serves, unless a write would follow from it. */
async function everyCluster(context: Calls, allowedNow?: readonly string[]): Promise<readonly string[]> {
  const { client, session } = context;
  wakeOnGeoReplications(context);
  const known = session.clusters.get(client.endpoint);
  if (known && (allowedNow === undefined || isDeepStrictEqual(known, allowedNow))) return known;
  const listed = (await client.read('list the clusters', '/clusters', names)) ?? [];
  session.clusters.set(client.endpoint, listed);
  return listed;
}

function wanted(context: Lookups & { readonly spec: Spec }, byDefault: readonly string[]): TenantInfo {
  const { adminRoles, allowedClusters } = context.spec;
  return {
    adminRoles: asSet(adminRoles),
    allowedClusters: asSet([...allowedClusters, ...geoClusters(context, context.spec), ...byDefault]),
  };
}

async function send(context: Calls & { readonly spec: Spec }, method: 'PUT' | 'POST', byDefault: readonly string[]) {
  const { client, name, session } = context;
  const json = wanted(context, byDefault);
  const advice = {
    412: `The broker must know each of ${json.allowedClusters.join(', ')}: check spec.allowedClusters.`,
  };
  const action = `${method === 'PUT' ? 'create' : 'update'} tenant ${name}`;
  try {
    await client.write(action, { method, path: path`/tenants/${name}`, json, advice });
  } catch (error) {
    if (byDefault.length > 0) session.clusters.delete(client.endpoint);
    throw error;
  }
}

export const pulsarTenant = defineKind({
  type: typeOf('PulsarTenant'),
  description: 'A Pulsar tenant, with its admin roles and the clusters that it may use.',
  shortNames: ['ptenant'],
  categories,
  columns: [{ name: 'Tenant', type: 'string', jsonPath: '.spec.name' }],
  provider: pulsar,
  conventions,
  readsSecrets: true,
  spec,
  target: spec.pick({ name: true, connectionRef: true }),
  references,
  identity: ({ target }) => target.name,
  connect: async (context) => ({ ...(await connect(context)), scope: context.target.name }),

  async observe(context): Promise<Observation<{ info: TenantInfo; byDefault: readonly string[] }>> {
    const { client, name, spec } = context;
    const info = await client.read(`read tenant ${name}`, path`/tenants/${name}`, tenantInfo);
    if (info === undefined) return { exists: false };
    const byDefault = spec && namesNoCluster(spec) ? await everyCluster(context, info.allowedClusters) : [];
    return { exists: true, state: { info, byDefault } };
  },

  diff(context, { info, byDefault }) {
    const target = wanted(context, byDefault);
    return (['adminRoles', 'allowedClusters'] as const)
      .filter((field) => !isDeepStrictEqual(info[field], target[field]))
      .map((field) => ({ field, from: info[field], to: target[field] }));
  },

  create: async (context) => send(context, 'PUT', namesNoCluster(context.spec) ? await everyCluster(context) : []),

  update: (context, { byDefault }) => send(context, 'POST', byDefault),

  async delete({ client, name }) {
    const advice = { 409: 'Delete its namespaces first: deletion is never forced.' };
    await client.write(`delete tenant ${name}`, { method: 'DELETE', path: path`/tenants/${name}`, advice });
  },
});
