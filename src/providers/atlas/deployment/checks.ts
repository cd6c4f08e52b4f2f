import { asSet } from '../../../kit/index.ts';
import { LIMITS } from '../limits.ts';
import { rankOf, toAutoScaling } from './autoscaling.ts';
import { ROLES, takesIops } from './regions.ts';
import { type AutoScalingSpec, BLOCKS, type RegionSpec, type Shapes, type ZoneSpec } from './shapes.ts';
import { regionsIn, shardsIn, type Wanted, wantedOf } from './wanted.ts';

export interface Problem {
  readonly path: (string | number)[];
  readonly message: string;
}

const CLOUDS = ['AWS', 'GCP', 'AZURE'];

function* autoScalingProblems(field: string, spec: AutoScalingSpec): Generator<string> {
  const { enabled, scaleDownEnabled, minInstanceSize, maxInstanceSize } = toAutoScaling(spec).compute;
  if (enabled && maxInstanceSize === undefined) yield `${field}.compute needs maxInstanceSize`;
  if (scaleDownEnabled && minInstanceSize === undefined) yield `${field}.compute needs minInstanceSize to scale down`;
  if (rankOf(minInstanceSize) > rankOf(maxInstanceSize))
    yield `${field}.compute has a minInstanceSize above its maxInstanceSize`;
}

function* regionProblems(region: RegionSpec): Generator<string> {
  if (!region.regionName) yield 'every region needs a regionName';
  if (!CLOUDS.includes(region.providerName ?? '')) {
    yield `a dedicated cluster needs the providerName AWS, GCP or AZURE, not ${JSON.stringify(region.providerName ?? '')}`;
  }
  yield* autoScalingProblems('autoScaling', region.autoScaling);
  yield* autoScalingProblems('analyticsAutoScaling', region.analyticsAutoScaling);
}

function* zoneProblems({ regionConfigs: regions = [] }: ZoneSpec): Generator<string> {
  for (const region of regions) yield* regionProblems(region);
  const sizes = regions
    .flatMap(({ electableSpecs, readOnlySpecs }) => [
      (electableSpecs?.nodeCount !== 0 && electableSpecs?.instanceSize) || [],
      (readOnlySpecs?.nodeCount && readOnlySpecs.instanceSize) || [],
    ])
    .flat();
  const scalings = asSet(regions.map((region) => toAutoScaling(region.autoScaling)));
  if (sizes.length === 0) yield 'each zone needs electable nodes with an instance size';
  if (new Set(sizes).size > 1 && !scalings[0]?.compute.enabled)
    yield 'the electable and read-only nodes of a zone must have one instance size';
  if (scalings.length > 1) yield 'autoScaling must be the same in all regions of a zone';
  if (new Set(regions.map((region) => `${region.providerName}/${region.regionName}`)).size < regions.length) {
    yield 'a zone lists a region twice';
  }
}

function* clusterProblems(wanted: Wanted): Generator<string> {
  if (!/^[a-zA-Z0-9][a-zA-Z0-9-]*$/.test(wanted.name))
    yield 'name must be letters, digits and hyphens, and not start with a hyphen';
  if (wanted.tier !== 'dedicated') {
    if (!CLOUDS.includes(wanted.home.backingProviderName)) yield 'backingProviderName must be AWS, GCP or AZURE';
    if (!wanted.home.regionName) yield 'regionName is required';
    if (regionsIn(wanted).length > 1 || shardsIn(wanted.replicationSpecs) > 1)
      yield 'several regions or shards need M10 or larger';
    if (wanted.paused) yield 'only M10 and larger can be paused';
    return;
  }
  if (wanted.replicationSpecs.length === 0) yield 'needs replicationSpecs, or providerSettings in the 1.x form';
  for (const zone of wanted.replicationSpecs) yield* zoneProblems(zone);
  if (!['REPLICASET', 'SHARDED', 'GEOSHARDED'].includes(wanted.clusterType ?? 'REPLICASET')) {
    yield 'clusterType must be REPLICASET, SHARDED or GEOSHARDED';
  }
  if (wanted.clusterType === 'REPLICASET' && shardsIn(wanted.replicationSpecs) > 1)
    yield 'a REPLICASET has one shard: use clusterType SHARDED';
}

/** Fields of one form that the other would overlook. */
function* mixedForms({ deploymentSpec: spec, advancedDeploymentSpec }: Shapes): Generator<string> {
  const zones = (spec ?? advancedDeploymentSpec)?.replicationSpecs ?? [];
  if (spec?.providerSettings) {
    if (zones.some((zone) => zone.regionConfigs?.length))
      yield 'providerSettings (1.x) cannot be mixed with regionConfigs (2.x)';
    return;
  }
  const fields = {
    regionsConfig: zones.find((zone) => zone.regionsConfig),
    providerBackupEnabled: spec?.providerBackupEnabled,
    numShards: spec?.numShards,
    autoScaling: spec?.autoScaling,
  };
  for (const [field, value] of Object.entries(fields)) {
    if (value !== undefined) yield `${field} belongs to the 1.x form, which needs providerSettings`;
  }
}

