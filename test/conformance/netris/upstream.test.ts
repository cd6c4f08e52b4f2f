import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, describe, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { crdsOf } from '../../../src/manifests/crd.ts';
import { controller, netrisKinds } from '../../../src/providers/netris/index.ts';
import { isReady, openCluster } from '../../../src/testing/index.ts';
import { leaveChainBehind } from '../../support/netris/predecessor.ts';
import { device, isFullDepth, metaType, scenesOn, untilOk, writesTo } from '../../support/netris/stage.ts';
import { supersetProblems, upstreamCrd } from '../superset.ts';

const ourCrds = crdsOf(netrisKinds);
const theirCrds = ourCrds.map(({ metadata }) => upstreamCrd('netris', metadata.name));

/** Parents first. */
const samples = netrisKinds.flatMap((kind) => {
  const file = `../../../../shared/upstream/netris/samples/${kind.type.kind.toLowerCase()}.yaml`;
  return parseAllDocuments(readFileSync(new URL(file, import.meta.url), 'utf8'))
    .map((document) => document.toJS())
    .map(({ metadata, spec }) => ({ kind, name: metadata.name, spec }));
});

const [ours, theirs] = await Promise.all([
  openCluster({ kinds: netrisKinds }),
  openCluster({ kinds: netrisKinds, crds: theirCrds }),
]);
afterAll(() => Promise.all([ours.close(), theirs.close()]));

test('our eight CRDs are supersets', ({ expect }) => {
  expect(ourCrds.map((crd, index) => supersetProblems(crd, theirCrds[index]))).toEqual(Array(8).fill([]));
});

test('a Site is created with the body that netris-operator sends', ({ expect }) =>
  scenesOn(ours)(async ({ ns, sim }) => {
    const file = new URL('../../../../shared/upstream/netris/recorded/covered.create.json', import.meta.url);
    const recorded = JSON.parse(readFileSync(file, 'utf8')).find(({ body }) => body?.name === 'santa-clara');
    const sample = samples.find(({ name }) => name === 'santa-clara');
    await ns.create(sample);
    await untilOk(ns, sample.kind, sample.name);
    expect(writesTo(sim).map(({ method, path, body }) => ({ method, path, body }))).toEqual([recorded]);
  }));

const shuffles = fc.sample(fc.shuffledSubarray(samples, { minLength: samples.length }), {
  seed: 6,
  numRuns: isFullDepth ? 10 : 1,
});

describe('the samples', () => {
  test.for([
    ['parents first', ours, samples],
    ['children first', ours, samples.toReversed()],
    ...shuffles.map((order, index) => [`in shuffle ${index}`, ours, order]),
    ["children first, under netris-operator's CRDs", theirs, samples.toReversed()],
  ])('become Ready and go again, %s', ([, cluster, order], { expect }) =>
    scenesOn(cluster)(
      async ({ ns, sim, op }) => {
        const empty = sim.inventory();
        for (const sample of order) {
          await ns.create(sample);
          await ns.untilObject(sample.kind, sample.name, ({ status }) => status?.message);
        }
        for (const { kind, name } of samples) {
          expect(isReady(await untilOk(ns, kind, name))).toBe(cluster === ours);
        }
        expect(Object.keys(sim.inventory())).toHaveLength(Object.keys(empty).length + 14);
        expect(sim.inventory()).toMatchObject({
          'site/santa-clara': { id: 2, publicAsn: 65_001, siteMesh: 'hub' },
          'subnet/my-subnet-mgmt': { purpose: 'management', defaultGateway: '192.0.2.254', siteIds: [2] },
          'subnet/my-subnet-common-v6': { prefix: '2001:db8:acad::/64' },
          'controller/my-controller': { mainAddress: '198.51.100.10', siteId: 2 },
        });
        expect(op.providerWrites().filter(({ method }) => method !== 'POST')).toEqual([]);

        for (const { kind, name } of order) await ns.delete(kind, name);
        for (const { kind, name } of samples.toReversed()) await ns.untilGone(kind, name);
        expect(sim.inventory()).toEqual(empty);
      },
      { timing: { backoffMs: 5000, maxBackoffMs: 5000 } },
    ),
  );
});

describe.concurrent("under netris-operator's CRDs", () => {
  test('a takeover makes no mutating call, and then all is quiet', ({ expect }) =>
    scenesOn(theirs)(
      async (scene) => {
        const { ns, sim, op } = scene;
        const left = await leaveChainBehind(scene);
        await op.start();
        const looked = () => Promise.all(left.map(({ kind, name }) => op.untilLooked(kind.type.kind, name, 2)));
        for (const { kind, meta } of left) {
          const kept = await ns.untilObject(
            metaType(kind),
            meta.metadata.name,
            ({ metadata }) => metadata.annotations?.['stateward.dev/owner'],
          );
          expect(kept.spec).toEqual(meta.spec);
        }
        await looked();
        const mark = op.mark();
        await op.restart();
        await looked();
        expect([op.writes(mark), writesTo(sim)]).toEqual([[], []]);
      },
      { start: false, timing: { resyncMs: 200 } },
    ));

  test('an assigned address is in the Meta, since status has no place for it', ({ expect }) =>
    scenesOn(theirs)(async ({ ns }) => {
      await ns.apply(controller, 'ctl', device);
      const { metadata, spec, status } = await untilOk(ns, controller, 'ctl');
      expect([spec, status]).toEqual([device, { status: 'OK', message: 'Success' }]);
      expect((await ns.get(metaType(controller), metadata.uid)).spec.mainIp).toBe('10.0.0.1');
    }));
});
