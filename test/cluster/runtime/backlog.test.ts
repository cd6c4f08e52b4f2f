import { afterAll, test } from 'vitest';
import { openCluster } from '../../../src/testing/index.ts';
import { account, inWorkshop, noTimers, startWidgets, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);

const GATE_SLOTS = widget.provider.limits.concurrency;

test('Creating is written for a slow call, and not for one that only waits its turn', ({ expect }) =>
  inWorkshop(cluster, { timing: { lingerMs: 300, resyncMs: 600_000 } }, async ({ ns, op }) => {
    const names = Array.from({ length: GATE_SLOTS + 2 }, (_, index) => `w${index}`);
    const claims = op.faults.hold({ to: 'kubernetes', write: true, kind: 'Widget' }, { times: names.length });
    const creates = op.faults.hold({ to: 'provider', write: true }, { times: GATE_SLOTS });
    await Promise.all(names.map((name) => ns.create({ kind: widget, name, spec: { name } })));
    await claims.hit(names.length);
    claims.clear();

    const creating = async () => (await ns.list(widget)).filter(({ status }) => status?.phase === 'Creating');
    await ns.until('the slow calls to show', async () => (await creating()).length >= GATE_SLOTS);
    await ns.until('every claim', () =>
      names.every((name) => op.statesOf('Widget', name).includes('Creating.Calling')),
    );
    const reported = op.kubeWrites().filter(({ kind, subresource }) => kind === 'Widget' && subresource === 'status');
    expect(reported).toHaveLength(GATE_SLOTS);

    creates.clear();
    for (const name of names) await ns.untilReady(widget, name);
  }));

test('Deleting is written for a slow call, and not for a fresh read that waits for the API server', ({ expect }) =>
  inWorkshop(cluster, { timing: { lingerMs: 300, resyncMs: 600_000 } }, async ({ ns, op, ready }) => {
    await Promise.all([ready('reads'), ready('calls')]);
    const read = op.faults.hold({ to: 'kubernetes', verb: 'get', kind: 'Widget', name: 'reads' });
    await ns.delete(widget, 'reads');
    await read.hit();
    const mark = op.mark();
    const call = op.faults.hold({ to: 'provider', write: true });
    await ns.delete(widget, 'calls');
    await ns.untilPhase(widget, 'calls', 'Deleting');
    expect(op.kubeWrites(mark).filter(({ name }) => name === 'reads')).toEqual([]);

    for (const fault of [read, call]) fault.clear();
    for (const name of ['reads', 'calls']) await ns.untilGone(widget, name);
  }));

const crowd = (size: number) => Array.from({ length: size }, (_, index) => `w${index}`);

test('a backlog at the API server holds back new objects, and no edit', ({ expect }) =>
  inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
    await ready('edited');
    const claims = op.faults.hold({ to: 'kubernetes', write: true, kind: 'Widget' }, { times: 32 });
    await Promise.all(crowd(32).map((name) => ns.create({ kind: widget, name, spec: { name } })));
    await claims.hit(32);

    await ns.create({ kind: widget, name: 'late', spec: { name: 'late' } });
    await ns.apply(widget, 'edited', { name: 'edited', size: 7 });
    await ns.until('the edit to reach the provider', () => server.all[0].size === 7);
    expect(op.statesOf('Widget', 'late').at(-1)).toBe('Pending.Resolving');

    claims.clear();
    for (const name of ['late', ...crowd(32)]) await ns.untilReady(widget, name);
  }));

test('a crowd whose provider hangs holds up no object of another account', ({ expect }) =>
  inWorkshop(cluster, noTimers, async ({ ns, op }) => {
    const other = await startWidgets();
    try {
      await ns.apply(account, 'other', { url: other.url, secret: 'token' });
      await ns.untilReady(account, 'other');
      const reads = op.faults.hold({ to: 'provider', path: /widgets\/w\d+$/ }, { times: Infinity });
      await Promise.all(crowd(100).map((name) => ns.create({ kind: widget, name, spec: { name } })));
      await ns.create({ kind: widget, name: 'free', spec: { name: 'free', account: 'other' } });
      await ns.untilReady(widget, 'free');
      expect([other.names(), reads.hits.length]).toEqual([['free'], GATE_SLOTS]);
    } finally {
      await other.stop();
    }
  }));
