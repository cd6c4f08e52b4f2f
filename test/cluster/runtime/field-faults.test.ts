import { afterAll, describe, test } from 'vitest';
import { conditionOf, openCluster } from '../../../src/testing/index.ts';
import { account, inWorkshop, noTimers, startWidgets, TOKEN, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);
const RECORD = 'stateward.dev/record';

const POST = { method: 'POST' };

describe.concurrent('a create happens once', () => {
  test('killed after the provider accepted it, the restart finds its own resource', ({ expect }) =>
    inWorkshop(cluster, { adoption: 'explicit' }, async ({ ns, op, server }) => {
      const crash = op.crashAt(POST, 'after');
      await ns.apply(widget, 'a', { name: 'a' });
      await crash.hit();
      await op.start();
      const object = await ns.untilReady(widget, 'a');
      expect(server.names()).toEqual(['a']);
      expect(JSON.parse(object.metadata.annotations[RECORD])).toMatchObject({ v: 1, state: 'held', name: 'a' });
    }));

  test('reads that lag for less than the settle time cause no second one', ({ expect }) =>
    inWorkshop(cluster, { timing: { settleMs: 60_000 } }, async ({ ns, op, server }) => {
      const lag = op.faults.fail({ method: 'GET' }, { status: 404 });
      op.faults.loseReply(POST);
      await ns.apply(widget, 'a', { name: 'a' });
      await lag.hit(5);
      lag.clear();
      await ns.untilReady(widget, 'a');
      expect(server.names()).toEqual(['a']);
    }));

  test('one that never arrived is sent again after the settle time', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ op, server, ready }) => {
      op.faults.fail(POST, { times: 1 });
      await ready('a');
      expect(server.names()).toEqual(['a']);
    }));

  test("a different resource that turns up after a lost reply is a stranger's", ({ expect }) =>
    inWorkshop(cluster, { adoption: 'explicit' }, async ({ ns, op, server }) => {
      const crash = op.crashAt(POST, 'before');
      await ns.apply(widget, 'a', { name: 'a' });
      await crash.hit();
      server.all.push({ name: 'a', size: 9, material: 'wood' });
      await op.start();
      await ns.untilCondition(widget, 'a', { reason: 'Conflict' });
      await ns.delete(widget, 'a');
      await ns.untilGone(widget, 'a');
      expect(server.all).toEqual([{ name: 'a', size: 9, material: 'wood' }]);
    }));

  test('deleted in the middle of it, nothing remains', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server }) => {
      const held = op.faults.hold(POST);
      await ns.apply(widget, 'a', { name: 'a' });
      await held.hit();
      await ns.delete(widget, 'a');
      held.clear();
      await ns.untilGone(widget, 'a');
      expect(op.providerWrites().map(({ method }) => method)).toEqual(['POST', 'DELETE']);
      expect(server.all).toEqual([]);
    }));

  test('a refused one takes the claim back, so deletion needs no provider', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op }) => {
      op.faults.fail(POST, { status: 403, body: 'no' });
      await ns.apply(widget, 'a', { name: 'a' });
      await ns.untilCondition(widget, 'a', { message: /HTTP 403/ });
      const { metadata } = await ns.get(widget, 'a');
      expect([metadata.finalizers, metadata.annotations]).toEqual([undefined, undefined]);
    }));

  test('a slow one shows in the status, and shutdown lets it finish', ({ expect }) =>
    inWorkshop(
      cluster,
      { adoption: 'explicit', timing: { lingerMs: 10, drainMs: 60_000 } },
      async ({ ns, op, server }) => {
        const held = op.faults.hold(POST);
        await ns.apply(widget, 'a', { name: 'a' });
        await held.hit();
        await ns.untilPhase(widget, 'a', 'Creating');
        const operator = op.current;
        const stopped = op.stop();
        await ns.until('the drain', () => operator.health().stopping);
        held.clear();
        await stopped;
        expect(server.names()).toEqual(['a']);
        expect(JSON.parse((await ns.get(widget, 'a')).metadata.annotations[RECORD]).state).toBe('held');
      },
    ));
});

