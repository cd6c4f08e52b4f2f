import { path } from '../../../api/index.ts';
import type { Api, Route, Version } from '../client/api.ts';
import { hasCode, unless } from '../client/errors.ts';
import { type LiveCluster, liveCluster, liveFlexCluster } from './live.ts';
import type { Tier } from './wanted.ts';

export const NO_CLUSTER = 'CLUSTER_NOT_FOUND';
export const IN_THE_OTHER_API = ['CANNOT_USE_FLEX_CLUSTER_IN_CLUSTER_API', 'CANNOT_USE_NON_FLEX_CLUSTER_IN_FLEX_API'];

const VERSIONS = { read: '2024-08-05', write: '2024-10-23', delete: '2023-02-01' } as const satisfies Record<
  string,
  Version
>;

/** Flex clusters have an API of their own. Without a name, the route is the collection's. */
export function clusterRoute(use: keyof typeof VERSIONS, tier: Tier, projectId: string, name?: string): Route {
  const member = name === undefined ? '' : path`/${name}`;
  return tier === 'flex'
    ? { path: path`/groups/${projectId}/flexClusters` + member, version: '2024-11-13' }
    : { path: path`/groups/${projectId}/clusters` + member, version: VERSIONS[use] };
}

/** Asks first where the cluster is expected. It is absent only when every API says so. */
export async function readCluster(
  api: Api,
  {
    projectId,
    name,
    expected,
    hasFlex,
  }: { readonly projectId: string; readonly name: string; readonly expected: Tier; readonly hasFlex: boolean },
): Promise<LiveCluster | undefined> {
  const ask = (tier: Tier): Promise<LiveCluster | undefined> =>
    unless(
      [NO_CLUSTER],
      api.get(clusterRoute('read', tier, projectId, name), tier === 'flex' ? liveFlexCluster : liveCluster),
    );
  if (!hasFlex) return ask('dedicated');
  try {
    const found = await ask(expected);
    if (found !== undefined && (found.tier !== 'flex' || expected === 'flex')) return found;
  } catch (error) {
    if (!hasCode(error, ...IN_THE_OTHER_API)) throw error;
  }
  return ask(expected === 'flex' ? 'dedicated' : 'flex');
}

/**
 * Flex clusters are listed first, so one that becomes dedicated between the two calls is in at least one list. A free
 * cluster that becomes Flex just then is in neither, so they are listed again if an `expected` name is missing.
 */
export async function listClusters(
  api: Api,
  projectId: string,
  hasFlex: boolean,
  expected: readonly string[] = [],
): Promise<LiveCluster[]> {
  const found = new Map<string, LiveCluster>();
  const add = async (tier: Tier): Promise<void> => {
    const route = clusterRoute('read', tier, projectId);
    for (const cluster of await api.list(route, tier === 'flex' ? liveFlexCluster : liveCluster)) {
      found.set(cluster.name, cluster);
    }
  };
  if (hasFlex) await add('flex');
  await add('dedicated');
  if (hasFlex && expected.some((name) => !found.has(name))) await add('flex');
  return [...found.values()];
}