/** Comparing shards takes more than linear time, so their number and size are limited. */
function sizeProblem({ replicationSpecs: zones }: Wanted): string | undefined {
  if (shardsIn(zones) > LIMITS.shards) return `must have at most ${LIMITS.shards} shards`;
  let regions = 0;
  for (const { regionConfigs = [], numShards } of zones) {
    if (regionConfigs.length > LIMITS.regionsPerShard)
      return `a zone must have at most ${LIMITS.regionsPerShard} regions`;
    if (regionConfigs.some(({ regionName = '' }) => regionName.length > LIMITS.wordLength)) {
      return `a region's name must have at most ${LIMITS.wordLength} characters`;
    }
    regions += regionConfigs.length * (numShards || 1);
  }
  return regions > LIMITS.regionsPerCluster
    ? `must have at most ${LIMITS.regionsPerCluster} regions, counted once for each shard`
    : undefined;
}

/** What makes a spec unusable. */
export function problemsIn(spec: Shapes): Problem[] {
  if (BLOCKS.filter((block) => spec[block] !== undefined).length !== 1) {
    return [{ path: [], message: `set exactly one of ${BLOCKS.join(', ')}` }];
  }
  const wanted = wantedOf(spec);
  const tooLarge = sizeProblem(wanted);
  if (tooLarge !== undefined) return [{ path: [wanted.block], message: tooLarge }];
  const problems = [...new Set([...mixedForms(spec), ...clusterProblems(wanted)])].map((message): Problem => ({
    path: [wanted.block],
    message,
  }));
  if (spec.backupRef?.name && !(wanted.tier === 'dedicated' && wanted.backupEnabled)) {
    problems.push({
      path: ['backupRef'],
      message: 'needs a dedicated cluster with backupEnabled (in 1.x, providerBackupEnabled)',
    });
  }
  return problems;
}

const DEDICATED_ONLY = ['backupEnabled', 'pitEnabled', 'diskSizeGB', 'mongoDBMajorVersion'] as const;

/** What a spec sets that Atlas has no use for. The Atlas operator accepts all of it, so it does not stop Ready. */
export function warningsIn(spec: Shapes): string[] {
  const wanted = wantedOf(spec);
  const legacy = spec.deploymentSpec;
  const scalings = [
    legacy?.autoScaling,
    legacy?.providerSettings?.autoScaling,
    ...regionsIn(wanted).map((region) => region.autoScaling),
  ];
  const setIn = (fields: Record<string, unknown>): string =>
    Object.keys(fields)
      .filter((name) => Boolean(fields[name]))
      .join(', ');
  const retired = setIn({
    'processArgs.defaultReadConcern': spec.processArgs?.defaultReadConcern,
    'processArgs.failIndexKeyTooLong': spec.processArgs?.failIndexKeyTooLong !== undefined,
    diskTypeName: legacy?.providerSettings?.diskTypeName,
    encryptEBSVolume: legacy?.providerSettings?.encryptEBSVolume === false,
    autoIndexingEnabled: scalings.some((scaling) => scaling?.autoIndexingEnabled),
  });
  const beyondTier = setIn({
    ...Object.fromEntries(DEDICATED_ONLY.map((field) => [field, wanted[field]])),
    biConnector: wanted.biConnector?.enabled,
    encryptionAtRestProvider: wanted.encryptionAtRestProvider !== 'NONE' && wanted.encryptionAtRestProvider,
    autoScaling: scalings.map(toAutoScaling).some(({ compute, diskGB }) => compute.enabled || diskGB.enabled),
    labels: wanted.tier === 'flex' && wanted.labels?.length,
    processArgs: Object.keys(spec.processArgs ?? {}).length,
  });
  const wastesIops = regionsIn(wanted).some((region) =>
    ROLES.some((role) => region[role]?.diskIOPS && !takesIops(region.providerName, region[role])),
  );
  return [
    wastesIops && 'diskIOPS can be chosen only on Azure, and on AWS with a PROVISIONED volume or a Gen 2 size.',
    spec.serverlessSpec &&
      'Atlas has retired serverless instances: this runs as a Flex cluster, without backupOptions.',
    retired && `Atlas no longer has ${retired}.`,
    wanted.tier !== 'dedicated' && beyondTier && `Only M10 and larger have ${beyondTier}.`,
    wanted.mongoDBVersion && 'Atlas picks mongoDBVersion: use mongoDBMajorVersion.',
  ].flatMap((warning) => warning || []);
}