describe.concurrent('dependencies wake their dependents', () => {
  test('an object applied before its account and its Secret needs no edit and no timer', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server }) => {
      await ns.apply(widget, 'a', { name: 'a', account: 'late' });
      await ns.untilCondition(widget, 'a', {
        reason: 'DependencyMissing',
        message: /Account \w+\/late does not exist/,
      });
      await ns.apply(account, 'late', { url: server.url, secret: 'later' });
      await ns.untilCondition(widget, 'a', { message: /Secret \w+\/later does not exist/ });
      await ns.secret('later', { other: 'x' });
      await ns.untilCondition(widget, 'a', { message: /Secret \w+\/later has no key "token"/ });
      await ns.secret('later', { token: 'a-wrong-credential' });
      await ns.untilCondition(widget, 'a', { message: /HTTP 403: \[hidden\] is not known/ });
      await ns.secret('later', { token: TOKEN });
      await ns.untilReady(widget, 'a');
      expect(server.names()).toEqual(['a']);
    }));

  test('only Secrets that are referred to are ever read', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, ready }) => {
      await ns.secret('unrelated', { token: 'x' });
      await ready('a');
      await ready('b');
      const reads = op.calls.filter((call) => call.kind === 'Secret' && call.verb === 'get');
      expect(reads.map(({ name }) => name)).toEqual(['token']);
    }));
});

describe.concurrent('load and isolation', () => {
  test('an object costs two writes and one Event, and nothing at rest or across a restart', ({ expect }) =>
    inWorkshop(cluster, { timing: { lingerMs: 60_000 } }, async ({ ns, op, ready }) => {
      const start = op.mark();
      await ready('a');
      await ns.untilEvent(widget, 'a', 'Created');
      await op.restart();
      const restarted = op.mark();
      await ns.until('three looks', () => op.providerCalls({}, restarted).length >= 3);
      expect(
        op
          .writes(start)
          .map(({ label }) => label.replace(/^create Event.*/, 'event'))
          .toSorted(),
      ).toEqual(['POST /widgets', 'event', 'patch Widget a', 'patch Widget/status a']);
    }));

  test('after a restart, a new object goes ahead of the settled ones', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, ready }) => {
      await Promise.all(Array.from({ length: 30 }, (_, index) => ready(`old-${index}`)));
      await op.halt();
      const held = op.faults.hold({ path: '/old-' }, { times: 4 });
      const restarted = op.mark();
      await op.start();
      await ns.until('the rest to queue', () => op.current.gateDepths().widgets === 26);
      await ns.apply(widget, 'new', { name: 'new' });
      await ns.until('the new one to queue', () => op.current.gateDepths().widgets === 27);
      held.clear();
      await ns.untilReady(widget, 'new');
      expect(op.providerCalls({}, restarted).findIndex(({ path }) => path === '/widgets/new')).toBe(4);
    }));

  test('a throwing object, a hanging account and a kind that mutates while observing hold up no other', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server, ready }) => {
      const other = await startWidgets();
      const hanging = op.faults.hold((call) => call.url?.startsWith(other.url), { times: Infinity });
      await ns.apply(account, 'down', { url: other.url, token: TOKEN });
      await Promise.all([1, 2, 3, 4, 5].map((n) => ns.apply(widget, `slow-${n}`, { name: `s${n}`, account: 'down' })));
      await hanging.hit(4);
      server.all.push({ name: 'meddles', size: 1, material: 'wood' });
      await ns.apply(widget, 'throws', { name: 'throws' });
      await ns.apply(widget, 'meddles', { name: 'meddles' });
      await ns.untilCondition(widget, 'throws', { reason: 'InternalError', message: /a bug in the kind/ });
      await ns.untilCondition(widget, 'meddles', { reason: 'InternalError', message: /mutating call while Observing/ });
      await ready('a');
      expect(server.names()).toEqual(['a', 'meddles']);
      await other.stop();
    }));

  test('an actor that crashes is started again', ({ expect }) => {
    let crashes = 2;
    const inspect = ({ kind }) =>
      kind === 'Widget'
        ? (event) => {
            if (event.type === '@xstate.action' && event.action.type === 'reportIfSlow' && crashes-- > 0)
              throw new Error('boom');
          }
        : undefined;
    return inWorkshop(cluster, { inspect }, async ({ op, server, ready }) => {
      await ready('a');
      expect(op.activity.filter(({ type }) => type === 'actorRestart')).toHaveLength(2);
      expect(server.names()).toEqual(['a']);
    });
  });

  test('an object deleted and made again while the watch is down gets a second actor, after the first', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      const first = (await ready('a')).metadata.uid;
      const restore = op.watches.tamper(() => []);
      await ns.patch(widget, 'a', { metadata: { finalizers: null } });
      await ns.delete(widget, 'a');
      const second = (await ns.apply(widget, 'a', { name: 'a', size: 2 })).metadata.uid;
      restore();
      op.watches.expire('Widget');
      await ns.untilReady(widget, 'a');
      const lives = op.activity.filter(
        (it) => it.type === 'transition' && it.object.name === 'a' && !(it.from && it.to),
      );
      expect(lives.map(({ object, to }) => [object.uid, to ? 'starts' : 'stops'])).toEqual([
        [first, 'starts'],
        [first, 'stops'],
        [second, 'starts'],
      ]);
      expect(server.all).toMatchObject([{ name: 'a', size: 2 }]);
    }));
});

