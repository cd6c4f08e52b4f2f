import { diskFlagIn } from './autoscaling.ts';
import type { ProcessArgsSpec } from './shapes.ts';
import { regionsIn, type Wanted } from './wanted.ts';

const SETTINGS = [
  'backupEnabled',
  'pitEnabled',
  'biConnector',
  'encryptionAtRestProvider',
  'versionReleaseSystem',
  'rootCertType',
  'labels',
  'tags',
  'paused',
  'terminationProtectionEnabled',
] as const;

const PROCESS_ARGS = ['javascriptEnabled', 'noTableScan', 'minimumEnabledTlsProtocol'] as const;

/** A setting that has a default to go back to. */
export type Opinion =
  | (typeof SETTINGS)[number]
  | (typeof PROCESS_ARGS)[number]
  | 'layout'
  | 'numShards'
  | 'computeAutoScaling'
  | 'diskAutoScaling'
  | 'analyticsAutoScaling';

/** Never reset unless the spec once set them, in any shape: a protection that someone turned on in Atlas stays on. */
const LEFT_ALONE: readonly Opinion[] = ['terminationProtectionEnabled', ...PROCESS_ARGS];

const isSet = (value: unknown): boolean => value !== undefined && value !== '';

/** The settings that a spec names. They are recorded, so that taking one out of the spec resets it. */
export function opinionsIn(wanted: Wanted, processArgs: ProcessArgsSpec | undefined): Opinion[] {
  const regions = regionsIn(wanted);
  const opinions: Opinion[] = [
    ...SETTINGS.filter((setting) => isSet(wanted[setting])),
    ...PROCESS_ARGS.filter((argument) => isSet(processArgs?.[argument])),
  ];
  const zones = wanted.replicationSpecs;
  // A spec that lists one zone twice counts its shards that way.
  const repeatsZone =
    wanted.clusterType !== 'GEOSHARDED'
      ? zones.length > 1
      : zones.some(
          (zone, index) => zone.zoneName && zones.findIndex(({ zoneName }) => zoneName === zone.zoneName) < index,
        );
  if (wanted.statesLayout) opinions.push('layout');
  if (repeatsZone || zones.some((zone) => zone.numShards)) opinions.push('numShards');
  if (regions.some((region) => isSet(region.autoScaling?.compute?.enabled))) opinions.push('computeAutoScaling');
  if (regions.some((region) => isSet(diskFlagIn(region.autoScaling)))) opinions.push('diskAutoScaling');
  if (regions.some((region) => isSet(region.analyticsAutoScaling))) opinions.push('analyticsAutoScaling');
  return opinions;
}

/** Whether a setting is the spec's to decide. If it is and the spec leaves it out, it has its default. */
export type Governs = (setting: Opinion) => boolean;

export function governedBy(wanted: Wanted, applied: readonly string[]): Governs {
  const named = new Set([...applied, ...opinionsIn(wanted, undefined)]);
  return (setting) => named.has(setting) || !(wanted.legacy || LEFT_ALONE.includes(setting));
}
