import { z } from 'zod';
import { type Context, Failure, path, type Referent } from '../../../api/index.ts';
import { reportedAs, unless } from '../client/errors.ts';
import { SharedQuery } from '../../../kit/index.ts';
import type { ProjectClient } from '../connect.ts';
import { IN_THE_OTHER_API, listClusters, NO_CLUSTER } from '../deployment/api.ts';
import type { LiveCluster } from '../deployment/live.ts';
import { type Instance, listInstances } from '../federation/instance.ts';
import type { Session } from '../provider.ts';
import type { Server } from './connection-secrets.ts';
import { scopedTo, type UserSpec, type UserTarget } from './spec.ts';

export type UserContext = Context<UserSpec, UserTarget, Session, ProjectClient>;

const clusterLists = new SharedQuery<LiveCluster[]>();
const instanceLists = new SharedQuery<Instance[]>();
const rollouts = new SharedQuery<string>();

/** A read of the user's project that its other users with the same credentials can share. */
export function shared<Value>(
  context: UserContext,
  query: SharedQuery<Value>,
  ask: () => Promise<Value>,
  { part = '', about = [] }: { readonly part?: string; readonly about?: readonly Referent[] } = {},
): Promise<Value> {
  const { credentials, project } = context.client;
  // An object that wakes the users has changed, so they get no listing from before that.
  const version = about
    .map(({ metadata }) => metadata.resourceVersion)
    .sort()
    .join();
  return context.session.reads.read(
    context,
    query,
    { key: `${credentials.fingerprint}/${project.id}/${part}`, version },
    ask,
  );
}

function heldNames(objects: readonly Referent[]): string[] {
  return objects.flatMap(({ held }) => held?.name ?? []);
}

/** Every cluster of the project that the user can reach, whether or not an object stands for it. */
export async function clustersInScope(context: UserContext, spec: UserSpec): Promise<LiveCluster[]> {
  const { client, session } = context;
  const about = context.neighbours('AtlasDeployment', { wake: true });
  const all = await shared(
    context,
    clusterLists,
    () => listClusters(client.sharedApi, client.project.id, !session.government, heldNames(about)),
    { about },
  );
  const names = new Set(scopedTo(spec, 'CLUSTER'));
  return all.filter(({ name, stateName }) => !stateName.startsWith('DELET') && (names.size === 0 || names.has(name)));
}

export function checkScopes(spec: UserSpec, clusters: readonly LiveCluster[]): void {
  const present = new Set(clusters.map(({ name }) => name));
  const missing = scopedTo(spec, 'CLUSTER').filter((scope) => !present.has(scope));
  if (missing.length === 0) return;
  throw Failure.wait(
    `The project has no cluster ${missing.join(', ')}, which spec.scopes names. Create it, or remove the scope.`,
    {
      reason: 'DatabaseUserInvalidSpec',
    },
  );
}

/** The first cluster that has not taken in the latest change to the project's users. */
export async function clusterBehind(
  context: UserContext,
  clusters: readonly LiveCluster[],
): Promise<string | undefined> {
  const { sharedApi, project } = context.client;
  for (const { name } of clusters.filter(({ stateName, paused }) => stateName !== 'CREATING' && !paused)) {
    const ask = async (): Promise<string> => {
      const reply = sharedApi.get(
        { path: path`/groups/${project.id}/clusters/${name}/status` },
        z.object({ changeStatus: z.string() }),
      );
      return (await unless([NO_CLUSTER, ...IN_THE_OTHER_API], reply))?.changeStatus ?? 'APPLIED';
    };
    if ((await shared(context, rollouts, ask, { part: name })) !== 'APPLIED') return name;
  }
  return undefined;
}

/** Only instances that an object stands for, so that deleting the object removes the Secrets also when it is kept. */
async function instancesInScope(context: UserContext, spec: UserSpec): Promise<Instance[]> {
  const { sharedApi, project } = context.client;
  const clusterScopes = scopedTo(spec, 'CLUSTER');
  const scopes = new Set(spec.scopes.map(({ name }) => name));
  const about = context.neighbours('AtlasDataFederation', { wake: true });
  const names = new Set(heldNames(about).filter((name) => clusterScopes.length === 0 || scopes.has(name)));
  if (names.size === 0) return [];
  const all = await shared(context, instanceLists, () => listInstances(sharedApi, project.id), { about });
  return all.filter(({ name, hostnames }) => names.has(name) && hostnames.length > 0);
}

/** What the user gets a Secret for. A cluster that is being created shows part of its addresses early. */
export async function serversFor(
  context: UserContext,
  spec: UserSpec,
  clusters: readonly LiveCluster[],
): Promise<Server[]> {
  const instances = await reportedAs(
    { reason: 'DatabaseUserConnectionSecretsNotCreated' },
    instancesInScope(context, spec),
  );
  const reachable = clusters.flatMap(({ name, stateName, connectionStrings }) =>
    connectionStrings?.standardSrv && (connectionStrings.standard || stateName !== 'CREATING')
      ? [{ name, connectionStrings }]
      : [],
  );
  return [...reachable, ...instances];
}
