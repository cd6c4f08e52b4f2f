import { isSame } from '../changes.ts';
import { type AutoScaling, rankOf, sizeUnder, toAutoScaling } from './autoscaling.ts';
import type { LiveNodes, LiveRegion } from './live.ts';
import type { Governs } from './opinions.ts';
import type { NodesSpec, RegionSpec } from './shapes.ts';

export interface Nodes {
  readonly instanceSize: string;
  readonly nodeCount: number;
  readonly diskSizeGB?: number | undefined;
  readonly diskIOPS?: number | undefined;
  readonly ebsVolumeType?: string | undefined;
}

/** A region as it is sent. A field that is left out is no opinion, and is not compared. */
export interface Region {
  readonly providerName: string;
  readonly regionName: string;
  readonly priority: number;
  readonly electableSpecs?: Nodes | undefined;
  readonly readOnlySpecs?: Nodes | undefined;
  readonly analyticsSpecs?: Nodes | undefined;
  readonly autoScaling: AutoScaling;
  readonly analyticsAutoScaling?: AutoScaling | undefined;
}

export const ROLES = ['electableSpecs', 'readOnlySpecs', 'analyticsSpecs'] as const;

/** What the regions of one shard are resolved against. */
export interface Setting {
  readonly governs: Governs;
  /** The shard's regions in Atlas. Empty for a new shard. */
  readonly live: readonly LiveRegion[];
  /** Where a new shard takes an autoscaled size from: its own regions, else another shard's. */
  readonly model: readonly LiveRegion[];
  readonly diskSizeGB: number | undefined;
}

export function twinOf<Other extends { providerName: string; regionName: string }>(
  region: Pick<RegionSpec, 'providerName' | 'regionName'>,
  others: readonly Other[],
): Other | undefined {
  return others.find((other) => other.providerName === region.providerName && other.regionName === region.regionName);
}

export function baseAutoScaling(
  spec: RegionSpec | undefined,
  { governs, model }: Pick<Setting, 'governs' | 'model'>,
): AutoScaling {
  const asked = toAutoScaling(spec?.autoScaling);
  const live = toAutoScaling(model[0]?.autoScaling);
  return {
    compute: governs('computeAutoScaling') ? asked.compute : live.compute,
    diskGB: governs('diskAutoScaling') ? asked.diskGB : live.diskGB,
  };
}

/** Without settings of their own, analytics nodes follow the others, and Atlas may show that as a copy. */
function analyticsAutoScaling(specs: readonly RegionSpec[], { governs, model }: Setting): AutoScaling | undefined {
  const asked = specs.find((spec) => spec.analyticsAutoScaling)?.analyticsAutoScaling;
  if (asked !== undefined) return toAutoScaling(asked);
  const live = model.find((region) => region.analyticsAutoScaling);
  if (live === undefined) return undefined;
  const shown = toAutoScaling(live.analyticsAutoScaling);
  const base = baseAutoScaling(specs[0], { governs, model });
  return !governs('analyticsAutoScaling') || isSame(shown, base) ? shown : toAutoScaling(undefined);
}

const CHOSEN_IOPS = ['PROVISIONED', 'HIGH_PERFORMANCE'];

/** Elsewhere IOPS follow from the disk's size, and Atlas refuses any other number. */
export function takesIops(
  provider: string | undefined,
  { instanceSize = '', ebsVolumeType = '' }: NodesSpec = {},
): boolean {
  return (
    provider === 'AZURE' ||
    (provider === 'AWS' && (CHOSEN_IOPS.includes(ebsVolumeType) || instanceSize.endsWith('_GEN_2')))
  );
}

/** A provisioned volume that the spec does not mention is kept, for as long as the size allows one. */
function volumeTypeOf({ instanceSize, ebsVolumeType }: NonNullable<NodesSpec>, live: LiveNodes): string | undefined {
  if (ebsVolumeType) return ebsVolumeType;
  if (live?.ebsVolumeType !== 'PROVISIONED') return undefined;
  return rankOf(instanceSize) >= 30 && !isNvme(live.instanceSize) ? 'PROVISIONED' : 'STANDARD';
}