describe.concurrent('status is honest', () => {
  test('an update that never takes effect is reported, and retried only with backoff', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, ready }) => {
      await ready('a');
      op.faults.fail({ method: 'PUT' }, { status: 200 });
      await ns.edit(widget, 'a', { size: 2 });
      await ns.untilCondition(widget, 'a', { status: 'False', reason: 'NotConverging', message: /size/ });
      expect(op.providerCalls({ method: 'PUT' })).toHaveLength(2);
    }));

  test('an unimplemented field is named, the rest is applied, and it can be acknowledged', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server }) => {
      await ns.apply(widget, 'a', { name: 'a', auditing: { enabled: true } });
      await ns.untilCondition(widget, 'a', { status: 'False', reason: 'UnsupportedFields', message: /spec\.auditing/ });
      expect(server.names()).toEqual(['a']);
      await ns.annotate(widget, 'a', { 'stateward.dev/ignore-fields': 'teams, auditing' });
      expect(conditionOf(await ns.untilReady(widget, 'a'), 'Stalled')).toBeUndefined();
    }));

  test('a status that someone wiped is written again, beside conditions that are not ours', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, ready }) => {
      await ready('a');
      const theirs = {
        type: 'Audited',
        status: 'True',
        reason: 'Yes',
        message: '',
        lastTransitionTime: '2026-01-01T00:00:00Z',
      };
      await ns.patchStatus(widget, 'a', { conditions: [theirs] });
      expect(conditionOf(await ns.untilReady(widget, 'a'), 'Audited')).toEqual(theirs);
    }));

  test('a token written in a referenced spec shows nowhere', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server }) => {
      await ns.apply(account, 'inline', { url: server.url, token: 'an-inline-credential' });
      await ns.apply(widget, 'a', { name: 'a', account: 'inline' });
      await ns.untilCondition(widget, 'a', { message: /\[hidden\] is not known/ });
      await ns.untilEvent(widget, 'a', 'ProviderError');
      const shown = [await ns.get(widget, 'a'), await ns.events(), op.logs, op.activity, [...op.current.objects()]];
      expect(JSON.stringify(shown)).not.toContain('an-inline-credential');
    }));
});
