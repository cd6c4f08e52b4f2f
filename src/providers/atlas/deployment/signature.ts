import type { Observation } from '../../../api/index.ts';
import { asSet } from '../../../kit/index.ts';
import type { LiveCluster } from './live.ts';
import type { DeploymentContext } from './observe.ts';
import type { DeploymentState } from './plan.ts';
import { settingsOf } from './settings.ts';
import { regionsIn, type Wanted } from './wanted.ts';

type Cluster = Wanted | LiveCluster;

function placeOf({ tier, home }: Cluster): unknown[] {
  return [tier, home.backingProviderName, home.regionName];
}

/** Whatever could make a change to a cluster impossible. */
function signatureWith(cluster: Cluster, regions: readonly unknown[], version: string | null | undefined): unknown {
  const { tier, clusterType } = cluster;
  if (tier === 'free') return [...placeOf(cluster), settingsOf(cluster, tier)];
  if (tier === 'flex') return placeOf(cluster);
  return [tier, asSet(regions), clusterType || 'REPLICASET', Number(version) || 'any'];
}

export function signatureOf(wanted: Wanted): unknown {
  const regions = regionsIn(wanted).map(({ regionName }) => regionName);
  const follows = wanted.versionReleaseSystem === 'CONTINUOUS';
  return signatureWith(wanted, regions, follows ? undefined : wanted.mongoDBMajorVersion);
}

/** Adds the signature of our create of unknown outcome, if that may have made the cluster. */
export function signed(
  { wasSent }: DeploymentContext,
  seen: Observation<DeploymentState>,
): Observation<DeploymentState & { readonly signature: unknown }> {
  if (!seen.exists) return seen;
  const { cluster } = seen.state;
  const regions = cluster.replicationSpecs.flatMap((shard) => shard.regionConfigs.map(({ regionName }) => regionName));
  // Atlas chooses the version if the create names none.
  const possible = [undefined, cluster.mongoDBMajorVersion].map((version) => signatureWith(cluster, regions, version));
  // A record from the first release has only the place of a free cluster.
  return { ...seen, state: { ...seen.state, signature: [...possible, placeOf(cluster)].find(wasSent) } };
}
