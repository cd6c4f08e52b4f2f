import { isSame } from '../changes.ts';
import { type AutoScaling, sizeUnder, toAutoScaling } from './autoscaling.ts';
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

/** IOPS can be chosen on provisioned AWS volumes and on Azure. Elsewhere they follow from the disk. */
function volumeOf(
  provider: string | undefined,
  spec: NodesSpec,
  live: LiveNodes,
  autoScales: boolean,
): Pick<Nodes, 'diskIOPS' | 'ebsVolumeType'> {
  const asked = spec?.diskIOPS || undefined;
  const grown = asked !== undefined && autoScales ? Math.max(asked, live?.diskIOPS ?? 0) : asked;
  if (provider !== 'AWS') return provider === 'AZURE' ? { diskIOPS: grown } : {};
  const ebsVolumeType = spec?.ebsVolumeType || (live?.ebsVolumeType === 'PROVISIONED' ? live.ebsVolumeType : undefined);
  if (ebsVolumeType === undefined) return { diskIOPS: grown };
  return { ebsVolumeType, diskIOPS: ebsVolumeType === 'PROVISIONED' ? (grown ?? live?.diskIOPS) : undefined };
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
      const volume = role === 'analyticsSpecs' ? spec[role] : { ...spec.electableSpecs, ...spec[role] };
      // An NVMe tier comes with its disk.
      const disk = instanceSize.includes('NVME')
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
