import fc from 'fast-check';
import { dedicated, flex, legacy, projectRef, tenant } from './atlas-specs.ts';

/** Deployment specs that Atlas accepts, in each shape. */
const maybe = <Value>(arbitrary: fc.Arbitrary<Value>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const flag = maybe(fc.boolean());
const pairs = maybe(
  fc.shuffledSubarray(['team', 'cost', 'env']).map((keys) => keys.map((key) => ({ key, value: `${key}-1` }))),
);

const REGIONS = {
  AWS: ['US_EAST_1', 'EU_WEST_1', 'US_WEST_2'],
  GCP: ['CENTRAL_US', 'WESTERN_EUROPE', 'EASTERN_US'],
  AZURE: ['US_EAST_2', 'EUROPE_NORTH', 'EUROPE_WEST'],
};

/** What an edit leaves as it is, because Atlas or the shape would refuse the change. */
const frame = fc.record({
  shape: fc.constantFrom('modern', 'advanced', 'legacy'),
  cloud: fc.constantFrom('AWS', 'GCP', 'AZURE'),
  clusterType: fc.constantFrom('REPLICASET', 'SHARDED', 'GEOSHARDED'),
  version: fc.constantFrom(
    {},
    { mongoDBMajorVersion: '8.0' },
    { mongoDBMajorVersion: '8.0', versionReleaseSystem: 'CONTINUOUS' },
  ),
});

const zone = fc.record({
  isNamed: fc.boolean(),
  numShards: fc.integer({ min: 1, max: 3 }),
  order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
  electable: fc.constantFrom([3], [5], [2, 1], [3, 2], [2, 2, 1], [3, 0]),
  readOnly: fc.nat(2),
  analytics: fc.nat(1),
  isListedBackwards: fc.boolean(),
});

const choices = fc.record({
  zones: fc.array(zone, { minLength: 1, maxLength: 2 }),
  size: fc.constantFrom('M30', 'M40', 'M50'),
  compute: maybe(
    fc.record({
      enabled: fc.boolean(),
      scaleDownEnabled: flag,
      minInstanceSize: fc.constantFrom('M30', 'M40'),
      maxInstanceSize: fc.constantFrom('M50', 'M60'),
    }),
  ),
  growsDisk: flag,
  scalesAnalytics: fc.boolean(),
  volume: fc.constantFrom(undefined, 'STANDARD', 'PROVISIONED'),
  backups: fc.constantFrom({}, { backup: false }, { backup: true }, { backup: true, pitEnabled: true }),
  settings: fc.record({
    diskSizeGB: maybe(fc.constantFrom(0, 5, 40, 100)),
    biConnector: maybe(fc.record({ enabled: flag, readPreference: maybe(fc.constantFrom('primary', 'SECONDARY')) })),
    tags: pairs,
    labels: pairs,
    terminationProtectionEnabled: flag,
  }),
  paused: flag,
  processArgs: maybe(
    fc.record({
      javascriptEnabled: flag,
      noTableScan: flag,
      defaultReadConcern: maybe(fc.constant('available')),
      defaultWriteConcern: maybe(fc.constant('majority')),
      oplogMinRetentionHours: maybe(fc.constantFrom('0', '24', '1.5')),
      sampleSizeBIConnector: maybe(fc.constantFrom(0, 110)),
    }),
  ),
});

type Value<Of> = Of extends fc.Arbitrary<infer Inner> ? Inner : never;

/** The spec, and for each shard its regions by priority, with their electable, read-only and analytics nodes. */
function build({ shape, cloud, clusterType, version }: Value<typeof frame>, chosen: Value<typeof choices>) {
  const { size, compute, growsDisk, backups } = chosen;
  const zones = chosen.zones.slice(0, clusterType === 'GEOSHARDED' ? 2 : 1).map((it, index) => {
    const regions = it.electable.map((electable, rank) => ({
      name: REGIONS[cloud][it.order[rank]!]!,
      priority: electable === 0 ? 0 : 7 - rank,
      electable,
      readOnly: electable === 0 ? 1 : rank === 0 ? it.readOnly : 0,
      analytics: rank === 0 ? it.analytics : 0,
    }));
    return {
      zoneName: it.isNamed ? `Area ${index}` : undefined,
      numShards: clusterType === 'REPLICASET' ? 1 : it.numShards,
      regions,
      listed: it.isListedBackwards ? regions.toReversed() : regions,
    };
  });
  const layout = zones.flatMap(({ numShards, regions }) =>
    Array.from({ length: numShards }, () => regions.map((it) => [it.name, it.electable, it.readOnly, it.analytics])),
  );

  const volume = cloud === 'AWS' ? chosen.volume : undefined;
  const diskIOPS = volume === 'PROVISIONED' ? 2000 : undefined;
  const shared = {
    name: 'orders',
    clusterType,
    ...version,
    ...chosen.settings,
    paused: chosen.paused,
    pitEnabled: 'pitEnabled' in backups || undefined,
  };
  const backup = 'backup' in backups ? backups.backup : undefined;
  const top = { projectRef, processArgs: chosen.processArgs };

  if (shape === 'legacy') {
    const replicationSpecs = zones.map(({ zoneName, numShards, listed }) => ({
      zoneName,
      numShards,
      regionsConfig: Object.fromEntries(
        listed.map((it) => [
          it.name,
          {
            priority: it.priority,
            electableNodes: it.electable,
            readOnlyNodes: it.readOnly,
            analyticsNodes: it.analytics,
          },
        ]),
      ),
    }));
    const { enabled, scaleDownEnabled, ...bounds } = compute ?? {};
    const providerSettings = {
      providerName: cloud,
      instanceSizeName: size,
      volumeType: volume,
      diskIOPS,
      autoScaling: { compute: bounds },
    };
    const autoScaling = { diskGBEnabled: growsDisk, compute: compute && { enabled, scaleDownEnabled } };
    return {
      layout,
      spec: {
        ...top,
        deploymentSpec: { ...shared, providerBackupEnabled: backup, providerSettings, autoScaling, replicationSpecs },
      },
    };
  }

  const nodes = (nodeCount: number) =>
    nodeCount === 0 ? undefined : { instanceSize: size, nodeCount, ebsVolumeType: volume, diskIOPS };
  const autoScaling =
    shape === 'advanced' ? { compute, diskGBEnabled: growsDisk } : { compute, diskGB: { enabled: growsDisk } };
  const replicationSpecs = zones.map(({ zoneName, numShards, listed }) => ({
    zoneName,
    numShards,
    regionConfigs: listed.map((it) => ({
      providerName: cloud,
      regionName: it.name,
      priority: it.priority,
      electableSpecs: nodes(it.electable),
      readOnlySpecs: nodes(it.readOnly),
      analyticsSpecs: nodes(it.analytics),
      autoScaling,
      analyticsAutoScaling: shape === 'modern' && chosen.scalesAnalytics ? autoScaling : undefined,
    })),
  }));
  const block = shape === 'advanced' ? 'advancedDeploymentSpec' : 'deploymentSpec';
  return { layout, spec: { ...top, [block]: { ...shared, backupEnabled: backup, replicationSpecs } } };
}

export const dedicatedSpecs = fc.tuple(frame, choices).map((drawn) => build(...drawn).spec);

/** A cluster that stays paused takes no change, so the second spec never pauses one that is paused. */
export const editsOfDedicated = fc.tuple(frame, choices, choices).map(([fixed, first, second]) => {
  const { spec: after, layout } = build(
    fixed,
    first.paused && second.paused ? { ...second, paused: undefined } : second,
  );
  return { before: build(fixed, first).spec, after, layout };
});

export const sharedSpecs = fc
  .record({ tags: pairs, terminationProtectionEnabled: flag })
  .chain((settings) =>
    fc.constantFrom<object>(
      flex(settings),
      dedicated(settings, [tenant]),
      legacy({ instanceSizeName: 'M0' }, settings),
      legacy({ instanceSizeName: 'M5', providerName: 'TENANT', backingProviderName: 'AWS' }, settings),
    ),
  );
