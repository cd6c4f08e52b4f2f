import { afterAll, test } from 'vitest';
import { openCluster, type ScenarioSetup, type TestNamespace, type TestOperator } from '../../../src/testing/index.ts';
import { widget, widgetFixture } from './widgets.ts';

const cluster = await openCluster({ kinds: [widget] });
afterAll(cluster.close);

const create = { method: 'POST' };

function withOperator(work: (ns: TestNamespace, operator: TestOperator, stage: ScenarioSetup) => Promise<void>) {
  return cluster.inNamespace(async (ns) => {
    const stage = await widgetFixture.stage(ns);
    try {
      await ns.create(stage.dependency);
      await work(ns, await ns.startOperator(stage.operator), stage);
    } finally {
      await ns.close();
      await stage.close();
    }
  });
}

test.concurrent.for([
  ['before', 0, 'stopped'],
  ['after', 1, 'lost'],
] as const)('a crash %s a create leaves %i resources, and nothing more is sent', ([when, count, outcome], { expect }) =>
  withOperator(async (ns, operator, stage) => {
    const crash = operator.crashAt(create, when);
    await ns.apply(widget, 'widget', stage.original.spec);
    await crash.hit();
    const mark = operator.mark();
    await ns.edit(widget, 'widget', { size: 2 });
    expect(operator.isRunning).toBe(false);
    expect(await stage.look()).toHaveLength(count);
    expect(operator.providerWrites().map((call) => call.outcome)).toEqual([outcome]);
    expect(operator.mark()).toBe(mark);
  }),
);

test.concurrent('a failed call never arrives, and one whose reply is lost does', ({ expect }) =>
  withOperator(async (ns, operator, stage) => {
    operator.faults.fail(create, { status: 403, times: 1 });
    operator.faults.loseReply(create, { skip: 1 });
    await ns.apply(widget, 'widget', stage.original.spec);
    await ns.untilReady(widget, 'widget');
    expect(operator.providerWrites()).toMatchObject([
      { outcome: 'stopped', status: 403 },
      { outcome: 'lost', status: 201, body: { name: 'widget', size: 1 } },
    ]);
    expect(await stage.look()).toHaveLength(1);
  }));

test.concurrent('a held call that its sender gives up on is no longer under way, and never arrives', ({ expect }) =>
  withOperator(async (ns, operator, stage) => {
    const held = operator.faults.hold(create);
    await ns.apply(widget, 'widget', stage.original.spec);
    await held.hit();
    await operator.restart();
    await ns.untilReady(widget, 'widget');
    held.clear();
    expect(held.hits).toMatchObject([{ outcome: 'stopped' }]);
    expect(await stage.look()).toHaveLength(1);
  }));

test.concurrent('the wait for Events outlasts those that are still queued', ({ expect }) =>
  withOperator(async (ns, operator, stage) => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    const held = operator.faults.hold({ kind: 'Event' }, { times: Infinity });
    for (const name of names) await ns.apply(widget, name, stage.original.spec);
    for (const name of names) await ns.untilReady(widget, name);
    expect(held.hits.length).toBeLessThan(names.length);
    const written = operator.untilEventsWritten();
    held.clear();
    await written;
    const events = operator.calls.filter(({ kind }) => kind === 'Event');
    expect(events.map(({ outcome }) => outcome)).toEqual(names.map(() => 'answered'));
  }));

test.concurrent('a lagging read gets the reply from before the write, until the lag ends', ({ expect }) =>
  withOperator(async (ns, operator, stage) => {
    await operator.restart({ timing: { settleMs: 600_000 } });
    operator.lag.set(600_000);
    await ns.apply(widget, 'widget', stage.original.spec);
    await ns.until('two stale reads', () => operator.lag.served >= 2);
    expect(operator.statesOf('Widget', 'widget')).toContain('Creating.Settling');
    expect(await stage.look()).toHaveLength(1);
    operator.lag.set(0);
    await ns.untilReady(widget, 'widget');
  }));

test.concurrent('a cut watch is resumed, and an expired one is followed by a list', ({ expect }) =>
  withOperator(async (ns, operator) => {
    // After a cut, the informer also lists the metadata of one object, to learn whether etcd was restored.
    const sent = (verb: string) =>
      operator.calls.filter((call) => call.label === `${verb} Widget` && !call.metadataOnly).length;
    const untilWatch = (count: number) =>
      ns.until('a watch', () => sent('watch') === count && operator.watches.isOpen('Widget'));
    await untilWatch(1);
    operator.watches.cut('Widget');
    await untilWatch(2);
    expect(sent('list')).toBe(1);
    operator.watches.expire('Widget');
    await untilWatch(3);
    expect(sent('list')).toBe(2);
  }));

test.concurrent("a timeout shows the object's status and the operator's last words", ({ expect }) =>
  withOperator(async (ns, operator, stage) => {
    operator.faults.fail({ to: 'provider' }, { status: 503 });
    await ns.apply(widget, 'widget', stage.original.spec);
    await ns.untilPhase(widget, 'widget', 'Retrying');
    await expect(ns.untilReady(widget, 'widget', { timeoutMs: 0 })).rejects.toThrow(
      /widget to be Ready\n[^]*Status: .*"phase":"Retrying"[^]*Last log lines:[^]*HTTP 503/,
    );
  }));
