import { refuse, refuseAttribute } from '../errors.ts';
import { newHostLabel, newId, timestamp } from '../fields.ts';
import type { Cluster } from '../state.ts';
import { defaultBackupSchedule } from './backup-schedule.ts';
import { defaultProcessArgs } from './process-args.ts';
import type { ClusterChange, NewCluster } from './request.ts';
import { checkCluster } from './rules.ts';
import { buildTopology, isTenant } from './topology.ts';
import { CONTINUOUS_VERSION, DEFAULT_VERSION } from './versions.ts';

/** The cluster that a request describes, with every default filled in. */
export function buildCluster(request: NewCluster, now: number): Cluster {
  if (request.paused) refuse(400, 'CANNOT_CREATE_PAUSED_CLUSTER', 'A cluster cannot be created paused.');
  return configure(
    {
      id: newId(),
      name: request.name,
      createDate: timestamp(now),
      stateName: 'CREATING',
      clusterType: request.clusterType,
      replicationSpecs: [],
      connectionStrings: {},
      mongoDBMajorVersion: request.mongoDBMajorVersion ?? DEFAULT_VERSION,
      versionReleaseSystem: 'LTS',
      backupEnabled: false,
      pitEnabled: false,
      paused: false,
      terminationProtectionEnabled: false,
      biConnector: { enabled: false, readPreference: 'secondary' },
      encryptionAtRestProvider: 'NONE',
      rootCertType: 'ISRGROOTX1',
      diskWarmingMode: 'FULLY_WARMED',
      globalClusterSelfManagedSharding: false,
      redactClientLogData: false,
      useAwsTimeBasedSnapshotCopyForFastInitialSync: false,
      tags: [],
      labels: [],
      processArgs: defaultProcessArgs(),
      backupSchedule: defaultBackupSchedule(),
      hostLabel: newHostLabel(),
    },
    request,
  );
}

/** The cluster after a PATCH, which leaves alone whatever it does not name. `before` is not touched. */
export function changeCluster(before: Cluster, change: ClusterChange): Cluster {
  if (isTenant(before.replicationSpecs)) {
    refuse(400, 'TENANT_CLUSTER_UPDATE_UNSUPPORTED', 'Cannot update a M0/M2/M5 cluster through the public API.');
  }
  if ((change.name ?? before.name) !== before.name) {
    refuse(400, 'CLUSTER_CANNOT_CHANGE_NAME', 'A cluster cannot be renamed.');
  }
  if (before.clusterType === 'GEOSHARDED' && (change.clusterType ?? 'GEOSHARDED') !== 'GEOSHARDED') {
    refuse(400, 'CANNOT_CHANGE_GEOSHARDED_CLUSTER_TYPE', 'A GEOSHARDED cluster keeps its type.');
  }
  if (change.clusterType === 'REPLICASET' && before.clusterType !== 'REPLICASET') {
    refuseAttribute('clusterType', 'a sharded cluster cannot become a replica set');
  }
  if (before.clusterType === 'REPLICASET' && (change.replicationSpecs?.length ?? 1) > 1) {
    refuseAttribute('replicationSpecs', 'a replica set must become a cluster of one shard before it gets more');
  }
  const regions = change.replicationSpecs?.flatMap(({ regionConfigs }) => regionConfigs);
  if (regions?.some(({ providerName }) => providerName === 'TENANT')) {
    refuseAttribute('providerName', 'a dedicated cluster cannot become a shared one');
  }
  return configure(before, change);
}

function configure(before: Cluster, change: ClusterChange): Cluster {
  const { replicationSpecs, advancedConfiguration, biConnector, ...plain } = change;
  const after: Cluster = {
    ...before,
    ...plain,
    mongoDBMajorVersion: majorVersion(before, change),
    biConnector: { ...before.biConnector, ...biConnector },
    processArgs: { ...before.processArgs, ...advancedConfiguration },
    ...(replicationSpecs && { replicationSpecs: buildTopology(replicationSpecs, before.replicationSpecs) }),
  };
  if (after.clusterType === 'REPLICASET') delete after.configServerManagementMode;
  else after.configServerManagementMode ??= 'ATLAS_MANAGED';
  checkCluster(after);
  return after;
}

function majorVersion(before: Cluster, { mongoDBMajorVersion: asked, versionReleaseSystem }: ClusterChange): string {
  if ((versionReleaseSystem ?? before.versionReleaseSystem) === 'CONTINUOUS') {
    if (asked) refuseAttribute('mongoDBMajorVersion', 'it must be left out under CONTINUOUS');
    return CONTINUOUS_VERSION;
  }
  if (asked === undefined) return before.mongoDBMajorVersion;
  const step = Number.parseInt(asked, 10) - Number.parseInt(before.mongoDBMajorVersion, 10);
  if (step < 0 || step > 1) {
    refuse(400, 'CLUSTER_UPGRADE_INVALID', 'The version can only rise, one major at a time.');
  }
  return asked;
}
