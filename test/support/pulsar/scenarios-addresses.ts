import { describe, test } from 'vitest';
import { pulsarConnection, pulsarTopic } from '../../../src/providers/pulsar/index.ts';
import type { TestCluster } from '../../../src/testing/index.ts';
import { recordOf } from '../stored-record.ts';
import { adminOf, type Broker, type Brokers, uniqueName } from './broker.ts';
import { connectionSpec, connectTo } from './manifests.ts';

/** The first topic in `public/default` makes the broker create that namespace's system topic. */
const useDefaultNamespace = (broker: Broker) =>
  adminOf(broker).must('PUT', `/persistent/public/default/${uniqueName()}`);

/** Objects that reach brokers through different admin URLs. The simulator and a real broker must both pass. */
export function describeAddressScenarios(cluster: TestCluster, { first, second }: Brokers) {
  async function stage(context, other: Broker, url: string) {
    for (const broker of [first, other]) await useDefaultNamespace(broker);
    const staged = await connectTo(cluster, context, first);
    const name = `persistent://public/default/${uniqueName()}`;
    await staged.make(pulsarTopic, 'first', { name });
    await staged.ns.apply(pulsarConnection, 'other', connectionSpec(other, { adminServiceURL: url }));
    await staged.ns.apply(pulsarTopic, 'second', { name, connectionRef: { name: 'other' } });
    return { ...staged, expect: context.expect, path: `/${name.replace('://', '/')}/partitions` };
  }

  test("a role without rights in public/default cannot learn the cluster's id", async ({ expect }) => {
    const broker = second();
    await useDefaultNamespace(broker);
    const path = '/persistent/public/default/__change_events/internal-info';
    expect(await adminOf(broker).get(path)).toHaveProperty('creationDate');
    expect([401, 403]).toContain(await adminOf({ ...broker, token: broker.tokenFor('nobody') }).status('GET', path));
  });

  describe('two objects that name one topic', () => {
    test('conflict through two URLs of one broker, also after a restart', async (context) => {
      const alias = first.url.replace('127.0.0.1', 'localhost');
      const { ns, op, admin, fails, remove, path, expect } = await stage(context, first, alias);
      await fails(pulsarTopic, 'second', /first already stands for/);
      await op.halt();
      await Promise.all([op.untilLooked('PulsarTopic', 'second'), op.start()]);
      await fails(pulsarTopic, 'second', /first already stands for/);
      expect((await ns.get(pulsarTopic, 'second')).metadata.finalizers).toBeUndefined();
      await remove(pulsarTopic, 'second');
      expect(await admin.status('GET', path)).toBe(200);
    });

    test('do not conflict on two brokers', async (context) => {
      const other = second();
      const { ns, expect } = await stage(context, other, other.url);
      await ns.untilReady(pulsarTopic, 'second');
      const records = await Promise.all(['first', 'second'].map((name) => recordOf(ns, pulsarTopic, name)));
      expect(new Set(records.flatMap(({ serverId }) => serverId ?? [])).size).toBe(2);
    });
  });
}
