import { refuse, refuseAttribute, refuseMissing } from '../errors.ts';
import { newId } from '../fields.ts';
import type { AutoScaling, NodeSpecs, RegionConfig, ReplicationSpec } from '../state.ts';
import type { AutoScalingRequest, NodesRequest, RegionRequest, ShardRequest } from './request.ts';
import { defaultDiskGB, defaultStorage, isNvme, rank } from './tiers.ts';

/**
 * Turns requested `replicationSpecs` into what Atlas stores. Shards and regions left out of a request go away. A field
 * left out of a region that stays keeps its value, so a client has to send `false` and `0` to turn something off.
 */
export function buildTopology(shards: ShardRequest[], before: ReplicationSpec[]): ReplicationSpec[] {
  const diskSizeGB = diskSize(shards, before);
  const zoneIds = new Map(before.map(({ zoneName, zoneId }) => [zoneName, zoneId]));
  // A request without any id goes by position. Beside shards that have one, a shard without is new.
  const byPosition = shards.every(({ id }) => id === undefined);
  if (shards.some(({ id }, index) => id && shards.findIndex((other) => other.id === id) !== index)) {
    refuseAttribute('replicationSpecs.id', 'two shards have the same id');
  }
  return shards.map((shard, index) => {
    const old = byPosition ? before[index] : before.find(({ id }) => id === shard.id);
    const zoneName = shard.zoneName ?? old?.zoneName ?? 'Zone 1';
    const zoneId = zoneIds.get(zoneName) ?? newId();
    zoneIds.set(zoneName, zoneId);
    const regionConfigs = shard.regionConfigs.map((region) => {
      if (region.providerName === 'TENANT') return tenantRegion(region);
      const oldRegion = old?.regionConfigs.find(
        ({ providerName, regionName }) => providerName === region.providerName && regionName === region.regionName,
      );
      return dedicatedRegion(region, oldRegion, baseSize(shard, old), diskSizeGB);
    });
    return { id: old?.id ?? shard.id ?? newId(), zoneId, zoneName, regionConfigs };
  });
}

export function regionsOf(shards: ReplicationSpec[]): RegionConfig[] {
  return shards.flatMap(({ regionConfigs }) => regionConfigs);
}

export function nodesOf({ electableSpecs, readOnlySpecs, analyticsSpecs }: RegionConfig): NodeSpecs[] {
  return [electableSpecs, readOnlySpecs, analyticsSpecs].filter((specs) => specs !== undefined);
}

export function isTenant(shards: ReplicationSpec[]): boolean {
  return regionsOf(shards).some(({ providerName }) => providerName === 'TENANT');
}

/** Electable and read-only nodes of a shard share one size. */
function baseSize({ regionConfigs }: ShardRequest, old: ReplicationSpec | undefined): string {
  const base = regionConfigs.flatMap(({ electableSpecs, readOnlySpecs }) => [electableSpecs, readOnlySpecs]);
  const [size, ...others] = new Set(base.map((specs) => specs?.instanceSize).filter((given) => given !== undefined));
  if (others.length > 0) {
    refuse(400, 'ASYMMETRIC_HARDWARE_INVALID', 'Electable and read-only nodes of a shard must have the same size.');
  }
  return size ?? old?.regionConfigs[0]?.electableSpecs.instanceSize ?? refuseMissing('electableSpecs.instanceSize');
}

/** A cluster has one disk size: the one asked for, else the one it has, else its tier's. */
function diskSize(shards: ShardRequest[], before: ReplicationSpec[]): number {
  const regions = shards.flatMap(({ regionConfigs }) => regionConfigs);
  const nodes = regions.flatMap((region) => [region.electableSpecs, region.readOnlySpecs, region.analyticsSpecs]);
  const [asked, ...others] = new Set(nodes.map((specs) => specs?.diskSizeGB).filter((size) => size !== undefined));
  if (others.length > 0) {
    refuse(400, 'DISK_SIZE_GB_INCONSISTENT', 'The disk size must be equal for all shards and node types.');
  }
  const onAzure = regions.some(({ providerName }) => providerName === 'AZURE');
  if (asked !== undefined) return Math.max(asked, onAzure ? 8 : 10);
  const size = nodes.find((specs) => specs?.instanceSize)?.instanceSize ?? 'M10';
  const current = isNvme(size) ? undefined : regionsOf(before)[0]?.electableSpecs.diskSizeGB;
  return current ?? defaultDiskGB(size, onAzure);
}

function tenantRegion(region: RegionRequest): RegionConfig {
  const { providerName, regionName, priority, electableSpecs, backingProviderName } = region;
  if (!backingProviderName) refuseMissing('backingProviderName');
  if (electableSpecs?.instanceSize !== 'M0') refuseAttribute('instanceSize', 'a TENANT cluster is M0');
  if (region.readOnlySpecs || region.analyticsSpecs || region.autoScaling || region.analyticsAutoScaling) {
    refuseAttribute('regionConfigs', 'a TENANT cluster has electableSpecs alone, and does not scale');
  }
  const specs = { diskSizeGB: 0.5, effectiveInstanceSize: 'M0', instanceSize: 'M0' };
  return { backingProviderName, electableSpecs: specs, priority, providerName, regionName };
}

