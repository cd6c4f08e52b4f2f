import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { secrets } from '../../../src/index.ts';
import { openCluster } from '../../../src/testing/index.ts';
import { createScratchFolder, freePort } from '../../../src/local-servers/index.ts';
import { crdsOf } from '../../../src/manifests/crd.ts';
import { kubeconfigWith } from '../../support/kubernetes/restricted.ts';
import { startCommand } from '../../support/command-line.ts';
import { account, inWorkshop, noTimers, TOKEN, widget, widgetKinds } from '../../support/widgets.ts';

const [cluster, scratch] = await Promise.all([openCluster({ kinds: widgetKinds }), createScratchFolder('views')]);
afterAll(() => Promise.all([cluster.close(), scratch.remove()]));

const start = (ns, args, options = {}) =>
  startCommand(
    widgetKinds,
    [...args, `--kubeconfig=${cluster.kubeconfig}`, `--namespace=${ns.name}`, '--confined'],
    options,
  );
const run = (ns, args, options?) => start(ns, args, options).ended;
const manifest = (kind, name, spec) => ({ apiVersion: 'test.stateward.dev/v1', kind, metadata: { name }, spec });
const stored = (name, size = 1) => ({ name, size, material: 'wood' });

async function fileOf(ns, objects) {
  const file = join(scratch.path, `${ns.name}.yaml`);
  await writeFile(file, objects.map((object) => stringify(object)).join('---\n'));
  return file;
}

/** Runs `plan`, and fails if it changed anything in the namespace or at the provider. */
async function plan({ ns, server }, expect, args = []) {
  const versions = async () =>
    (await Promise.all([...widgetKinds, secrets].map((kind) => ns.list(kind)))).flat().map((it) => it.metadata);
  const before = [await versions(), await ns.events(), server.log.length];
  const result = await run(ns, ['plan', ...args]);
  expect([await versions(), await ns.events()]).toEqual(before.slice(0, 2));
  expect(server.log.slice(before[2]).filter(({ method }) => method !== 'GET')).toEqual([]);
  return result;
}
const actionsIn = ({ stdout }) =>
  Object.fromEntries(JSON.parse(stdout).objects.map(({ name, action }) => [name, action]));

