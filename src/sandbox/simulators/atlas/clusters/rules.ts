import { isDeepStrictEqual } from 'node:util';
import { refuse, refuseAttribute } from '../errors.ts';
import type { AutoScaling, Cluster, NodeSpecs, ReplicationSpec } from '../state.ts';
import { isNvme, rank } from './tiers.ts';
import { isTenant, regionsOf } from './topology.ts';

/** Refuses a cluster that Atlas would not build. */
export function checkCluster(cluster: Cluster): void {
  const { clusterType, replicationSpecs: shards } = cluster;
  if (clusterType === 'REPLICASET' && shards.length > 1) {
    refuseAttribute('replicationSpecs', 'a replica set has exactly one');
  }
  if (clusterType !== 'GEOSHARDED' && new Set(shards.map(({ zoneName }) => zoneName)).size > 1) {
    refuseAttribute('zoneName', 'only a GEOSHARDED cluster has several zones');
  }
  if (cluster.pitEnabled && !cluster.backupEnabled) refuseAttribute('pitEnabled', 'it needs backupEnabled');
  if (isTenant(shards)) return checkTenant(cluster);

  shards.forEach(checkElections);
  const regions = regionsOf(shards);
  if (regions.some(({ autoScaling }) => !isDeepStrictEqual(autoScaling, regions[0]?.autoScaling))) {
    refuse(400, 'AUTO_SCALINGS_MUST_MATCH', 'The auto-scaling settings must be the same in all regions.');
  }
  for (const region of regions) {
    checkBounds(region.electableSpecs, region.autoScaling);
    if (region.analyticsSpecs?.nodeCount) checkBounds(region.analyticsSpecs, region.analyticsAutoScaling);
    if (isNvme(region.electableSpecs.instanceSize) && !cluster.backupEnabled) {
      refuseAttribute('backupEnabled', 'an NVMe cluster must have backups');
    }
  }
}

function checkTenant({ clusterType, replicationSpecs, backupEnabled, biConnector }: Cluster): void {
  if (clusterType !== 'REPLICASET' || regionsOf(replicationSpecs).length > 1) {
    refuseAttribute('replicationSpecs', 'a TENANT cluster is a replica set in one region');
  }
  if (backupEnabled) refuseAttribute('backupEnabled', 'M0 has no backups');
  if (biConnector.enabled) refuseAttribute('biConnector', 'M0 has no BI Connector');
}

function checkElections({ regionConfigs }: ReplicationSpec): void {
  const places = regionConfigs.map(({ providerName, regionName }) => `${providerName} ${regionName}`);
  if (new Set(places).size < places.length) refuseAttribute('regionConfigs', 'a region appears twice in one shard');
  const electable = regionConfigs.reduce((sum, { electableSpecs }) => sum + (electableSpecs.nodeCount ?? 0), 0);
  if (![3, 5, 7].includes(electable)) refuseAttribute('nodeCount', `${electable} electable nodes, not 3, 5 or 7`);
  regionConfigs.forEach(({ priority, electableSpecs, regionName }, index) => {
    const expected = electableSpecs.nodeCount ? 7 - index : 0;
    if (priority !== expected) {
      refuseAttribute('priority', `priorities descend from 7, and are 0 without electable nodes (${regionName})`);
    }
  });
}

function checkBounds({ instanceSize }: NodeSpecs, scaling: AutoScaling | undefined): void {
  const { minInstanceSize: min = instanceSize, maxInstanceSize: max = instanceSize } = scaling?.compute ?? {};
  if (rank(instanceSize) < rank(min)) {
    refuse(400, 'COMPUTE_AUTO_SCALING_MIN_INSTANCE_SIZE_INVALID', `${instanceSize} is below the minimum, ${min}.`);
  }
  if (rank(instanceSize) > rank(max)) {
    refuse(400, 'COMPUTE_AUTO_SCALING_MAX_INSTANCE_SIZE_INVALID', `${instanceSize} is above the maximum, ${max}.`);
  }
}
