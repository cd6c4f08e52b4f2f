import { BLOCKS, type ClusterSpec, type RegionSpec, type Shapes, type ZoneSpec } from './shapes.ts';

export type Tier = 'free' | 'flex' | 'dedicated';

/** Any shape of the spec, in the form of a 2.x `deploymentSpec`. */
export interface Wanted extends ClusterSpec {
  /** Where it was written, for messages. */
  readonly block: (typeof BLOCKS)[number];
  readonly name: string;
  readonly tier: Tier;
  /** Under 1.x a field that was never set is left to Atlas. Under 2.x it has its default. */
  readonly legacy: boolean;
  /** False for a 1.x spec that has no `regionsConfig`, and so only implies one region with three nodes. */
  readonly statesLayout: boolean;
  /** Where a free or Flex cluster runs. */
  readonly home: { readonly backingProviderName: string; readonly regionName: string };
  readonly replicationSpecs: ZoneSpec[];
}

type LegacySpec = NonNullable<Shapes['deploymentSpec']>;

function zonesOfLegacy(spec: LegacySpec, settings: NonNullable<LegacySpec['providerSettings']>): ZoneSpec[] {
  const compute = spec.autoScaling?.compute;
  const bounds = settings.autoScaling?.compute;
  const hardware = {
    instanceSize: settings.instanceSizeName,
    diskIOPS: settings.diskIOPS,
    ebsVolumeType: settings.volumeType,
  };
  const regionsOf = ({ regionsConfig = {} }: ZoneSpec): RegionSpec[] => {
    const listed = Object.entries(regionsConfig);
    const regions: typeof listed = listed.length > 0 ? listed : [[settings.regionName ?? '', { electableNodes: 3 }]];
    return regions.map(([regionName, region]) => ({
      providerName: settings.providerName,
      backingProviderName: settings.backingProviderName,
      regionName,
      priority: region.priority,
      electableSpecs: { ...hardware, nodeCount: region.electableNodes },
      readOnlySpecs: { ...hardware, nodeCount: region.readOnlyNodes },
      analyticsSpecs: { ...hardware, nodeCount: region.analyticsNodes },
      autoScaling: {
        ...spec.autoScaling,
        compute: compute && {
          ...compute,
          minInstanceSize: bounds?.minInstanceSize || compute.minInstanceSize,
          maxInstanceSize: bounds?.maxInstanceSize || compute.maxInstanceSize,
        },
      },
    }));
  };
  const zones: ZoneSpec[] = spec.replicationSpecs?.length ? spec.replicationSpecs : [{}];
  return zones.map((zone) => ({
    zoneName: zone.zoneName,
    numShards: zone.numShards || (zones.length === 1 ? spec.numShards : undefined),
    regionConfigs: regionsOf(zone),
  }));
}

export function shardsIn(zones: readonly ZoneSpec[]): number {
  return zones.reduce((sum, zone) => sum + (zone.numShards || 1), 0);
}

function tierOf(region: RegionSpec | undefined): Tier {
  const size = region?.electableSpecs?.instanceSize;
  if (size === 'M0') return 'free';
  // Atlas has turned every M2 and M5 into a Flex cluster.
  return size === 'M2' || size === 'M5' || region?.providerName === 'FLEX' ? 'flex' : 'dedicated';
}

function fromCluster(
  block: Wanted['block'],
  legacy: boolean,
  spec: ClusterSpec & { readonly name?: string | undefined },
): Wanted {
  const replicationSpecs = spec.replicationSpecs ?? [];
  const region = replicationSpecs[0]?.regionConfigs?.[0];
  // 1.x lets a shared tier name its cloud as the provider.
  const cloud = ['TENANT', 'FLEX'].includes(region?.providerName ?? '')
    ? region?.backingProviderName
    : region?.providerName;
  return {
    ...spec,
    block,
    legacy,
    statesLayout: true,
    name: spec.name ?? '',
    tier: tierOf(region),
    home: { backingProviderName: cloud ?? '', regionName: region?.regionName ?? '' },
    replicationSpecs,
    clusterType: spec.clusterType || (shardsIn(replicationSpecs) > 1 ? 'SHARDED' : undefined),
  };
}

export function wantedOf({ deploymentSpec, advancedDeploymentSpec, flexSpec, serverlessSpec }: Shapes): Wanted {
  if (deploymentSpec?.providerSettings) {
    const statesLayout = Boolean(
      deploymentSpec.replicationSpecs?.some((zone) => Object.keys(zone.regionsConfig ?? {}).length),
    );
    const converted = fromCluster('deploymentSpec', true, {
      ...deploymentSpec,
      backupEnabled: deploymentSpec.providerBackupEnabled ?? deploymentSpec.backupEnabled,
      replicationSpecs: zonesOfLegacy(deploymentSpec, deploymentSpec.providerSettings),
    });
    return { ...converted, statesLayout };
  }
  if (deploymentSpec) return fromCluster('deploymentSpec', false, deploymentSpec);
  if (advancedDeploymentSpec) return fromCluster('advancedDeploymentSpec', true, advancedDeploymentSpec);

  const flex = flexSpec ?? serverlessSpec;
  const { backingProviderName = '', regionName = '' } = flex?.providerSettings ?? {};
  return {
    block: flexSpec ? 'flexSpec' : 'serverlessSpec',
    legacy: false,
    statesLayout: false,
    name: flex?.name ?? '',
    tier: 'flex',
    home: { backingProviderName, regionName },
    replicationSpecs: [],
    tags: flex?.tags,
    terminationProtectionEnabled: flex?.terminationProtectionEnabled,
  };
}

export function regionsIn({ replicationSpecs }: Wanted): RegionSpec[] {
  return replicationSpecs.flatMap((zone) => zone.regionConfigs ?? []);
}
