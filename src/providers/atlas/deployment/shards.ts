import { type Change, changedFields } from '../../../api/index.ts';
import { toAutoScaling } from './autoscaling.ts';
import type { LiveRegion, LiveShard } from './live.ts';
import type { Governs } from './opinions.ts';
import { baseAutoScaling, isNvme, type Region, resolveRegions, ROLES, twinOf } from './regions.ts';
import { regionsIn, type Wanted } from './wanted.ts';
import { type ShardSpec, shardSpecsOf } from './zones.ts';

/** One item of the API's `replicationSpecs`, which has one for each shard and no `numShards`. */
export interface Shard {
  readonly id?: string | undefined;
  readonly zoneName: string;
  readonly regionConfigs: readonly Region[];
}

const SMALLEST_DISK_GB = 10;

/** The disk is one size throughout a cluster. One that has grown by itself is never shrunk. */
function diskSizeFor(wanted: Wanted, live: readonly LiveShard[], governs: Governs): number | undefined {
  const regions = live.flatMap((shard) => shard.regionConfigs);
  const nodes = regions.find((region) => region.electableSpecs?.nodeCount)?.electableSpecs;
  const current = isNvme(nodes?.instanceSize) ? undefined : nodes?.diskSizeGB;
  if (!wanted.diskSizeGB) return current;
  const { diskGB } = baseAutoScaling(regionsIn(wanted)[0], { governs, model: regions });
  return Math.max(wanted.diskSizeGB, SMALLEST_DISK_GB, diskGB.enabled ? (current ?? 0) : 0);
}

function regionChanges(at: string, region: Region, live: LiveRegion | undefined): Change[] {
  if (live === undefined) return [{ field: at, from: undefined, to: region }];
  const scaling = {
    autoScaling: toAutoScaling(live.autoScaling),
    analyticsAutoScaling: toAutoScaling(live.analyticsAutoScaling),
  };
  return [
    ...changedFields<Partial<Region>>(
      { priority: live.priority ?? 0, ...scaling },
      {
        priority: region.priority,
        autoScaling: region.autoScaling,
        analyticsAutoScaling: region.analyticsSpecs?.nodeCount ? region.analyticsAutoScaling : undefined,
      },
      `${at}.`,
    ),
    ...ROLES.flatMap((role) => changedFields<object>(live[role] ?? {}, region[role] ?? {}, `${at}.${role}.`)),
  ];
}

function shardChanges(at: string, shard: Shard, live: LiveShard | undefined): Change[] {
  if (live === undefined) return [{ field: at, from: undefined, to: shard }];
  const regionAt = ({ providerName, regionName }: Region | LiveRegion): string =>
    `${at}.regionConfigs[${providerName}/${regionName}]`;
  return [
    ...changedFields({ zoneName: live.zoneName ?? shard.zoneName }, { zoneName: shard.zoneName }, `${at}.`),
    ...shard.regionConfigs.flatMap((region) =>
      regionChanges(regionAt(region), region, twinOf(region, live.regionConfigs)),
    ),
    ...live.regionConfigs
      .filter((region) => twinOf(region, shard.regionConfigs) === undefined)
      .map((region) => ({ field: regionAt(region), from: region, to: undefined })),
  ];
}

type Fits = (spec: ShardSpec, live: LiveShard) => boolean;

/** Gives each wanted shard the first free live one that fits, trying the rules in turn. */
function pair(
  specs: readonly ShardSpec[],
  live: readonly LiveShard[],
  rules: readonly Fits[],
): (LiveShard | undefined)[] {
  const partners = specs.map((): LiveShard | undefined => undefined);
  for (const fits of rules) {
    specs.forEach((spec, index) => {
      partners[index] ??= live.find((shard) => !partners.includes(shard) && fits(spec, shard));
    });
  }
  return partners;
}

/** An equal live shard for each wanted one. It gives up at the first that has none, because comparing is costly. */
function equalsOf(specs: readonly ShardSpec[], live: readonly LiveShard[], isEqual: Fits): LiveShard[] | undefined {
  const taken = new Set<LiveShard>();
  for (const spec of specs) {
    const equal = live.find((shard) => !taken.has(shard) && isEqual(spec, shard));
    if (equal === undefined) return undefined;
    taken.add(equal);
  }
  return [...taken];
}

/** The `replicationSpecs` to send, and how they differ from those in Atlas. */
export function planShards(
  wanted: Wanted,
  live: readonly LiveShard[],
  governs: Governs,
): { shards: Shard[]; changes: Change[] } {
  const specs = shardSpecsOf(wanted, live, governs);
  const diskSizeGB = diskSizeFor(wanted, live, governs);
  const resolve = ({ zoneName, regions }: ShardSpec, partner: LiveShard | undefined): Shard => {
    const model = partner ?? live.find((shard) => shard.zoneName === zoneName) ?? live[0];
    const setting = { governs, diskSizeGB, live: partner?.regionConfigs ?? [], model: model?.regionConfigs ?? [] };
    return { id: partner?.id, zoneName, regionConfigs: resolveRegions(regions, setting) };
  };

  const isEqual: Fits = (spec, shard) => shardChanges('', resolve(spec, shard), shard).length === 0;
  const isInZone: Fits = (spec, shard) => spec.zoneName === shard.zoneName;
  const isRenamed: Fits = (spec, shard) =>
    !live.some((other) => isInZone(spec, other)) && !specs.some((other) => isInZone(other, shard));
  // Atlas promises no order, so shards that all have an equal in it need no change. An edit goes by position.
  const partners = equalsOf(specs, live, isEqual) ?? pair(specs, live, [isInZone, isRenamed]);

  const at = (index: number): string => `${wanted.block}.replicationSpecs[${index}]`;
  const shards = specs.map((spec, index) => resolve(spec, partners[index]));
  const removed = live.filter((shard) => !partners.includes(shard));
  return {
    shards,
    changes: [
      ...shards.flatMap((shard, index) => shardChanges(at(index), shard, partners[index])),
      ...removed.map((shard, index) => ({ field: at(shards.length + index), from: shard, to: undefined })),
    ],
  };
}
