import { afterAll, describe, test } from 'vitest';
import { customResourceDefinitions, secrets } from '../../../src/kubernetes/resources.ts';
import { conditionOf, openCluster } from '../../../src/testing/index.ts';
import { account, inWorkshop, noTimers, startWidgets, widget, widgetKinds } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: widgetKinds });
afterAll(cluster.close);
const RECORD = 'stateward.dev/record';

const KEEP = { 'stateward.dev/deletion-policy': 'keep' };
const FINALIZER = 'stateward.dev/finalizer';

describe.concurrent('the deletion table', () => {
  test.for([
    ['deletion-policy keep, over protection', { protect: true }, KEEP],
    ['management observe', {}, { 'stateward.dev/management': 'observe' }],
    ["the kind's skip", {}, { skip: 'true' }],
    ["the kind's keep policy", { policy: 'keep' }, {}],
  ])('%s keeps the resource, with no credentials', ([, spec, annotations], { expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ready('a', spec);
      await op.halt();
      await ns.annotate(widget, 'a', annotations);
      await ns.delete(secrets, 'token');
      await ns.delete(widget, 'a');
      const restarted = op.mark();
      await op.start();
      await ns.untilGone(widget, 'a');
      expect(op.providerCalls({}, restarted)).toEqual([]);
      expect(server.names()).toEqual(['a']);
    }),
  );

  test.for([
    ['Paused', { metadata: { annotations: { 'stateward.dev/management': 'paused' } } }],
    ['UnknownPolicy', { metadata: { annotations: { 'stateward.dev/management': 'observed' } } }],
    ['UnknownPolicy', { metadata: { annotations: { 'stateward.dev/deletion-policy': 'Keep' } } }],
    ['UnknownPolicy', { spec: { policy: 'retain' } }],
    [
      'DeletionProtected',
      { spec: { protect: true }, metadata: { annotations: { 'stateward.dev/deletion-policy': 'delete' } } },
    ],
  ])('%s holds the finalizer until it is lifted: %j', ([reason, patch], { expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server, ready }) => {
      await ready('a');
      await ns.patch(widget, 'a', patch);
      await ns.delete(widget, 'a');
      expect(conditionOf(await ns.untilPhase(widget, 'a', 'Deleting'), 'Ready').reason).toBe(reason);
      expect(server.names()).toEqual(['a']);
      const annotations = { 'stateward.dev/management': null, 'stateward.dev/deletion-policy': null };
      await ns.patch(widget, 'a', { metadata: { annotations }, spec: { policy: null, protect: null } });
      await ns.untilGone(widget, 'a');
      expect(server.all).toEqual([]);
    }),
  );

  test("deletion-policy delete overrides the kind's keep, and other finalizers stay", ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server, ready }) => {
      await ready('a', { policy: 'keep' }, { 'stateward.dev/deletion-policy': 'delete' });
      await ns.patch(widget, 'a', { metadata: { finalizers: ['example.com/a', FINALIZER, 'example.com/b'] } });
      await ns.delete(widget, 'a');
      const object = await ns.untilObject(widget, 'a', ({ metadata }) => !metadata.finalizers.includes(FINALIZER));
      expect(object.metadata.finalizers).toEqual(['example.com/a', 'example.com/b']);
      expect(server.all).toEqual([]);
    }));

  test('a parent waits for its children, serves them meanwhile, and takes no new ones', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ready('a');
      await op.halt();
      await ns.delete(account, 'main');
      await op.start();
      await ns.untilCondition(account, 'main', { reason: 'InUse', message: /Widget \w+\/a\./ });
      await ns.apply(widget, 'b', { name: 'b' });
      await ns.untilCondition(widget, 'b', { message: /main is being deleted/ });
      await ready('a', { size: 2 });
      expect(server.all).toMatchObject([{ name: 'a', size: 2 }]);
      await ns.delete(widget, 'a');
      await ns.untilGone(account, 'main');
      expect(server.all).toEqual([]);
    }));

  test('a rename in Git hands the resource over, also when both changes arrive during a restart', ({ expect }) =>
    inWorkshop(cluster, { ...noTimers, adoption: 'explicit' }, async ({ ns, op, server, ready }) => {
      await ready('old', { name: 'shared' });
      await op.halt();
      await ns.apply(account, 'renamed', { url: server.url, secret: 'token' });
      await ns.apply(widget, 'new', { name: 'shared', account: 'renamed' });
      await ns.delete(widget, 'old');
      const restarted = op.mark();
      await op.start();
      await ns.untilGone(widget, 'old');
      await ns.untilReady(widget, 'new');
      expect(op.providerWrites(restarted)).toEqual([]);
      await ns.delete(widget, 'new');
      await ns.untilGone(widget, 'new');
      expect(server.all).toEqual([]);
    }));

  test('a namesake that cannot tell yet where it points holds the deletion', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, server, ready }) => {
      await ready('old', { name: 'shared' });
      await ns.apply(widget, 'new', { name: 'shared', account: 'renamed' });
      await ns.delete(widget, 'old');
      await ns.untilCondition(widget, 'old', { reason: 'PossibleSuccessor', message: /Widget \w+\/new/ });
      await ns.apply(account, 'renamed', { url: server.url, secret: 'token' });
      await ns.untilGone(widget, 'old');
      await ns.untilReady(widget, 'new');
      expect(server.log.map(({ method }) => method).filter((method) => method !== 'GET')).toEqual(['POST']);
    }));

  test('deleting the CRD keeps every resource', ({ expect }) => {
    const doomed = { ...widget, type: { ...widget.type, kind: 'Doomed', plural: 'doomeds' } };
    return openCluster({ kinds: [account, doomed] }).then((own) =>
      inWorkshop(own, noTimers, async ({ ns, op, server }) => {
        await ns.apply(doomed, 'a', { name: 'a' });
        await ns.untilReady(doomed, 'a');
        op.watches.tamper((event) => (event.object.kind === 'CustomResourceDefinition' ? [] : [event]));
        const key = { name: 'doomeds.test.stateward.dev' };
        await ns.kube.delete(customResourceDefinitions, key);
        await ns.until('the CRD to go', async () => !(await ns.kube.get(customResourceDefinitions, key)));
        expect(server.names()).toEqual(['a']);
      }).finally(own.close),
    );
  });
});

