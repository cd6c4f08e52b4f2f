import { z } from 'zod';
import { many, maybe } from '../client/api.ts';
import { atMost, LIMITS } from '../limits.ts';
import type { Tier } from './wanted.ts';

const text = maybe(z.string());
const flag = maybe(z.boolean());
const number = maybe(z.number());
const pairs = many(z.object({ key: z.string(), value: z.string() }));

export const connectionStrings = z.object({
  standard: text,
  standardSrv: text,
  private: text,
  privateSrv: text,
  privateEndpoint: maybe(
    atMost(
      LIMITS.addresses,
      z.array(
        z.object({
          type: text,
          connectionString: text,
          srvConnectionString: text,
          srvShardOptimizedConnectionString: text,
          endpoints: maybe(z.array(z.object({ endpointId: text, providerName: text, region: text }))),
        }),
      ),
    ),
  ),
});

export type ConnectionStrings = z.output<typeof connectionStrings>;

const nodes = maybe(
  z.object({ instanceSize: text, nodeCount: number, diskSizeGB: number, diskIOPS: number, ebsVolumeType: text }),
);

const autoScaling = maybe(
  z.object({
    compute: maybe(z.object({ enabled: flag, scaleDownEnabled: flag, minInstanceSize: text, maxInstanceSize: text })),
    diskGB: maybe(z.object({ enabled: flag })),
  }),
);

const region = z.object({
  providerName: z.string(),
  backingProviderName: text,
  regionName: z.string(),
  priority: number,
  electableSpecs: nodes,
  readOnlySpecs: nodes,
  analyticsSpecs: nodes,
  autoScaling,
  analyticsAutoScaling: autoScaling,
});

const shard = z.object({ id: text, zoneId: text, zoneName: text, regionConfigs: many(region, LIMITS.regionsPerShard) });

const cluster = z.object({
  name: z.string(),
  stateName: z.string(),
  mongoDBVersion: text,
  connectionStrings: maybe(connectionStrings),
  clusterType: text,
  replicationSpecs: many(shard, LIMITS.shards),
  mongoDBMajorVersion: text,
  versionReleaseSystem: text,
  backupEnabled: flag,
  pitEnabled: flag,
  biConnector: maybe(z.object({ enabled: flag, readPreference: text })),
  encryptionAtRestProvider: text,
  configServerManagementMode: text,
  rootCertType: text,
  labels: pairs,
  tags: pairs,
  paused: flag,
  terminationProtectionEnabled: flag,
});

export type LiveShard = z.output<typeof shard>;
export type LiveRegion = z.output<typeof region>;
export type LiveNodes = z.output<typeof nodes>;

/** A cluster from either API. */
export interface LiveCluster extends z.output<typeof cluster> {
  /** `free` is any cluster on shared hardware that the cluster API serves. */
  readonly tier: Tier;
  readonly home: { readonly backingProviderName: string; readonly regionName: string };
}

const TIERS: Readonly<Record<string, Tier>> = { TENANT: 'free', FLEX: 'flex' };

export const liveCluster = cluster.transform((live): LiveCluster => {
  const { providerName = '', backingProviderName, regionName = '' } = live.replicationSpecs[0]?.regionConfigs[0] ?? {};
  return {
    ...live,
    tier: TIERS[providerName] ?? 'dedicated',
    home: { backingProviderName: backingProviderName ?? providerName, regionName },
  };
});

export const liveFlexCluster = cluster
  .extend({ providerSettings: z.object({ backingProviderName: z.string(), regionName: z.string() }) })
  .transform(({ providerSettings, ...live }): LiveCluster => ({ ...live, tier: 'flex', home: providerSettings }));