describe.concurrent('plan', () => {
  test("says what would happen to each of the cluster's objects, and changes nothing", ({ expect }) =>
    inWorkshop(cluster, noTimers, async (shop) => {
      const { ns, op, server, ready } = shop;
      await Promise.all(['same', 'edited', 'recast', 'doomed', 'kept'].map((name) => ready(name)));
      await op.stop();
      server.all.push(stored('found'), stored('differs', 9));
      await ns.edit(widget, 'edited', { size: 2 });
      await ns.edit(widget, 'recast', { material: 'steel' });
      await ns.edit(widget, 'kept', { policy: 'keep' });
      await Promise.all([ns.delete(widget, 'doomed'), ns.delete(widget, 'kept')]);
      for (const name of ['new', 'differs']) await ns.apply(widget, name, { name });
      await ns.apply(widget, 'found', { name: 'found', note: 'x' });
      await ns.apply(widget, 'twin', { name: 'same' });
      await ns.apply(widget, 'lonely', { name: 'lonely', account: 'none' });

      const json = await plan(shop, expect, ['-o', 'json', '--exit-code']);
      expect(actionsIn(json)).toEqual({
        main: 'none',
        same: 'none',
        edited: 'update',
        recast: 'refuse',
        doomed: 'delete',
        kept: 'keep',
        new: 'create',
        found: 'adopt',
        differs: 'update',
        twin: 'refuse',
        lonely: 'wait',
      });
      expect([json.code, json.stderr]).toEqual([3, '']);

      const { code, stdout } = await plan(shop, expect);
      expect(code).toBe(0);
      expect(stdout).toContain(`~ Widget ${ns.name}/differs would be adopted and updated\n    size: 9 -> 1\n`);
      expect(stdout).toContain(`= Widget ${ns.name}/found would be adopted as it is\n    create Secret found-note\n`);
      expect(stdout).toMatch(/recast would be refused\n {4}ImmutableField: spec\.material/);
      expect(stdout).toMatch(
        /Plan: 1 to create, 2 to update, 1 to adopt, 1 to delete, 1 to keep, 2 refused, 1 waiting, 2 unchanged\.\n$/,
      );
    }));

  test('takes manifests that are not applied, with their own connection and Secret', ({ expect }) =>
    inWorkshop(cluster, noTimers, async (shop) => {
      const { ns, op, server, ready } = shop;
      await Promise.all([ready('live'), ready('unlisted')]);
      await op.stop();
      server.all.push(stored('found'));
      const file = await fileOf(ns, [
        manifest('Widget', 'new', { name: 'new', account: 'second', size: 3 }),
        manifest('Widget', 'found', { name: 'found', account: 'second' }),
        manifest('Widget', 'live', { name: 'live', size: 5 }),
        manifest('Account', 'second', { url: server.url, secret: 'unapplied' }),
        { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'unapplied' }, stringData: { token: TOKEN } },
        { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'other' } },
        manifest('widget', 'typo', {}),
      ]);
      const result = await plan(shop, expect, ['-f', file, '-o', 'json']);
      expect(result.stderr).toBe(
        `warning: ${file}:46: test.stateward.dev/v1 widget is not planned. Did you mean test.stateward.dev/v1 Widget?\n`,
      );
      expect(actionsIn(result)).toEqual({ second: 'none', new: 'create', found: 'adopt', live: 'update' });
      expect(JSON.parse(result.stdout).objects.find(({ name }) => name === 'live')).toMatchObject({
        source: `${file}:18`,
        changes: [{ field: 'size', from: 1, to: 5 }],
      });
      expect(actionsIn(await plan(shop, expect, ['-f', file, '-o', 'json', '--adoption=explicit'])).found).toBe(
        'refuse',
      );
    }));

  test('names a mistyped field whatever the action, unless it is acknowledged', ({ expect }) =>
    inWorkshop(cluster, noTimers, async (shop) => {
      await Promise.all([shop.ready('same'), shop.ready('edited')]);
      await shop.op.stop();
      const same = manifest('Widget', 'same', { name: 'same', szie: 2 });
      const file = await fileOf(shop.ns, [
        same,
        manifest('Widget', 'edited', { name: 'edited', size: 2, szie: 2 }),
        manifest('Widget', 'new', { name: 'new', szie: 2 }),
      ]);
      const { objects } = JSON.parse((await plan(shop, expect, ['-f', file, '-o', 'json'])).stdout);
      expect(objects.map(({ action, unapplied }) => [action, unapplied])).toEqual([
        ['update', ['szie']],
        ['create', ['szie']],
        ['none', ['szie']],
      ]);
      expect((await plan(shop, expect, ['-f', file])).stdout).toContain('size: 1 -> 2\n    szie: not applied');

      const codeFor = async (object) =>
        (await plan(shop, expect, ['--exit-code', '-f', await fileOf(shop.ns, [object])])).code;
      expect(await codeFor(same)).toBe(3);
      const annotations = { 'stateward.dev/ignore-fields': 'szie' };
      expect(await codeFor({ ...same, metadata: { name: 'same', annotations } })).toBe(0);
    }));

  test('exits 0 under --exit-code when nothing would change, and 1 when a provider cannot be read', ({ expect }) =>
    inWorkshop(cluster, noTimers, async (shop) => {
      await shop.ready('a');
      await shop.op.stop();
      expect(await plan(shop, expect, ['--exit-code'])).toEqual({
        code: 0,
        stdout: 'Plan: 2 unchanged.\n',
        stderr: '',
      });
      await shop.server.stop();
      const { code, stdout } = await plan(shop, expect, ['--exit-code']);
      expect([code, stdout]).toEqual([1, expect.stringMatching(/a could not be planned\n.*ECONNREFUSED/)]);
    }));
});

