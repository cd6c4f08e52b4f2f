import { z } from 'zod';
import { cloud, deploymentName, labelList, objectId, regionName, tagList } from '../fields.ts';
import { DEDICATED_TIER } from './tiers.ts';

const dedicatedTier = z.string().regex(DEDICATED_TIER, 'not a dedicated instance size');

const nodes = z
  .strictObject({
    instanceSize: z
      .string()
      .refine((size) => size === 'M0' || DEDICATED_TIER.test(size), 'not an instance size on offer'),
    nodeCount: z.int().min(0).max(50),
    diskSizeGB: z.number().positive().max(16_384),
    diskIOPS: z.int().positive(),
    ebsVolumeType: z.enum(['STANDARD', 'PROVISIONED', 'HIGH_PERFORMANCE']),
  })
  .partial();

const autoScaling = z
  .strictObject({
    compute: z
      .strictObject({
        enabled: z.boolean(),
        scaleDownEnabled: z.boolean(),
        minInstanceSize: dedicatedTier,
        maxInstanceSize: dedicatedTier,
      })
      .partial(),
    diskGB: z.strictObject({ enabled: z.boolean() }).partial(),
  })
  .partial();

const region = z.strictObject({
  providerName: z.enum([...cloud.options, 'TENANT']),
  backingProviderName: cloud.optional(),
  regionName,
  priority: z.int().min(0).max(7),
  electableSpecs: nodes.optional(),
  readOnlySpecs: nodes.optional(),
  analyticsSpecs: nodes.optional(),
  autoScaling: autoScaling.optional(),
  analyticsAutoScaling: autoScaling.optional(),
});

const shard = z.strictObject({
  id: objectId.optional(),
  zoneId: objectId.optional(),
  zoneName: z.string().min(1).optional(),
  regionConfigs: z.array(region).min(1),
});

/** The TLS options, which are the same fields in a cluster's `advancedConfiguration` and in its process arguments. */
export const tlsOptions = z.strictObject({
  customOpensslCipherConfigTls12: z.array(z.string().startsWith('TLS_')),
  customOpensslCipherConfigTls13: z.array(z.string().startsWith('TLS_')),
  minimumEnabledTlsProtocol: z.enum(['TLS1_0', 'TLS1_1', 'TLS1_2', 'TLS1_3']),
  tlsCipherConfigMode: z.enum(['CUSTOM', 'DEFAULT']),
});

export const clusterChange = z
  .strictObject({
    name: deploymentName,
    clusterType: z.enum(['REPLICASET', 'SHARDED', 'GEOSHARDED']),
    replicationSpecs: z.array(shard).min(1).max(70),
    advancedConfiguration: tlsOptions.partial(),
    backupEnabled: z.boolean(),
    biConnector: z
      .strictObject({
        enabled: z.boolean(),
        // Documented in upper case, and answered in lower case.
        readPreference: z
          .string()
          .toLowerCase()
          .pipe(z.enum(['primary', 'secondary', 'analytics'])),
      })
      .partial(),
    configServerManagementMode: z.enum(['ATLAS_MANAGED', 'FIXED_TO_DEDICATED']),
    diskWarmingMode: z.enum(['FULLY_WARMED', 'VISIBLE_EARLIER', 'ENHANCED_FULLY_WARMED']),
    encryptionAtRestProvider: z.enum(['NONE', ...cloud.options]),
    globalClusterSelfManagedSharding: z.boolean(),
    labels: labelList,
    mongoDBMajorVersion: z.string().regex(/^\d+\.\d+$/),
    paused: z.boolean(),
    pitEnabled: z.boolean(),
    redactClientLogData: z.boolean(),
    replicaSetScalingStrategy: z.enum(['SEQUENTIAL', 'WORKLOAD_TYPE', 'NODE_TYPE']),
    rootCertType: z.literal('ISRGROOTX1'),
    tags: tagList,
    terminationProtectionEnabled: z.boolean(),
    useAwsTimeBasedSnapshotCopyForFastInitialSync: z.boolean(),
    versionReleaseSystem: z.enum(['LTS', 'CONTINUOUS']),
  })
  .partial();

export const newCluster = clusterChange.required({ name: true, clusterType: true, replicationSpecs: true });

export type NodesRequest = z.infer<typeof nodes>;
export type AutoScalingRequest = z.infer<typeof autoScaling>;
export type RegionRequest = z.infer<typeof region>;
export type ShardRequest = z.infer<typeof shard>;
export type ClusterChange = z.infer<typeof clusterChange>;
export type NewCluster = z.infer<typeof newCluster>;
