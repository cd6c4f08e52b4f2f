import { afterAll, describe, test } from 'vitest';
import { secrets, standardReadiness } from '../../../src/index.ts';
import { crdsOf } from '../../../src/manifests/crd.ts';
import { conditionOf, describeLifecycle, openCluster } from '../../../src/testing/index.ts';
import { app, awaitedApp, deployments, deploymentSpec, roles } from '../../support/apps.ts';
import { startCommand } from '../../support/command-line.ts';
import { account, inWorkshop, widget } from '../../support/widgets.ts';

const cluster = await openCluster({ kinds: [app] });
await cluster.installCrds(crdsOf([account, widget]));
afterAll(cluster.close);

const types = [roles, secrets, deployments];
const timing = { resyncMs: 600_000 };
const spec = { image: 'web:1' };
const keep = { 'stateward.dev/deletion-policy': 'keep' };
const containerOf = (deployment) => deployment.spec.template.spec.containers[0];
const labelsOf = (calls) => calls.map(({ label }) => label);
const outputWrites = (op, since = 0) => labelsOf(op.kubeWrites(since).filter(({ kind }) => kind !== 'App'));
const ownersOf = async (ns) =>
  (await Promise.all(types.map((type) => ns.list(type))))
    .flat()
    .map((it) => it.metadata.annotations?.['stateward.dev/owner']);

async function ready(ns, given: object = spec, options = {}) {
  const op = await ns.startOperator({ timing, ...options });
  await ns.apply(app, 'web', given);
  await ns.untilReady(app, 'web');
  return op;
}

/** Neither another reconcile nor a restart writes an output. */
async function expectQuiet(expect, ns, op) {
  const lookAgain = () => Promise.all([op.untilLooked('App', 'web'), ns.nudge(app, 'web')]);
  await lookAgain();
  const mark = op.mark();
  await lookAgain();
  await op.restart();
  await lookAgain();
  expect(outputWrites(op, mark)).toEqual([]);
}

const command = (ns, ...args) =>
  startCommand([app], [...args, `--kubeconfig=${cluster.kubeconfig}`, `--namespace=${ns.name}`, '--confined']).ended;

