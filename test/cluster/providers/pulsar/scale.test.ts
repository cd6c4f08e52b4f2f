import { afterAll, test } from 'vitest';
import type { Kind } from '../../../../src/index.ts';
import {
  pulsarConnection,
  pulsarKinds,
  pulsarNamespace,
  pulsarPermission,
  pulsarTenant,
  pulsarTopic,
} from '../../../../src/providers/pulsar/index.ts';
import { openCluster, until } from '../../../../src/testing/index.ts';
import { allIdle, connectionRef, connectionSpec, simulate, WAKES_ONLY } from '../../../support/pulsar/manifests.ts';

const cluster = await openCluster({ kinds: pulsarKinds });
afterAll(cluster.close);

const TREES = process.env.STATEWARD_TEST_DEPTH === 'full' ? 250 : 50;
const CHILDREN = 4 * TREES;

test(
  `${CHILDREN} children of one connection cost a constant each, to start and when its Secret changes`,
  { timeout: 900_000 },
  async (context) => {
    const { expect } = context;
    const [sim, ns] = [await simulate(context, { logLimit: 0 }), await cluster.namespace()];
    const authentication = { token: { secretRef: { name: 'credentials', key: 'token' } } };
    await ns.secret('credentials', { token: sim.token });
    await ns.apply(pulsarConnection, 'pulsar', connectionSpec(sim, { authentication }));
    for (let index = 0; index < TREES; index++) {
      const name = `t${index}`;
      const tree: [Kind, object][] = [
        [
          pulsarPermission,
          { resourceType: 'topic', resourceName: `${name}/n/t`, roles: ['app'], actions: ['consume'] },
        ],
        [pulsarTopic, { name: `${name}/n/t` }],
        [pulsarNamespace, { name: `${name}/n` }],
        [pulsarTenant, { name }],
      ];
      await Promise.all(tree.map(([kind, spec]) => ns.create({ kind, name, spec: { connectionRef, ...spec } })));
    }

    // Every pass connects, and a scan of an object's relatives follows their references.
    let work = 0;
    const counted = (kind: Kind): Kind => ({
      ...kind,
      connect: (given) => (work++, kind.connect(given)),
      references: kind.references && ((given) => (work++, kind.references!(given))),
    });
    // Nothing is polled, so each child goes on only because its parent woke it.
    const timing = { ...WAKES_ONLY.timing, lingerMs: 3_600_000, requestTimeoutMs: 600_000 };
    const op = await ns.startOperator({ kinds: pulsarKinds.map(counted), timing });
    const settled = async (what: string, isDone: () => boolean) => {
      const isReady = () => [...op.current.objects()].filter(({ ready }) => ready).length === CHILDREN + 1;
      await until(what, () => isDone() && allIdle(op) && isReady(), {
        timeoutMs: 400_000,
        explain: () => op.explain(),
      });
      await op.untilEventsWritten();
    };

    await settled('every object to be Ready', () => sim.state.topics.size === TREES);
    expect(op.providerWrites()).toHaveLength(CHILDREN);
    expect(op.providerCalls({ path: '/clusters' }).length).toBeLessThanOrEqual(2);
    expect(op.providerCalls().length / CHILDREN).toBeLessThan(8);
    expect(op.kubeWrites().length / CHILDREN).toBeLessThanOrEqual(4);
    expect(work / CHILDREN).toBeLessThan(10);

    const mark = op.mark();
    work = 0;
    await ns.secret('credentials', { token: sim.tokenFor('admin') });
    await settled(
      'every object to look again',
      () => op.providerCalls({}, mark).length > CHILDREN && op.writes(mark).length > 0,
    );
    expect(op.writes(mark).map(({ label }) => label)).toEqual(['patch PulsarConnection/status pulsar']);
    expect(op.providerCalls({}, mark).length / CHILDREN).toBeLessThan(3);
    expect(work / CHILDREN).toBeLessThan(5);
  },
);
