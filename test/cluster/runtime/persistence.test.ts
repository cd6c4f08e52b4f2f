import { afterAll, describe, test } from 'vitest';
import { customResourceDefinitions } from '../../../src/kubernetes/resources.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { account, inWorkshop, label, noTimers, startWidgets, widget, widgetKinds } from '../../support/widgets.ts';

const stuck = { ...widget, type: { ...widget.type, kind: 'Stuck', plural: 'stucks' } };
const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);
const ADOPT = { 'stateward.dev/adopt': 'true' };

describe.concurrent('an object keeps hold of its own resource, and of no other', () => {
  test('through kubectl replace, also one that edits its name', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ready('a');
      await ns.patch(widget, 'a', { metadata: { finalizers: null, annotations: null }, spec: { name: 'b' } });
      await ns.untilCondition(widget, 'a', { reason: 'ImmutableField' });
      expect(server.names()).toEqual(['a']);
      await op.restart();
      await ns.delete(widget, 'a');
      await ns.untilGone(widget, 'a');
      expect(server.names()).toEqual([]);
    }));

  test('through an edit and a restart with stricter adoption', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ready('a');
      await ready('a', { size: 2 });
      await op.restart({ adoption: 'explicit' });
      await ns.delete(widget, 'a');
      await ns.untilGone(widget, 'a');
      expect(server.names()).toEqual([]);
    }));

  test('and knows that it is lost, when on-missing was set while no operator ran', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, op, server, ready }) => {
      await ready('a');
      await op.halt();
      server.all.length = 0;
      await ns.annotate(widget, 'a', { 'stateward.dev/on-missing': 'stall' });
      await op.start();
      await ns.untilCondition(widget, 'a', { reason: 'ResourceLost' });
      await op.restart();
      const restarted = op.mark();
      await ns.until('more looks', () => op.providerCalls({}, restarted).length > 8);
      expect(server.names()).toEqual([]);
    }));

  test('when an adopt annotation was left on it and its address changes', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, ready }) => {
      const other = await startWidgets();
      other.all.push({ name: 'a', size: 9, material: 'wood' });
      await ready('a', {}, ADOPT);
      await ns.edit(account, 'main', { url: other.url });
      await ns.untilCondition(widget, 'a', { reason: 'EndpointChanged' });
      await ns.delete(widget, 'a');
      await ns.untilCondition(widget, 'a', { reason: 'EndpointChanged', message: /deletion-policy=keep/ });
      await other.stop();
      expect(other.all).toEqual([{ name: 'a', size: 9, material: 'wood' }]);
    }));

  test('when it is made again, and a lagging read shows the one that vanished', ({ expect }) => {
    const world = { id: 'old', ghosts: 0 };
    const numbered = {
      ...widget,
      async observe(context) {
        const seen = await widget.observe(context);
        return seen.exists ? { ...seen, id: world.ghosts-- > 0 ? 'old' : world.id } : seen;
      },
    };
    const options = { ...noTimers, adoption: 'explicit', kinds: [account, numbered] };
    return inWorkshop(cluster, options, async ({ ns, op, server, ready }) => {
      await ready('a');
      server.all.length = 0;
      const crash = op.crashAt({ method: 'POST' }, 'after');
      await ns.nudge(widget, 'a');
      await crash.hit();
      Object.assign(world, { id: 'new', ghosts: 2 });
      await op.start({ timing: { settleMs: 60_000 } });
      await ns.untilObject(widget, 'a', ({ metadata }) =>
        metadata.annotations['stateward.dev/record'].includes('"id":"new"'),
      );
      expect(server.names()).toEqual(['a']);
    });
  });

  test('and passes its outputs on with it', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, ready }) => {
      await ready('old', { name: 'a', note: 'x' });
      await ns.apply(widget, 'new', { name: 'a', note: 'x' });
      await ns.delete(widget, 'old');
      await ns.untilReady(widget, 'new');
      expect(
        op
          .kubeWrites()
          .filter(({ kind }) => kind === 'Secret')
          .map(({ verb }) => verb),
      ).toEqual(['create', 'patch']);
    }));
});

describe.concurrent('what was kept stays kept', () => {
  test('a deletion that is stuck lets go once the CRD is deleted', async ({ expect }) => {
    const own = await openCluster({ kinds: [account, stuck] });
    await inWorkshop(own, noTimers, async ({ ns, op, server }) => {
      await ns.apply(stuck, 'a', { name: 'a' });
      await ns.untilReady(stuck, 'a');
      op.faults.fail({ method: 'DELETE' }, { times: 1 });
      await ns.delete(stuck, 'a');
      await ns.untilPhase(stuck, 'a', 'Retrying');
      const key = { name: 'stucks.test.stateward.dev' };
      await ns.kube.delete(customResourceDefinitions, key);
      await ns.until('the CRD to go', async () => !(await ns.kube.get(customResourceDefinitions, key)));
      expect(server.names()).toEqual(['a']);
    }).finally(own.close);
  });

  test('a rename deletes nothing under a mistyped policy', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server }) => {
      await ns.apply(label, 'l', { name: 'a' }, { annotations: { 'stateward.dev/deletion-policy': 'Keep' } });
      await ns.untilReady(label, 'l');
      await ns.edit(label, 'l', { name: 'b' });
      await ns.untilCondition(label, 'l', { reason: 'UnknownPolicy' });
      expect(server.names()).toEqual(['a', 'b']);
    }));
});

describe.concurrent('nothing repeats without end', () => {
  test('a create that is accepted and never shows', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server }) => {
      op.faults.fail({ method: 'GET' }, { status: 404 });
      await ns.apply(widget, 'a', { name: 'a' });
      await ns.untilCondition(widget, 'a', { type: 'Stalled', reason: 'NotConverging' });
      expect(server.names()).toEqual(['a', 'a']);
    }));

  test('updates that undo each other', ({ expect }) => {
    let round = 0;
    const restless = { ...widget, diff: () => [{ field: 'size', from: 0, to: (round += 1) }] };
    return inWorkshop(cluster, { ...noTimers, kinds: [account, restless] }, async ({ ns, op }) => {
      await ns.apply(widget, 'a', { name: 'a' });
      await ns.untilCondition(widget, 'a', { reason: 'NotConverging' });
      expect(op.providerCalls({ method: 'PUT' })).toHaveLength(20);
    });
  });

  test('refused creates of two objects that read each other', ({ expect }) => {
    const nosy = { ...widget, observe: (context) => (context.list(widget), widget.observe(context)) };
    return inWorkshop(cluster, { ...noTimers, kinds: [account, nosy] }, async ({ ns, op }) => {
      await op.halt();
      op.faults.fail({ method: 'POST' }, { status: 403 });
      await Promise.all(['a', 'b'].map((name) => ns.apply(widget, name, { name })));
      await op.start();
      await Promise.all(['a', 'b'].map((name) => ns.untilPhase(widget, name, 'Retrying')));
      expect(op.providerWrites()).toHaveLength(2);
    });
  });
});
