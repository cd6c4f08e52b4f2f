import type { Observation } from '../../../index.ts';
import { asSet } from '../changes.ts';
import type { LiveCluster } from './live.ts';
import type { DeploymentContext } from './observe.ts';
import type { DeploymentState } from './plan.ts';
import { regionsIn, type Wanted } from './wanted.ts';

type Cluster = Wanted | LiveCluster;

/** Whatever could make a change to a cluster impossible. */
function signatureWith(cluster: Cluster, regions: readonly unknown[], version: string | null | undefined): unknown {
  const { tier, home, clusterType } = cluster;
  if (tier !== 'dedicated') return [tier, home.backingProviderName, home.regionName];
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
  return { ...seen, state: { ...seen.state, signature: possible.find(wasSent) } };
}