describe.concurrent('outputs', () => {
  test('of three types are each written once, whatever the server defaults, and go with their owner', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const op = await ready(ns);
      expect(containerOf(await ns.get(deployments, 'web')).resources.requests.cpu).toBe('1');
      await expectQuiet(expect, ns, op);
      expect(outputWrites(op)).toEqual(['create Role web', 'create Secret web', 'create Deployment web']);
      expect(await ownersOf(ns)).toEqual(['App/web', 'App/web', 'App/web']);
      await ns.delete(app, 'web');
      await ns.untilGone(app, 'web');
      expect(await ownersOf(ns)).toEqual([]);
    }));

  test('lose what the spec drops, and keep what others added to a Deployment', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const op = await ready(ns, {
        ...spec,
        env: { A: '1', B: '2' },
        data: { a: '1', b: '2' },
        annotations: { x: 'y' },
      });
      expect((await ns.get(secrets, 'web')).metadata.annotations).toMatchObject({ x: 'y' });
      const mark = op.mark();
      await ns.patch(deployments, 'web', { spec: { replicas: 5 }, metadata: { annotations: { theirs: '1' } } });
      await expectQuiet(expect, ns, op);
      expect(outputWrites(op, mark)).toEqual([]);

      await ns.apply(app, 'web', { ...spec, env: { A: '1' }, data: { a: '1' } });
      await ns.untilReady(app, 'web');
      const deployment = await ns.get(deployments, 'web');
      expect([deployment.spec.replicas, containerOf(deployment).env]).toEqual([5, [{ name: 'A', value: '1' }]]);
      expect([deployment.metadata.annotations.x, deployment.metadata.annotations.theirs]).toEqual([undefined, '1']);
      expect((await ns.get(secrets, 'web')).metadata.annotations).toEqual({ 'stateward.dev/owner': 'App/web' });
      expect(await ns.readSecret('web')).toEqual({ a: '1' });
    }));

  const container = '/spec/template/spec/containers/0';
  const rule = { apiGroups: [''], resources: ['secrets'], verbs: ['get'] };
  test.for([
    ['a changed field', deployments, { op: 'replace', path: `${container}/image`, value: 'other' }],
    ['a removed list item', deployments, { op: 'remove', path: `${container}/ports/0` }],
    [
      'a field that the server does not store while it is false',
      deployments,
      { op: 'add', path: `${container}/stdin`, value: true },
    ],
    ['an entry in a list that must be empty', roles, { op: 'add', path: '/rules', value: [rule] }],
    ['a key added to a Secret', secrets, { op: 'add', path: '/data/more', value: 'eA==' }],
    ['a changed key of a Secret', secrets, { op: 'add', path: '/data/key', value: 'eA==' }],
  ])('are repaired at once after %s', ([, type, operation], { expect }) =>
    cluster.inNamespace(async (ns) => {
      const op = await ready(ns);
      const content = async () => ({ ...(await ns.get(type, 'web')), metadata: undefined });
      const before = await content();
      await ns.patch(type, 'web', [operation]);
      await expect.poll(content).toEqual(before);
      await expectQuiet(expect, ns, op);
    }),
  );

  test.for([
    ['with their managers', undefined],
    ['restored without managers', [{}]],
  ])('from before server-side apply, %s, keep their content and then follow edits', ([, managedFields], { expect }) =>
    cluster.inNamespace(async (ns) => {
      const given = { ...spec, env: { A: '1' }, data: { a: '1', b: '2' } };
      const { apiVersion, metadata: owner } = await ns.apply(app, 'web', given);
      const ownerReferences = [{ apiVersion, kind: 'App', name: 'web', uid: owner.uid, controller: true }];
      const metadata = { annotations: { 'stateward.dev/owner': 'App/web' }, ownerReferences };
      await ns.secret('web', given.data, metadata);
      await ns.create({ kind: deployments, name: 'web', spec: deploymentSpec('web', given), metadata });
      if (managedFields) await ns.patch(secrets, 'web', { metadata: { managedFields } });
      if (managedFields) await ns.patch(deployments, 'web', { metadata: { managedFields } });
      const [secret, deployment] = [await ns.get(secrets, 'web'), await ns.get(deployments, 'web')];

      const op = await ready(ns, given);
      expect(await ns.get(secrets, 'web')).toEqual(secret);
      expect((await ns.get(deployments, 'web')).spec).toEqual(deployment.spec);
      await expectQuiet(expect, ns, op);

      await ns.apply(app, 'web', { ...spec, data: { a: '1' } });
      await ns.untilReady(app, 'web');
      expect(await ns.readSecret('web')).toEqual({ a: '1' });
      expect(containerOf(await ns.get(deployments, 'web')).env).toBeUndefined();
    }),
  );

  test("never overwrite somebody else's object that appears just before the create", ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const op = await ns.startOperator({ timing });
      const create = op.faults.hold({ verb: 'create', kind: 'Secret' });
      await ns.apply(app, 'web', spec);
      await create.hit();
      const theirs = await ns.secret('web', { theirs: '1' });
      create.clear();
      await ns.untilCondition(app, 'web', {
        reason: 'Conflict',
        message: /Secret .*web exists and is not this object's/,
      });
      await ns.delete(app, 'web');
      await ns.untilGone(app, 'web');
      expect(await ns.get(secrets, 'web')).toEqual(theirs);
    }));

  test('decide whether their owner is Ready, with no timer', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const slow = { ...timing, backoffMs: 600_000, maxBackoffMs: 600_000 };
      const op = await ns.startOperator({ kinds: [awaitedApp], timing: slow });
      await ns.apply(app, 'web', spec);
      await ns.untilCondition(app, 'web', { status: 'False', reason: 'OutputNotReady', message: /not seen its spec/ });
      const status = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
      await ns.patchStatus(deployments, 'web', status);
      await ns.untilReady(app, 'web');
      await ns.untilObject(app, 'web', (object) => object.status.available === 1);
      await ns.patchStatus(deployments, 'web', { availableReplicas: 0 });
      const { message } = await ns.untilCondition(app, 'web', { status: 'False', reason: 'OutputNotReady' });
      expect(message).toBe(`Deployment ${ns.name}/web is not ready: 0 of 1 Pods are available.`);
      expect(outputWrites(op)).toHaveLength(3);
    }));

  test('go to another namespace only where allowed, and are found there after a restart', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const other = await cluster.namespace();
      const op = await ns.startOperator({ timing });
      await ns.apply(app, 'web', { ...spec, secretNamespace: other.name });
      const stalled = await ns.untilPhase(app, 'web', 'Stalled');
      expect(conditionOf(stalled).reason).toBe('NamespaceNotAllowed');
      expect(outputWrites(op)).toEqual([]);

      await op.restart({ settings: { apps: { namespaces: [other.name] } } });
      await ns.untilReady(app, 'web');
      const { annotations, ownerReferences } = (await other.get(secrets, 'web')).metadata;
      expect([annotations, ownerReferences]).toEqual([{ 'stateward.dev/owner': `App/${ns.name}/web` }, undefined]);
      await expectQuiet(expect, ns, op);

      await op.stop();
      await ns.apply(app, 'web', spec);
      await op.start();
      await ns.untilReady(app, 'web');
      expect([await other.readSecret('web'), await ns.readSecret('web')]).toEqual([undefined, { key: 'value' }]);
    }));

  test('outlive an owner whose policy is keep, and pass to the next of its name', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      await ready(ns);
      const { uid } = (await ns.get(deployments, 'web')).metadata;
      await ns.annotate(app, 'web', { 'stateward.dev/deletion-policy': 'keep' });
      await ns.delete(app, 'web');
      await ns.untilGone(app, 'web');
      for (const type of types) expect((await ns.get(type, 'web')).metadata.ownerReferences).toBeUndefined();
      const next = await ns.apply(app, 'web', spec);
      await ns.untilReady(app, 'web');
      expect((await ns.get(deployments, 'web')).metadata).toMatchObject({
        uid,
        ownerReferences: [{ uid: next.metadata.uid }],
      });
    }));

  test('show in plan, rbac and hand-back', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const planned = async () => {
        const [{ action, outputs }] = JSON.parse((await command(ns, 'plan', '-o', 'json')).stdout).objects;
        return [action, ...outputs.map(({ verb, kind }) => `${verb} ${kind}`)];
      };
      await ns.apply(app, 'web', spec);
      expect(await planned()).toEqual(['create', 'create Role', 'create Secret', 'create Deployment']);
      expect(await ownersOf(ns)).toEqual([]);
      await (await ready(ns)).stop();
      expect(await planned()).toEqual(['none']);
      await ns.edit(app, 'web', { image: 'web:2' });
      await ns.patch(secrets, 'web', { data: { more: 'eA==' } });
      expect(await planned()).toEqual(['update', 'update Secret', 'update Deployment']);

      const { stdout } = await startCommand([app], ['rbac']).ended;
      for (const { plural } of types) expect(stdout).toContain(`- ${plural}\n`);

      await (await ready(ns)).stop();
      expect(await command(ns, 'hand-back')).toMatchObject({ code: 0 });
      for (const type of types)
        expect((await ns.get(type, 'web')).metadata.annotations).toEqual({ 'stateward.dev/owner': 'App/web' });
    }));

  test('are taken over again after hand-back, which lists the keep that it would lose', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      await (await ready(ns)).stop();
      const { uid } = (await ns.get(deployments, 'web')).metadata;
      await ns.annotate(app, 'web', keep);
      expect(await command(ns, 'hand-back')).toMatchObject({
        code: 1,
        stdout: expect.stringMatching(/! Its outputs are to be kept/),
      });
      expect(await command(ns, 'hand-back', '--force')).toMatchObject({ code: 0 });
      await ready(ns, { image: 'web:2' });
      const deployment = await ns.get(deployments, 'web');
      expect([deployment.metadata.uid, containerOf(deployment).image]).toEqual([uid, 'web:2']);
    }));

  test('that are objects of another kind are handed back in one step', ({ expect }) => {
    const wanted = ({ metadata: { name } }) => [{ name, body: { spec: { name, size: 3 } } }];
    const kinds = [
      { ...app, owns: [...app.owns, { type: widget.type, wanted, readiness: standardReadiness }] },
      account,
      widget,
    ];
    return inWorkshop(cluster, { timing, kinds }, async ({ ns, op }) => {
      await ns.apply(app, 'web', spec);
      await ns.untilReady(app, 'web');
      await op.stop();
      const flags = [`--kubeconfig=${cluster.kubeconfig}`, `--namespace=${ns.name}`, '--confined'];
      const { code, stdout } = await startCommand(kinds, ['hand-back', '-o', 'json', ...flags]).ended;
      expect([code, JSON.parse(stdout).objects.filter(({ kind }) => kind === 'Widget').length]).toEqual([0, 1]);
      const { annotations, finalizers } = (await ns.get(widget, 'web')).metadata;
      expect([annotations, finalizers]).toEqual([{ 'stateward.dev/owner': 'App/web' }, undefined]);
    });
  });

  test.for([
    ['is still there', false],
    ['has gone', true],
  ])('are kept under a keep that the watch has missed, when their owner %s', ([, isGone], { expect }) =>
    cluster.inNamespace(async (ns) => {
      const op = await ready(ns);
      // The watch shows the deletion and nothing after it. The read of the CRD comes between that and the release.
      op.watches.tamper((event) =>
        event.object.metadata.annotations?.['stateward.dev/deletion-policy'] ? [] : [event],
      );
      op.faults.fail({ kind: 'App', status: true });
      const crdRead = op.faults.hold({ kind: 'CustomResourceDefinition' });
      await ns.delete(app, 'web');
      await crdRead.hit();
      await ns.annotate(app, 'web', keep);
      if (isGone) await ns.patch(app, 'web', { metadata: { finalizers: null } });
      crdRead.clear();
      await ns.until('the release', () => op.statesOf('App', 'web').includes('Finalized'));
      expect([await ns.find(app, 'web'), await ownersOf(ns)]).toEqual([undefined, ['App/web', 'App/web', 'App/web']]);
    }),
  );

  test('are not pruned for an edit that was reverted without the watch showing it', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const wanted = ({ spec: { image } }) => [{ name: image, body: { stringData: { image } } }];
      const op = await ready(
        ns,
        { image: 'one' },
        { kinds: [{ ...app, owns: [{ type: secrets, wanted }, app.owns[2]] }] },
      );
      const { uid } = (await ns.get(secrets, 'one')).metadata;
      const create = op.faults.hold({ verb: 'create', kind: 'Secret' });
      await ns.edit(app, 'web', { image: 'two' });
      await create.hit();
      op.watches.tamper((event) => (event.object.kind === 'App' ? [] : [event]));
      await ns.edit(app, 'web', { image: 'one' });
      create.clear();
      await ns.untilReady(app, 'web');
      expect((await ns.list(secrets)).map(({ metadata }) => metadata.uid)).toEqual([uid]);
    }));

  test('that are objects of another kind keep their own finalizer, so their resources are deleted', ({ expect }) => {
    const wanted = ({ metadata: { name } }) => [{ name, body: { spec: { name, size: 3 } } }];
    const parent = { ...app, owns: [...app.owns, { type: widget.type, wanted, readiness: standardReadiness }] };
    return inWorkshop(cluster, { timing, kinds: [parent, account, widget] }, async ({ ns, server }) => {
      await ns.apply(app, 'web', spec);
      await ns.untilReady(app, 'web');
      expect(server.all).toMatchObject([{ name: 'web', size: 3 }]);
      expect((await ns.get(widget, 'web')).metadata.finalizers).toEqual(['stateward.dev/finalizer']);
      await ns.delete(app, 'web');
      await ns.untilGone(widget, 'web');
      expect(server.all).toEqual([]);
    });
  });

  test('of one type cannot be declared twice', ({ expect }) =>
    cluster.inNamespace(async (ns) => {
      const kinds = [{ ...app, outputs: app.owns[1] }];
      await expect(ns.startOperator({ kinds })).rejects.toThrow('App declares secrets as outputs twice');
    }));
});

describeLifecycle(app, {
  stage: () => ({
    name: 'web',
    original: { spec },
    edited: { spec: { image: 'web:2', data: { other: 'value' } } },
    invalid: { image: 'not an image' },
    outputs: types.map((type) => ({ type, name: 'web' })),
  }),
});