function volumeOf(
  provider: string | undefined,
  spec: NonNullable<NodesSpec>,
  live: LiveNodes,
  autoScales: boolean,
): Pick<Nodes, 'diskIOPS' | 'ebsVolumeType'> {
  const ebsVolumeType = provider === 'AWS' ? volumeTypeOf(spec, live) : undefined;
  if (!takesIops(provider, { ...spec, ebsVolumeType })) return { ebsVolumeType };
  const kept =
    ebsVolumeType !== undefined && ebsVolumeType === live?.ebsVolumeType && !isNvme(live.instanceSize)
      ? live.diskIOPS
      : undefined;
  if (!spec.diskIOPS) return { ebsVolumeType, diskIOPS: kept };
  return { ebsVolumeType, diskIOPS: autoScales ? Math.max(spec.diskIOPS, live?.diskIOPS ?? 0) : spec.diskIOPS };
}

/** An NVMe tier comes with its disk. */
export function isNvme(instanceSize: string | undefined): boolean {
  return instanceSize?.includes('NVME') === true;
}

const running = (regions: readonly LiveRegion[], role: (typeof ROLES)[number]): LiveNodes =>
  regions.find((region) => region[role]?.nodeCount)?.[role];

/** One shard's regions, with what the spec leaves to Atlas filled in from what is there. */
export function resolveRegions(specs: readonly RegionSpec[], setting: Setting): Region[] {
  const electable = (spec: RegionSpec): number => spec.electableSpecs?.nodeCount ?? (specs.length === 1 ? 3 : 0);
  const voters = specs.filter((spec) => electable(spec) > 0);
  const ordered = [
    ...voters.toSorted((a, b) => (b.priority || 0) - (a.priority || 0)),
    ...specs.filter((spec) => electable(spec) === 0),
  ];

  const autoScaling = baseAutoScaling(specs[0], setting);
  const askedSize =
    ordered.map((spec) => spec.electableSpecs?.instanceSize || spec.readOnlySpecs?.instanceSize).find(Boolean) ?? '';
  const size = sizeUnder(autoScaling.compute, askedSize, running(setting.model, 'electableSpecs')?.instanceSize);

  const analysts = specs.filter((spec) => spec.analyticsSpecs?.nodeCount);
  const analyticsScaling = analysts.length > 0 ? analyticsAutoScaling(specs, setting) : undefined;
  const hasOwnScaling = specs.some((spec) => spec.analyticsAutoScaling) || analyticsScaling?.compute.enabled;
  const askedAnalyticsSize = analysts.map((spec) => spec.analyticsSpecs?.instanceSize).find(Boolean) ?? askedSize;
  const analyticsSize = sizeUnder(
    hasOwnScaling && analyticsScaling ? analyticsScaling.compute : autoScaling.compute,
    askedAnalyticsSize,
    running(setting.model, 'analyticsSpecs')?.instanceSize,
  );

  return ordered.map((spec, rank) => {
    const live = twinOf(spec, setting.live);
    const nodes = (role: (typeof ROLES)[number], nodeCount: number, instanceSize: string): Nodes | undefined => {
      // A PATCH keeps what it leaves out, so nodes that must go are sent as zero.
      if (nodeCount === 0 && !live?.[role]?.nodeCount) return undefined;
      const volume = { ...(role !== 'analyticsSpecs' && spec.electableSpecs), ...spec[role], instanceSize };
      const disk = isNvme(instanceSize)
        ? {}
        : {
            diskSizeGB: setting.diskSizeGB,
            ...volumeOf(
              spec.providerName,
              volume,
              live?.[role],
              autoScaling.diskGB.enabled || autoScaling.compute.enabled,
            ),
          };
      return { instanceSize, nodeCount, ...disk };
    };
    return {
      providerName: spec.providerName ?? '',
      regionName: spec.regionName ?? '',
      priority: electable(spec) === 0 ? 0 : spec.priority || 7 - rank,
      electableSpecs: nodes('electableSpecs', electable(spec), size),
      readOnlySpecs: nodes('readOnlySpecs', spec.readOnlySpecs?.nodeCount ?? 0, size),
      analyticsSpecs: nodes('analyticsSpecs', spec.analyticsSpecs?.nodeCount ?? 0, analyticsSize),
      autoScaling,
      analyticsAutoScaling: analyticsScaling,
    };
  });
}
