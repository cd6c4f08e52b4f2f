import { z } from 'zod';
import { parseBody, refuse } from '../errors.ts';
import { cloud, deploymentName, labelList, newId, regionName, tagList, timestamp } from '../fields.ts';
import { type Call, type Operation, projectOf } from '../operation.ts';
import type { Cluster, FlexCluster, Project } from '../state.ts';
import { buildCluster } from './configuration.ts';
import { showCluster } from './dedicated.ts';
import { clusterNamed } from './lookup.ts';
import { upgrade } from './provisioning.ts';
import { DEDICATED_TIER } from './tiers.ts';
import { isTenant, regionsOf } from './topology.ts';

const NOT_IN_LEGACY_SHAPE = new Set([
  'featureCompatibilityVersion',
  'internalClusterRole',
  'redactClientLogData',
  'useAwsTimeBasedSnapshotCopyForFastInitialSync',
]);

/** This endpoint alone still speaks the shape of API version 1.0. */
const upgradeBody = z.strictObject({
  name: deploymentName,
  providerSettings: z.strictObject({
    providerName: cloud,
    instanceSizeName: z.string().regex(DEDICATED_TIER, 'not a dedicated instance size'),
    regionName,
  }),
  providerBackupEnabled: z.boolean().default(false),
  diskSizeGB: z.number().min(10).max(4096).optional(),
  labels: labelList.optional(),
  tags: tagList.optional(),
  terminationProtectionEnabled: z.boolean().optional(),
});

const toFlexBody = z.strictObject({
  name: deploymentName,
  providerSettings: z.strictObject({
    providerName: z.literal('FLEX'),
    instanceSizeName: z.literal('FLEX'),
    backingProviderName: cloud,
    regionName,
  }),
});
const asksForFlex = z.object({ providerSettings: z.object({ providerName: z.literal('FLEX') }) });

function flexSuccessor(shared: Cluster, { providerSettings }: z.infer<typeof toFlexBody>, now: number): FlexCluster {
  const { name, tags, terminationProtectionEnabled, hostLabel } = shared;
  return {
    id: newId(),
    name,
    createDate: timestamp(now),
    stateName: 'CREATING',
    providerSettings: {
      backingProviderName: providerSettings.backingProviderName,
      regionName: providerSettings.regionName,
    },
    connectionStrings: {},
    tags,
    terminationProtectionEnabled,
    hostLabel,
  };
}

function dedicatedSuccessor(shared: Cluster, body: z.infer<typeof upgradeBody>, now: number): Cluster {
  const { providerSettings, providerBackupEnabled, diskSizeGB, ...plain } = body;
  const { instanceSizeName: instanceSize, ...place } = providerSettings;
  const electableSpecs = { instanceSize, nodeCount: 3, diskSizeGB };
  const region = { ...place, priority: 7, electableSpecs, autoScaling: { diskGB: { enabled: true } } };
  const { tags, labels, terminationProtectionEnabled } = shared;
  const { diskWarmingMode: _notReported, ...successor } = buildCluster(
    {
      tags,
      labels,
      terminationProtectionEnabled,
      ...plain,
      clusterType: 'REPLICASET',
      backupEnabled: providerBackupEnabled,
      replicationSpecs: [{ zoneName: shared.replicationSpecs[0]?.zoneName, regionConfigs: [region] }],
    },
    now,
  );
  return successor;
}

function showLegacy(call: Call, project: Project, shared: Cluster) {
  const modern = Object.entries(showCluster(call, project, shared)).filter(([key]) => !NOT_IN_LEGACY_SHAPE.has(key));
  const regions = regionsOf(shared.replicationSpecs);
  const nodes = { analyticsNodes: 0, electableNodes: 3, priority: 7, readOnlyNodes: 0 };
  const regionsConfig = Object.fromEntries(regions.map((region) => [region.regionName, nodes]));
  const { standard, standardSrv } = shared.connectionStrings;
  return {
    ...Object.fromEntries(modern),
    autoScaling: { compute: { enabled: false, scaleDownEnabled: false }, diskGBEnabled: false },
    diskSizeGB: 0.5,
    mongoURI: standard?.split('/?')[0],
    mongoURIUpdated: shared.createDate,
    mongoURIWithOptions: standard,
    numShards: 1,
    providerBackupEnabled: false,
    providerSettings: {
      autoScaling: { compute: { maxInstanceSize: null, minInstanceSize: null } },
      backingProviderName: regions[0]?.backingProviderName,
      effectiveInstanceSizeName: 'M0',
      instanceSizeName: 'M0',
      providerName: 'TENANT',
      regionName: regions[0]?.regionName,
    },
    replicationFactor: 3,
    replicationSpec: regionsConfig,
    replicationSpecs: shared.replicationSpecs.map(({ id, zoneName }) => ({
      id,
      numShards: 1,
      regionsConfig,
      zoneName,
    })),
    srvAddress: standardSrv,
  };
}

export const tenantUpgradeOperation: Operation = {
  method: 'POST',
  path: '/groups/{groupId}/clusters/tenantUpgrade',
  handle(call) {
    const project = projectOf(call);
    const body = asksForFlex.safeParse(call.body).success
      ? parseBody(toFlexBody, call.body)
      : parseBody(upgradeBody, call.body);
    const shared = clusterNamed(project, body.name);
    if (!isTenant(shared.replicationSpecs)) {
      refuse(400, 'CANNOT_UPGRADE_NON_TENANT_CLUSTER', `The cluster ${body.name} is not a shared one.`, [body.name]);
    }
    const now = call.atlas.timeline.now();
    const successor =
      'providerBackupEnabled' in body ? dedicatedSuccessor(shared, body, now) : flexSuccessor(shared, body, now);
    upgrade(call.atlas, project, shared, successor);
    return { status: 200, body: showLegacy(call, project, shared) };
  },
};
