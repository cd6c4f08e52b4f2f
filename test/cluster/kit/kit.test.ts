import { afterAll, describe, test } from 'vitest';
import { secrets } from '../../../src/index.ts';
import { conditionOf, openCluster } from '../../../src/testing/index.ts';
import { gadget, gadgetKey, startGadgets } from '../../support/gadgets.ts';

const cluster = await openCluster({ kinds: [gadget, gadgetKey] });
afterAll(cluster.close);

const withGadgets = (run) =>
  cluster.inNamespace(async (ns) => {
    const server = await startGadgets();
    try {
      await run({ ns, server, op: await ns.startOperator({ settings: { gadgets: { url: server.url } } }) });
    } finally {
      await server.stop();
    }
  });

const round = { shape: 'round', size: 1 };
const eventsOf = (server) =>
  [...(server.named('a')[0]?.alarms.values() ?? [])].map(({ event }) => String(event)).sort();

describe.concurrent('parts', () => {
  test.for(['GET', 'PUT'])('one whose %s fails stops no other, and each has its own condition', (method, { expect }) =>
    withGadgets(async ({ ns, op, server }) => {
      const fault = op.faults.fail({ method, path: /display$/ }, { status: 503 });
      await ns.apply(gadget, 'a', { ...round, display: { brightness: 9 }, alarms: [{ event: 'hot' }] });
      const object = await ns.untilObject(gadget, 'a', (each) => {
        return (
          conditionOf(each, 'Ready')?.reason === 'DisplayFailed' && conditionOf(each, 'AlarmsReady')?.status === 'True'
        );
      });
      expect(conditionOf(object, 'DisplayReady')).toMatchObject({ status: 'False' });
      expect(eventsOf(server)).toEqual(['hot']);

      fault.clear();
      expect(conditionOf(await ns.untilReady(gadget, 'a'), 'DisplayReady')).toMatchObject({ status: 'True' });
      expect(server.named('a')[0].display).toEqual({ brightness: 9 });
    }),
  );

  test('one that the spec does not use costs no call and has no condition', ({ expect }) =>
    withGadgets(async ({ ns, server }) => {
      await ns.apply(gadget, 'a', round);
      expect(conditionOf(await ns.untilReady(gadget, 'a'), 'DisplayReady')).toBeUndefined();
      expect(server.log.filter(({ path }) => /display|alarms/.test(path))).toEqual([]);
    }));

  test("a nameless entry is made once although its reply is lost, and a stranger's is left alone", ({ expect }) =>
    withGadgets(async ({ ns, op, server }) => {
      const lost = op.faults.loseReply({ method: 'POST', path: /alarms$/ });
      await ns.apply(gadget, 'a', { ...round, alarms: [{ event: 'hot' }] });
      await lost.hit();
      await ns.untilReady(gadget, 'a');
      expect(eventsOf(server)).toEqual(['hot']);

      const { alarms } = server.named('a')[0];
      // Someone edits our entry, so that only its id shows that it is ours, and adds one that equals its old content.
      [...alarms.values()][0].event = 'edited';
      alarms.set('theirs', { id: 'theirs', event: 'hot' });
      await ns.edit(gadget, 'a', { alarms: null });
      await ns.untilReady(gadget, 'a');
      expect([...alarms.keys()]).toEqual(['theirs']);
    }));
});

describe.concurrent('a write-only field', () => {
  test('is sent once for each value, and again after a write of unknown outcome', ({ expect }) =>
    withGadgets(async ({ ns, op, server }) => {
      const password = () => server.named('a')[0].password;
      await ns.secret('login', { password: 'first-password' });
      await ns.apply(gadget, 'a', { ...round, passwordSecret: 'login' });
      await ns.untilReady(gadget, 'a');
      await ns.secret('login', { password: 'second-password' });
      await ns.until('the second password', () => password() === 'second-password' && op.isAtRest('Gadget', 'a'));
      expect(op.providerWrites().map(({ method }) => method)).toEqual(['POST', 'PATCH']);

      const crash = op.crashAt({ to: 'provider', method: 'PATCH' }, 'after');
      await ns.secret('login', { password: 'third-password' });
      await crash.hit();
      await ns.secret('login', { password: 'second-password' });
      expect(password()).toBe('third-password');
      await op.restart();
      await ns.until('the second password again', () => password() === 'second-password');
      expect(JSON.stringify(await ns.untilReady(gadget, 'a'))).not.toMatch(/d-password/);
    }));
});

describe.concurrent('an issued secret', () => {
  const isCurrent = async (ns, server) => {
    const stored = await ns.readSecret('a-key');
    return stored !== undefined && stored.key === server.state.keys.get('a')?.key;
  };

  test('is issued once, survives a restart, and is issued again when its Secret is lost', ({ expect }) =>
    withGadgets(async ({ ns, op, server }) => {
      await ns.apply(gadgetKey, 'a', {});
      await ns.untilReady(gadgetKey, 'a');
      await op.restart();
      await Promise.all([op.untilLooked('GadgetKey', 'a'), ns.nudge(gadgetKey, 'a')]);
      expect(await ns.readSecret('a-key')).toMatchObject({ key: 'key-1' });
      expect(server.state.issued).toBe(1);

      await ns.delete({ type: secrets }, 'a-key');
      await ns.until('a new key', () => isCurrent(ns, server));
      expect(server.state.issued).toBe(2);
    }));

  test('is still valid after its object was restored under a new uid', ({ expect }) =>
    withGadgets(async ({ ns, op, server }) => {
      await ns.apply(gadgetKey, 'a', {});
      const { annotations, finalizers } = (await ns.untilReady(gadgetKey, 'a')).metadata;
      await op.stop();
      await ns.patch(gadgetKey, 'a', { metadata: { finalizers: null } });
      await ns.delete(gadgetKey, 'a');
      await ns.create({ kind: gadgetKey, name: 'a', spec: {}, metadata: { annotations, finalizers } });
      await op.start();
      await ns.untilReady(gadgetKey, 'a');
      expect([server.state.issued, (await ns.readSecret('a-key')).key]).toEqual([1, 'key-1']);
    }));

  test('that a crash kept from its Secret is replaced', ({ expect }) =>
    withGadgets(async ({ ns, op }) => {
      const crash = op.crashAt({ to: 'provider', method: 'PUT' }, 'after');
      await ns.apply(gadgetKey, 'a', {});
      await crash.hit();
      await op.restart();
      await ns.untilReady(gadgetKey, 'a');
      expect(await ns.readSecret('a-key')).toMatchObject({ key: 'key-2' });
    }));

  test('is renewed at its own date', ({ expect }) =>
    withGadgets(async ({ ns, op, server }) => {
      server.state.keyLifeMs = 1000;
      op.faults.around({ to: 'provider', method: 'PUT' }, { after: () => void (server.state.keyLifeMs = 3_600_000) });
      await ns.apply(gadgetKey, 'a', {});
      await ns.until('the renewal', async () => server.state.issued > 1 && (await isCurrent(ns, server)));
      expect(await ns.readSecret('a-key')).toMatchObject({ key: 'key-2' });
    }));
});