describe.concurrent('status', () => {
  test('shows the tree, with the root cause of what is not Ready', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, ready }) => {
      await ready('a');
      await ns.apply(account, 'paused', { url: 'x' }, { annotations: { 'stateward.dev/management': 'paused' } });
      await ns.untilPhase(account, 'paused', 'Suspended');
      await ns.apply(widget, 'b', { name: 'b', account: 'paused' });
      await ns.apply(widget, 'c', { name: 'c', account: 'none' });
      await Promise.all([ns.untilPhase(widget, 'b', 'Pending'), ns.untilPhase(widget, 'c', 'Pending')]);
      const { code, stdout } = await run(ns, ['status']);
      expect(code).toBe(0);
      expect(stdout.replaceAll(ns.name, 'ns').split('\n')).toEqual([
        'Account ns/main  Ready',
        '└─ Widget ns/a  Ready',
        'Account ns/none  Missing',
        '│   NotFound: It is referred to, and does not exist.',
        '└─ Widget ns/c  Pending',
        '       DependencyMissing: Account ns/none does not exist.',
        '       Root cause: Account ns/none: It is referred to, and does not exist.',
        'Account ns/paused  Suspended',
        '│   Paused: Paused by stateward.dev/management. Remove it to go on.',
        '└─ Widget ns/b  Pending',
        '       DependencyNotReady: Waiting for Account ns/paused to become Ready.',
        '       Root cause: Account ns/paused: Paused by stateward.dev/management. Remove it to go on.',
        '',
        '2 of 6 Ready.',
        '',
      ]);
      const { objects } = JSON.parse((await run(ns, ['status', 'widgets/b', '-o', 'json'])).stdout);
      expect(objects.map(({ name, rootCause }) => [name, rootCause])).toEqual([
        ['paused', `Account/${ns.name}/paused`],
        ['b', `Account/${ns.name}/paused`],
      ]);
      expect((await run(ns, ['status'], { isTTY: true })).stdout).toContain('\u001b[32mReady');
      expect((await run(ns, ['status'], { isTTY: true, env: { NO_COLOR: '1' } })).stdout).toBe(stdout);
      expect(await run(ns, ['status', 'widget/z'])).toMatchObject({ code: 1, stderr: 'error: There is no widget/z\n' });
      expect(await run(ns, ['status', 'widget', 'b'])).toEqual(await run(ns, ['status', 'widget/b']));
      expect(await run(ns, ['status', 'widget/a', 'widget/b'])).toMatchObject({ code: 2 });
      const everywhere = ['status', `widget/${ns.name}/a`, `--kubeconfig=${cluster.kubeconfig}`, '-n', 'other', '-A'];
      expect((await startCommand(widgetKinds, everywhere).ended).stdout).toContain(`Widget ${ns.name}/a  Ready`);
      expect(await run(ns, ['status', 'gadget/a'])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('Account, Widget'),
      });
    }));

  test('counts the objects of kinds that it does not serve, and names those that are being deleted', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, ready }) => {
      const gadget = { ...widget, type: { ...widget.type, kind: 'UnservedGadget', plural: 'unservedgadgets' } };
      await cluster.installCrds(crdsOf([gadget]));
      await ready('a');
      await ns.apply(gadget, 'idle', { name: 'idle' });
      await ns.apply(gadget, 'stuck', { name: 'stuck' }, { finalizers: ['example.com/finalizer'] });
      await ns.delete(gadget, 'stuck');
      expect((await run(ns, ['status'])).stdout.split('\n').slice(-4)).toEqual([
        '2 of 2 Ready, and 2 more are of kinds that are not served:',
        `  UnservedGadget: 2, of which 1 being deleted: ${ns.name}/stuck`,
        'Nothing reconciles or finalizes these unless their own operator is running.',
        '',
      ]);
      expect(JSON.parse((await run(ns, ['status', '-o', 'json'])).stdout).unserved).toEqual([
        { kind: 'UnservedGadget', group: 'test.stateward.dev', count: 2, deleting: [`${ns.name}/stuck`] },
      ]);
      expect((await run(ns, ['status', 'widget/a'])).stdout).toMatch(/\n2 of 2 Ready\.\n$/);
    }));

  test('says so when it may not look for kinds that it does not serve', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns }) => {
      const rules = [{ apiGroups: [widget.type.group], resources: ['*'], verbs: ['list', 'watch'] }];
      const kubeconfig = await kubeconfigWith(cluster, ns, rules, scratch.path);
      const args = ['status', `--kubeconfig=${kubeconfig}`, '-n', ns.name, '--confined'];
      const { code, stdout } = await startCommand(widgetKinds, args).ended;
      expect([code, stdout]).toEqual([
        0,
        expect.stringMatching(/1 of 1 Ready\.\nThere may be .*customresourcedefinitions/),
      ]);
    }));

  test('--watch prints each change until it is interrupted', ({ expect }) =>
    inWorkshop(cluster, noTimers, async ({ ns, op, ready }) => {
      await ready('a');
      await op.stop();
      const { output, ended } = start(ns, ['status', '--watch']);
      await expect.poll(() => output.stdout).toContain('2 of 2 Ready');
      await ns.edit(widget, 'a', { size: 2 });
      await expect.poll(() => output.stdout).toContain('No operator has answered');
      process.listeners('SIGINT').at(-1)('SIGINT');
      expect((await ended).code).toBe(0);
    }));
});

