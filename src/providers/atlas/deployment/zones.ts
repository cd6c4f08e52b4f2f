import type { LiveShard } from './live.ts';
import type { Governs } from './opinions.ts';
import { twinOf } from './regions.ts';
import type { RegionSpec, ZoneSpec } from './shapes.ts';
import type { Wanted } from './wanted.ts';

export interface ShardSpec {
  readonly zoneName: string;
  readonly regions: readonly RegionSpec[];
}

/** A zone without a name keeps the one that it has in Atlas. That is found without relying on Atlas's order. */
function zoneNames({ replicationSpecs: zones, clusterType }: Wanted, live: readonly LiveShard[]): string[] {
  const spare = new Set(live.flatMap(({ zoneName }) => zoneName ?? []).sort());
  if (clusterType !== 'GEOSHARDED') {
    const sole = zones.find((zone) => zone.zoneName)?.zoneName ?? [...spare][0] ?? 'Zone 1';
    return zones.map((zone) => zone.zoneName || sole);
  }
  const names = zones.map((zone) => zone.zoneName || undefined);
  for (const name of names) spare.delete(name ?? '');
  const sharesRegion = (name: string, zone: ZoneSpec): boolean =>
    live.some(
      (shard) => shard.zoneName === name && zone.regionConfigs?.some((region) => twinOf(region, shard.regionConfigs)),
    );
  const rules = [
    (name: string, _zone: ZoneSpec, index: number) => name === `Zone ${index + 1}`,
    sharesRegion,
    () => true,
  ];
  for (const fits of rules) {
    zones.forEach((zone, index) => {
      names[index] ??= [...spare].find((name) => fits(name, zone, index));
      spare.delete(names[index] ?? '');
    });
  }
  return names.map((name, index) => name ?? `Zone ${index + 1}`);
}

/** The regions and node counts that a shard has, on the hardware that the spec names. One region moves with the spec. */
function keepingLayout([hardware]: readonly RegionSpec[], { regionConfigs }: LiveShard): RegionSpec[] {
  return regionConfigs.map((live) => ({
    ...hardware,
    ...((regionConfigs.length > 1 || !hardware?.regionName) && {
      providerName: live.providerName,
      regionName: live.regionName,
    }),
    priority: live.priority,
    electableSpecs: { ...hardware?.electableSpecs, nodeCount: live.electableSpecs?.nodeCount ?? 0 },
    readOnlySpecs: { ...hardware?.readOnlySpecs, nodeCount: live.readOnlySpecs?.nodeCount },
    analyticsSpecs: { instanceSize: live.analyticsSpecs?.instanceSize, nodeCount: live.analyticsSpecs?.nodeCount },
  }));
}

/** One item for each shard. Shards and nodes that a 1.x spec has never mentioned stay as Atlas has them. */
export function shardSpecsOf(wanted: Wanted, live: readonly LiveShard[], governs: Governs): ShardSpec[] {
  const names = zoneNames(wanted, live);
  const shardOf = (zone: ZoneSpec, zoneName: string, model: LiveShard | undefined): ShardSpec => {
    const regions = zone.regionConfigs ?? [];
    return { zoneName, regions: model && !governs('layout') ? keepingLayout(regions, model) : regions };
  };
  const [first] = wanted.replicationSpecs;
  if (first && !first.zoneName && live.length > 0 && !governs('numShards') && !governs('layout')) {
    // In a global cluster, the one region of providerSettings is not meant for every zone.
    const isGlobal = new Set(live.map(({ zoneName }) => zoneName)).size > 1;
    const regionConfigs = first.regionConfigs?.map((region) =>
      isGlobal ? { ...region, regionName: undefined } : region,
    );
    return live.map((shard) => shardOf({ regionConfigs }, shard.zoneName ?? 'Zone 1', shard));
  }
  return wanted.replicationSpecs.flatMap((zone, index) => {
    const zoneName = names[index] ?? '';
    const inZone = live.filter((shard) => shard.zoneName === zoneName);
    const present = inZone.length === 0 && names.length === 1 ? live : inZone;
    const length = zone.numShards || (governs('numShards') ? 1 : present.length || 1);
    return Array.from({ length }, (_, shard) => shardOf(zone, zoneName, present[shard] ?? present[0]));
  });
}