describe.concurrent('deletion under faults', () => {
  test('an unreachable provider keeps the finalizer, and the status says why and how to let go', ({ expect }) =>
    inWorkshop(cluster, {}, async ({ ns, server, ready }) => {
      await ready('a');
      await server.stop();
      await ns.delete(widget, 'a');
      await ns.untilCondition(widget, 'a', { message: /ECONNREFUSED.*deletion-policy=keep/ });
      expect((await ns.get(widget, 'a')).metadata.finalizers).toEqual([FINALIZER]);
      await ns.annotate(widget, 'a', KEEP);
      await ns.untilGone(widget, 'a');
    }));

  test('it finishes without its Secret, and after a restart says how to let go', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await Promise.all([ready('a'), ready('b')]);
      await ns.delete(secrets, 'token');
      await ns.untilCondition(widget, 'a', { message: /token does not exist/ });
      await ns.delete(widget, 'a');
      await ns.untilGone(widget, 'a');
      await op.restart();
      await ns.delete(widget, 'b');
      await ns.untilCondition(widget, 'b', { message: /token does not exist.*deletion-policy=keep/ });
      expect(server.names()).toEqual(['b']);
    }));

  test('it runs from the record while the spec is invalid and names another resource', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ready('a');
      server.all.push({ name: 'other', size: 1, material: 'wood' });
      await op.halt();
      await ns.edit(widget, 'a', { name: 'other', account: 'none', size: -1 });
      await ns.delete(widget, 'a');
      await op.start();
      await ns.untilGone(widget, 'a');
      expect(server.names()).toEqual(['other']);
    }));

  test('an object with the finalizer and no record is adopted first', ({ expect }) =>
    inWorkshop(cluster, { ...noTimers, adoption: 'explicit' }, async ({ ns, op, server }) => {
      await op.halt();
      server.all.push({ name: 'a', size: 5, material: 'wood' });
      await ns.apply(widget, 'a', { name: 'a' }, { finalizers: [FINALIZER] });
      await Promise.all([ns.delete(widget, 'a'), ns.delete(account, 'main')]);
      await op.start();
      await ns.untilGone(account, 'main');
      expect(await ns.find(widget, 'a')).toBeUndefined();
      expect(op.providerWrites().map(({ label }) => label)).toEqual(['DELETE /widgets/a']);
    }));

  test('a finalizer removed by hand leaves the resource, and reports an orphan', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ready('a', { protect: true });
      await ns.delete(widget, 'a');
      await ns.untilPhase(widget, 'a', 'Deleting');
      await ns.patch(widget, 'a', { metadata: { finalizers: null } });
      await ns.until('the orphan', () => op.activity.find(({ type }) => type === 'orphan'));
      expect(server.names()).toEqual(['a']);
    }));
});

describe.concurrent('an edited record', () => {
  const forge = async (ns, changes) => {
    const { annotations } = (await ns.get(widget, 'a')).metadata;
    await ns.annotate(widget, 'a', { [RECORD]: JSON.stringify({ ...JSON.parse(annotations[RECORD]), ...changes }) });
  };

  test.for([
    ['a name that its target does not lead to', { name: 'victim' }],
    ["another object's resource", { name: 'victim', target: { name: 'victim', account: 'main' } }],
  ])('never deletes %s', ([, changes], { expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      await ready('a');
      await ready('victim');
      await op.halt();
      await forge(ns, changes);
      await ns.delete(widget, 'a');
      await op.start();
      await ns.untilGone(widget, 'a');
      expect(server.names()).toContain('victim');
    }),
  );

  test('never sends credentials to an endpoint that it names', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, server, ready }) => {
      const other = await startWidgets();
      await ready('a');
      await op.halt();
      await forge(ns, { endpoint: other.url });
      await ns.delete(widget, 'a');
      await op.start();
      await ns.untilCondition(widget, 'a', { reason: 'EndpointChanged' });
      await other.stop();
      expect([other.log, server.names()]).toEqual([[], ['a']]);
    }));

  test('from a later release stalls the object, and is not overwritten', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, ready }) => {
      await ready('a');
      await forge(ns, { v: 2 });
      await ns.untilCondition(widget, 'a', { reason: 'UnknownRecordVersion' });
      expect(JSON.parse((await ns.get(widget, 'a')).metadata.annotations[RECORD]).v).toBe(2);
    }));

  test.for([
    ['lost', null],
    ['damaged', '{'],
    ['copied', '{"v":1,"uid":"another"}'],
  ])('that is %s is rebuilt', ([, text], { expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, ready }) => {
      const { uid } = (await ready('a')).metadata;
      const edited = op.mark();
      await ns.annotate(widget, 'a', { [RECORD]: text });
      await ns.untilObject(widget, 'a', ({ metadata }) => metadata.annotations?.[RECORD]?.includes(uid));
      expect(op.providerWrites(edited)).toEqual([]);
    }),
  );
});
