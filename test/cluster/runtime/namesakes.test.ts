import { afterAll, describe, onTestFinished, test, vi } from 'vitest';
import { openCluster } from '../../../src/testing/index.ts';
import { account, inWorkshop, label, noTimers, TOKEN, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

const GATE_SLOTS = 4;

describe.concurrent('a successor that appears while the delete waits at the gate gets the resource', () => {
  test.for([
    ['after a rename', (ns) => ns.edit(label, 'old', { name: 'b' }), (ns) => ns.untilReady(label, 'old')],
    ['of a deleted object', (ns) => ns.delete(label, 'old'), (ns) => ns.untilGone(label, 'old')],
  ])('%s', ([, letGo, untilDone], { expect }) =>
    inWorkshop(cluster, { timing: { resyncMs: noTimers.timing.resyncMs } }, async ({ ns, op, server }) => {
      await ns.apply(label, 'old', { name: 'a' });
      await ns.untilReady(label, 'old');

      // The read ahead of the delete takes one slot, which then goes to the last of the calls that fill the gate.
      const lastRead = op.faults.hold({ method: 'GET', path: '/widgets/a' });
      await letGo(ns);
      await lastRead.hit();
      const fillers = op.faults.hold({ path: '/widgets/filler' }, { times: GATE_SLOTS });
      for (let index = 0; index < GATE_SLOTS; index++) {
        await ns.apply(widget, `filler${index}`, { name: `filler${index}` });
        await ns.until('its read', () => op.statesOf('Widget', `filler${index}`).includes('Observing.Reading'));
      }
      lastRead.clear();
      await fillers.hit(GATE_SLOTS);

      await ns.apply(label, 'new', { name: 'a' });
      await ns.until('the successor to say where it points', () =>
        op.statesOf('Label', 'new').some((state) => !state.startsWith('Pending')),
      );
      fillers.clear();
      await untilDone(ns);
      await ns.untilReady(label, 'new');
      expect(op.providerCalls({ method: 'DELETE' })).toEqual([]);
      expect(server.names()).toContain('a');
    }),
  );
});

// Not concurrent, since it moves the clock of the whole process.
test('an older namesake whose connect hangs holds a younger one up for 10 s, and no longer', ({ expect }) =>
  inWorkshop(cluster, {}, async ({ ns, op, server }) => {
    await op.halt();
    await ns.secret('slow', { token: TOKEN });
    await ns.apply(account, 'slow', { url: server.url, secret: 'slow' });
    await Promise.all(['x', 'y'].map((name) => ns.apply(widget, name, { name: 'a' })));
    const ageOf = ({ metadata }) => `${metadata.creationTimestamp} ${metadata.uid}`;
    const [older, younger] = (await ns.list(widget))
      .toSorted((a, b) => (ageOf(a) < ageOf(b) ? -1 : 1))
      .map(({ metadata }) => metadata.name);
    await ns.edit(widget, older, { account: 'slow', size: 7 });
    const hanging = op.faults.hold({ verb: 'get', kind: 'Secret', name: 'slow' });
    await op.start();
    await hanging.hit();
    await ns.untilCondition(widget, younger, { reason: 'Deciding' });
    expect(server.all).toEqual([]);

    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 10_000);
    onTestFinished(() => clock.mockRestore());
    await op.untilLooked('Widget', younger, 2);
    expect(op.providerCalls({ path: '/widgets/a' })).not.toEqual([]);
    await ns.untilReady(widget, younger);

    hanging.clear();
    await ns.untilCondition(widget, older, { reason: 'Conflict' });
    expect(server.all).toMatchObject([{ name: 'a', size: 1 }]);
  }));