function dedicatedRegion(
  region: RegionRequest,
  old: RegionConfig | undefined,
  size: string,
  diskSizeGB: number,
): RegionConfig {
  const { providerName, regionName, priority } = region;
  if (region.backingProviderName) refuseAttribute('backingProviderName', 'it applies to TENANT alone');
  const hardware = { providerName, diskSizeGB };
  const electableSpecs = nodeSpecs(region.electableSpecs, old?.electableSpecs, size, hardware);
  const otherNodes = (given: NodesRequest | undefined, kept: NodeSpecs | undefined, instanceSize: string) =>
    given || kept?.nodeCount ? nodeSpecs(given, kept, instanceSize, hardware) : { ...electableSpecs, nodeCount: 0 };
  const keptSize = old?.analyticsSpecs?.nodeCount ? old.analyticsSpecs.instanceSize : size;
  const analyticsScaling = region.analyticsAutoScaling ?? old?.analyticsAutoScaling;
  return {
    providerName,
    regionName,
    priority,
    electableSpecs,
    readOnlySpecs: otherNodes(region.readOnlySpecs, old?.readOnlySpecs, size),
    analyticsSpecs: otherNodes(
      region.analyticsSpecs,
      old?.analyticsSpecs,
      region.analyticsSpecs?.instanceSize ?? keptSize,
    ),
    autoScaling: autoScaling(region.autoScaling, old?.autoScaling),
    ...(analyticsScaling && {
      analyticsAutoScaling: autoScaling(region.analyticsAutoScaling, old?.analyticsAutoScaling),
    }),
  };
}

function nodeSpecs(
  given: NodesRequest | undefined,
  old: NodeSpecs | undefined,
  instanceSize: string,
  { providerName, diskSizeGB }: { providerName: string; diskSizeGB: number },
): NodeSpecs {
  if (instanceSize === 'M0') refuseAttribute('instanceSize', 'M0 needs the provider TENANT');
  if (given?.ebsVolumeType && providerName !== 'AWS') refuseAttribute('ebsVolumeType', 'it applies to AWS alone');
  const hasFixedIops = !instanceSize.endsWith('_GEN_2');
  if (given?.diskIOPS && providerName === 'GCP' && hasFixedIops) {
    refuseAttribute('diskIOPS', 'on GCP it needs a Gen 2 size');
  }
  const standard = defaultStorage(providerName, instanceSize, diskSizeGB);
  const canProvision = rank(instanceSize) >= 30 && !isNvme(instanceSize);
  const kept = canProvision && old?.ebsVolumeType !== 'STANDARD' && !isNvme(old?.instanceSize ?? '') ? old : undefined;
  const ebsVolumeType = given?.ebsVolumeType ?? kept?.ebsVolumeType ?? standard.ebsVolumeType;
  const diskIOPS = given?.diskIOPS ?? (ebsVolumeType === 'STANDARD' ? undefined : kept?.diskIOPS) ?? standard.diskIOPS;
  if (ebsVolumeType && ebsVolumeType !== 'STANDARD' && rank(instanceSize) < 30) {
    refuseAttribute('ebsVolumeType', `${ebsVolumeType} needs M30 or greater`);
  }
  if (ebsVolumeType === 'STANDARD' && hasFixedIops && diskIOPS !== standard.diskIOPS) {
    refuse(
      400,
      'CLUSTER_DISK_IOPS_INVALID',
      `On a STANDARD volume of this size, the IOPS must be ${standard.diskIOPS}.`,
    );
  }
  return {
    ...standard,
    ...(diskIOPS && { diskIOPS }),
    ...(ebsVolumeType && { ebsVolumeType }),
    diskSizeGB,
    instanceSize,
    nodeCount: given?.nodeCount ?? old?.nodeCount ?? 0,
  };
}

/** Atlas keeps only the bounds that are in use. */
function autoScaling(given: AutoScalingRequest | undefined, old: AutoScaling | undefined): AutoScaling {
  const diskGB = { enabled: given?.diskGB?.enabled ?? old?.diskGB.enabled ?? false };
  const { enabled, scaleDownEnabled, minInstanceSize, maxInstanceSize } = { ...old?.compute, ...given?.compute };
  if (!enabled && given?.compute?.scaleDownEnabled) {
    refuse(400, 'COMPUTE_AUTO_SCALING_SCALE_DOWN_ENABLED_INVALID', 'Scaling down needs compute auto-scaling.');
  }
  if (!enabled) return { compute: { enabled: false, scaleDownEnabled: false }, diskGB };
  if (!maxInstanceSize) refuse(400, 'COMPUTE_AUTO_SCALING_MAX_INSTANCE_SIZE_REQUIRED', 'Set maxInstanceSize.');
  if (!scaleDownEnabled) return { compute: { enabled, scaleDownEnabled: false, maxInstanceSize }, diskGB };
  if (!minInstanceSize) refuse(400, 'COMPUTE_AUTO_SCALING_MIN_INSTANCE_SIZE_REQUIRED', 'Set minInstanceSize.');
  return { compute: { enabled, scaleDownEnabled, minInstanceSize, maxInstanceSize }, diskGB };
}