test('neither shows a credential, or lets text steer the terminal', ({ expect }) =>
  inWorkshop(cluster, noTimers, async ({ ns, server }) => {
    const planted = ['planted-inline-token', 'planted-secret-token', 'planted-file-token'];
    await ns.secret('wrong', { token: planted[1] });
    await ns.apply(account, 'inline', { url: server.url, token: planted[0] });
    await ns.apply(account, 'wrong', { url: server.url, secret: 'wrong' });
    await ns.apply(account, 'escape', { url: server.url, secret: 'token' });
    await ns.apply(widget, 'escape', { name: 'e', account: '\u001b[2Jx' });
    for (const name of ['inline', 'wrong']) {
      await ns.apply(widget, name, { name, account: name });
      await ns.untilCondition(widget, name, { message: /is not known/ });
    }
    const file = await fileOf(ns, [
      manifest('Account', 'file', { url: server.url, token: planted[2] }),
      manifest('Widget', 'file', { name: 'file', account: 'file' }),
    ]);
    for (const command of [['plan'], ['plan', '-f', file], ['status']]) {
      for (const format of ['text', 'json']) {
        const { stdout, stderr } = await run(ns, [...command, '-o', format, '--log-level=trace']);
        expect(stdout).toContain('[hidden] is not known');
        for (const text of [...planted, TOKEN, '\u001b']) expect(stdout + stderr).not.toContain(text);
      }
    }
  }));

test.for(['plan', 'status'])('%s fails at once when the API server is down', async (command, { expect }) => {
  const file = join(scratch.path, `${command}.kubeconfig`);
  const clusters = [{ name: 'c', cluster: { server: `https://127.0.0.1:${await freePort()}` } }];
  const contexts = [{ name: 'c', context: { cluster: 'c', user: 'u' } }];
  await writeFile(
    file,
    stringify({ clusters, contexts, users: [{ name: 'u', user: { token: 't' } }], 'current-context': 'c' }),
  );
  const { code, stderr } = await startCommand(widgetKinds, [command, `--kubeconfig=${file}`]).ended;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*ECONNREFUSED.*\n$/)]);
});

test('--context chooses the cluster, and the namespace of manifests that name none', ({ expect }) =>
  cluster.inNamespace(async (ns) => {
    const config = parse(await readFile(cluster.kubeconfig, 'utf8'));
    const { context } = config.contexts[0];
    config.clusters.push({ name: 'down', cluster: { server: `https://127.0.0.1:${await freePort()}` } });
    config.contexts = [
      { name: config['current-context'], context: { ...context, cluster: 'down' } },
      { name: 'up', context: { ...context, namespace: ns.name } },
    ];
    const file = join(scratch.path, 'two.kubeconfig');
    await writeFile(file, stringify(config));
    const args = ['plan', '-f', await fileOf(ns, [manifest('Widget', 'a', {})]), `--kubeconfig=${file}`];
    expect((await startCommand(widgetKinds, args).ended).stderr).toContain('ECONNREFUSED');
    const { stdout, stderr } = await startCommand(widgetKinds, [...args, '--context=up']).ended;
    expect(stdout, stderr).toContain(`Widget ${ns.name}/a`);
  }));
