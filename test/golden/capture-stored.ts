// Usage: npx tsx test/golden/capture-stored.ts CHECKOUT FOLDER
// Runs the operator of the release in CHECKOUT, and writes what it stores into FOLDER, one file for each kind.
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { secrets } from '../../src/index.ts';
import { scenarioOf } from './manifests.ts';
import { startProvider } from './providers.ts';
import { contentsOf, type GoldenFile, objectsIn, type Snapshot } from './snapshot.ts';

const [checkout, folder] = process.argv.slice(2);
const { builtInKinds } = await import(resolve(checkout, 'src/providers/index.ts'));
const { openCluster, startVault } = await import(resolve(checkout, 'src/testing/index.ts'));
const kindNamed = (name: string) => builtInKinds.find(({ type }) => type.kind === name);

const providerWrite = { to: 'provider', write: true };
const isObjectWrite = (call) => call.to === 'kubernetes' && call.write && call.kind !== 'Event';
const finalizerWrite = (call) => isObjectWrite(call) && call.subresource === undefined;

/** Matches the first write to Kubernetes that follows a write to the provider. */
function writeAfterProviderWrite(op) {
  const since = op.mark();
  return (call) => isObjectWrite(call) && op.providerWrites(since).some(({ outcome }) => outcome === 'answered');
}

/** The moments at which the operator is stopped dead. */
function momentsOf(kind) {
  if (kind.referenceOnly) {
    return [
      { moment: 'at rest' },
      { moment: 'creating, after the finalizer was added', during: 'create', at: () => finalizerWrite, when: 'after' },
      {
        moment: 'deleting, before the finalizer is removed',
        during: 'delete',
        at: () => finalizerWrite,
        when: 'before',
      },
    ];
  }
  const around = (verb: string, during: string) => [
    { moment: `${verb}, before the first call`, during, at: () => providerWrite, when: 'before' },
    { moment: `${verb}, before the first reply`, during, at: () => providerWrite, when: 'after' },
  ];
  return [
    { moment: 'at rest' },
    ...around('creating', 'create'),
    { moment: 'creating, after the reply', during: 'create', at: writeAfterProviderWrite, when: 'after' },
    ...around('deleting', 'delete'),
    ...(scenarioOf(kind.type.kind, '').rename ? around('renaming', 'rename') : []),
  ];
}

async function capture(ns, provider, kind, types, { moment, during, at, when }): Promise<Snapshot> {
  const scenario = scenarioOf(kind.type.kind, provider.url);
  const { name, spec } = scenario.objects.at(-1)!;
  const kinds = builtInKinds.filter((each) => each.provider === kind.provider);
  const op = await ns.startOperator({ ...provider.operator, kinds });
  async function untilAllAtRest() {
    for (const each of scenario.objects) {
      if (!(await ns.find(kindNamed(each.kind), each.name))) continue;
      await ns.untilReady(kindNamed(each.kind), each.name);
      await op.untilLooked(each.kind, each.name);
    }
  }

  for (const [secret, data] of Object.entries(scenario.secrets ?? {})) await ns.secret(secret, data);
  for (const each of scenario.objects.slice(0, during === 'create' ? -1 : undefined)) {
    await ns.apply(kindNamed(each.kind), each.name, each.spec);
    await ns.untilReady(kindNamed(each.kind), each.name);
  }
  await untilAllAtRest();
  const crash = during && op.crashAt(at(op), when);
  if (during === 'create') await ns.apply(kind, name, spec);
  if (during === 'rename') await ns.edit(kind, name, scenario.rename);
  if (during === 'delete') await ns.delete(kind, name);
  await (crash ? crash.hit() : op.stop());

  const [last] = crash?.hits ?? [];
  const stored = {
    moment,
    takenAt: new Date().toISOString(),
    namespace: ns.name,
    url: provider.url,
    name,
    unanswered: last?.to === 'provider' && when === 'after' ? last.label : undefined,
    firstSpec: during === 'rename' ? spec : undefined,
    objects: await objectsIn(ns, types),
    provider: await provider.dump(),
  };

  await op.start();
  if (during === 'delete') await ns.untilGone(kind, name);
  await untilAllAtRest();
  const finished = await contentsOf(ns, types, provider);
  await ns.delete(kind, name);
  await ns.untilGone(kind, name);
  return { ...stored, finished, deleted: await contentsOf(ns, types, provider) };
}

/** JSON with a line for each field of a snapshot and for each of its objects. */
function print({ provider, types, snapshots }: GoldenFile): string {
  const lines = (items: string[], indent: string) => `\n${indent}  ${items.join(`,\n${indent}  `)}\n${indent}`;
  const field = ([key, value]) =>
    `"${key}": ${key === 'objects' ? `[${lines(value.map(JSON.stringify), '      ')}]` : JSON.stringify(value)}`;
  const fieldsOf = (value: object) => Object.entries(value).flatMap((it) => (it[1] === undefined ? [] : [field(it)]));
  const printed = snapshots.map((snapshot) => `{${lines(fieldsOf(snapshot), '    ')}}`);
  return `{${lines([...fieldsOf({ provider, types }), `"snapshots": [${lines(printed, '  ')}]`], '')}}\n`;
}

const [cluster, vault] = await Promise.all([openCluster({ kinds: builtInKinds, own: true }), startVault()]);
try {
  for (const kind of builtInKinds) {
    const used = [...new Set(scenarioOf(kind.type.kind, '').objects.map((each) => kindNamed(each.kind)))];
    const outputs = used.flatMap((each) => each.outputs?.type ?? []);
    const types = [...new Set([secrets, ...used.map(({ type }) => type), ...outputs].map((it) => JSON.stringify(it)))];
    const file = { provider: kind.provider.name, types: types.map((type) => JSON.parse(type)) };
    const snapshots = await Promise.all(
      momentsOf(kind).map((moment) =>
        cluster.inNamespace(async (ns) => {
          const provider = await startProvider(file.provider, ns, vault);
          try {
            return await capture(ns, provider, kind, file.types, moment);
          } finally {
            await ns.close();
            await provider.stop();
          }
        }),
      ),
    );
    await writeFile(join(folder, `${kind.type.kind}.json`), print({ ...file, snapshots }));
    console.log(`${kind.type.kind}: ${snapshots.length} snapshots`);
  }
} finally {
  await Promise.all([cluster.close(), vault.stop()]);
}
