import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { bundleCommand } from '../../../scripts/build/bundle.ts';
import { packageFile } from '../../../src/package-files.ts';
import { until } from '../../../src/testing/index.ts';
import { type Child, runChild, startChild } from '../../../src/local-servers/index.ts';
import { startRelay } from '../../support/vault/relay.ts';
import { AES, Engine, FINALIZER, Key, openVaultBench } from '../../support/vault/scenario.ts';
import { rbacType, serviceAccountToken } from '../../support/vault/service-account.ts';

const folder = packageFile(`node_modules/.cache/run-${randomUUID()}`);
const bin = `${folder}/stateward.js`;
const [{ cluster, admin, token }] = await Promise.all([openVaultBench({ crds: [] }), bundleCommand(folder)]);
const plane = cluster.controlPlane!;
const children: Child[] = [];
afterAll(async () => {
  await Promise.all(children.map((child) => child.kill()));
  await rm(folder, { recursive: true });
});

/** The real, bundled operator in a process of its own, for one namespace. */
function run(ns, args: string[] = [], env = {}) {
  const child = startChild(process.execPath, [bin, 'run', '--providers=vault', `--namespace=${ns.name}`, ...args], {
    env: { KUBECONFIG: cluster.kubeconfig, VAULT_ADDR: admin.address, VAULT_TOKEN: token, ...env },
  });
  children.push(child);
  const untilSaid = (pattern: RegExp) =>
    until(`the log to match ${pattern}`, () => pattern.exec(child.output()), { explain: () => child.output() });
  const lines = () =>
    child
      .output()
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { ...child, untilSaid, lines };
}

async function behindRelay(onTestFinished) {
  const [ns, relay] = await Promise.all([cluster.namespace(), startRelay(admin.address)]);
  onTestFinished(() => relay.stop());
  return {
    ns,
    relay,
    vault: admin.of(ns.name),
    start: (...args: string[]) => run(ns, args, { VAULT_ADDR: relay.url }),
  };
}

test('it names a missing CRD, and starts work once `crds` has been applied', async ({ expect }) => {
  const ns = await cluster.namespace();
  const operator = run(ns);
  await operator.untilSaid(/CRD vaulttransitengines.heist.youniqx.com is not installed/);
  const printed = await runChild(process.execPath, [bin, 'crds', '--providers', 'vault']);
  await cluster.installCrds(parseAllDocuments(printed).map((document) => document.toJS()));
  await ns.apply(Engine, 'e', {});
  const { metadata } = await ns.untilReady(Engine, 'e');
  expect(await operator.terminate(60_000)).toEqual({ code: 0, signal: null });
  expect(operator.lines()).toContainEqual(
    expect.objectContaining({
      level: 'info',
      kind: 'VaultTransitEngine',
      namespace: ns.name,
      name: 'e',
      uid: metadata.uid,
      state: 'Idle',
    }),
  );
  expect(operator.lines()).toContainEqual(
    expect.objectContaining({ level: 'warn', msg: expect.stringMatching(/^Isolation is off/) }),
  );
  expect(operator.output()).not.toContain(token);
});

describe.concurrent('with its CRDs', () => {
  beforeAll(() => cluster.installCrds());

  test('kill -9 during each create and each delete duplicates and leaks nothing', async ({
    expect,
    onTestFinished,
  }) => {
    const { ns, relay, vault, start } = await behindRelay(onTestFinished);
    const [mounting, making] = [/^POST .*mounts.*\/e$/, /^POST .*\/keys\/k$/];
    async function killAfter(call: RegExp) {
      const withheld = relay.withhold(call);
      const operator = start('--adoption=explicit');
      await withheld;
      expect(await operator.kill()).toMatchObject({ signal: 'SIGKILL' });
    }

    await Promise.all([ns.apply(Engine, 'e', {}), ns.apply(Key, 'k', AES)]);
    await killAfter(mounting);
    await killAfter(making);
    const isIntact = await vault.witness('e', 'k');
    const deletingKey = relay.withhold(/^DELETE .*\/keys\/k$/);
    const operator = start('--adoption=explicit');
    await ns.untilReady(Key, 'k');
    expect([relay.count(mounting), relay.count(making), await isIntact()]).toEqual([1, 1, true]);
    expect(await vault.contents()).toHaveLength(9);

    await Promise.all([ns.delete(Engine, 'e'), ns.delete(Key, 'k')]);
    await deletingKey;
    await operator.kill();
    await killAfter(/^DELETE .*mounts/);
    expect((await ns.get(Engine, 'e')).metadata.finalizers).toEqual([FINALIZER]);
    const last = start();
    await ns.untilGone(Engine, 'e');
    expect([await ns.find(Key, 'k'), await vault.contents()]).toEqual([undefined, []]);
    await last.kill();
  });

  test('SIGTERM lets a create finish, starts no other, and exits with 0', async ({ expect, onTestFinished }) => {
    const { ns, relay, vault, start } = await behindRelay(onTestFinished);
    const withheld = relay.withhold(/^POST .*\/keys\/k$/);
    await Promise.all([ns.apply(Engine, 'e', {}), ns.apply(Key, 'k', AES)]);
    const operator = start('--health-address=127.0.0.1:0', '--shutdown-timeout=2m');
    const [, address] = await operator.untilSaid(/"address":"([^"]+)"/);
    const release = await withheld;
    expect((await fetch(`http://${address}/readyz`)).status).toBe(200);

    const exit = operator.terminate(100_000);
    await operator.untilSaid(/Stopping/);
    await ns.apply(Engine, 'late', {});
    expect((await fetch(`http://${address}/readyz`)).status).toBe(503);
    release();
    expect(await exit).toEqual({ code: 0, signal: null });
    expect([await vault.mount('late'), (await vault.contents()).length]).toEqual([undefined, 9]);
  });

  test('SIGTERM does not wait past its deadline for a call that hangs', async ({ expect, onTestFinished }) => {
    const { ns, relay, start } = await behindRelay(onTestFinished);
    const withheld = relay.withhold(/^POST /);
    await ns.apply(Engine, 'e', {});
    const operator = start('--shutdown-timeout=200ms');
    await withheld;
    expect(await operator.terminate(100_000)).toEqual({ code: 0, signal: null });
    expect(operator.output()).not.toContain('no answer within');
    expect((await ns.get(Engine, 'e')).metadata.finalizers).toEqual([FINALIZER]);
  });

  test('it names each RBAC right that it lacks, and carries on once it is granted', async ({ expect }) => {
    const ns = await cluster.namespace();
    await cluster.kube.create(rbacType('ClusterRole'), undefined, { metadata: { name: ns.name } });
    const grant = (resources: string[], verbs: string[]) =>
      cluster.kube.patch(
        rbacType('ClusterRole'),
        { name: ns.name },
        {
          rules: [{ apiGroups: ['heist.youniqx.com'], resources, verbs }],
        },
      );
    const env = {
      KUBECONFIG: await plane.writeKubeconfig({ token: await serviceAccountToken(cluster, ns.name, 'op', ns.name) }),
    };
    await ns.apply(Engine, 'e', {});

    const unnamed = run(ns, [], env);
    expect(await unnamed.exited).toMatchObject({ code: 1 });
    expect(unnamed.output()).toMatch(/\nerror: .*"get" on the resource "namespaces".*--installation\.\n$/);

    const operator = run(ns, ['--installation=test'], env);
    const plurals = [Engine.type.plural, Key.type.plural];
    await operator.untilSaid(/verb \\"list\\" on the resource \\"vaulttransitengines\\"/);
    await grant(plurals, ['get', 'list', 'watch']);
    await operator.untilSaid(/verb \\"patch\\" on the resource \\"vaulttransitengines\\"/);
    expect(await admin.of(ns.name).contents()).toEqual([]);
    await grant(plurals, ['get', 'list', 'watch', 'patch']);
    await operator.untilSaid(/verb \\"patch\\" on the resource \\"vaulttransitengines\/status\\"/);
    await grant([...plurals, ...plurals.map((plural) => `${plural}/status`)], ['get', 'list', 'watch', 'patch']);
    await ns.untilReady(Engine, 'e');
    await operator.kill();
    expect(operator.output()).not.toMatch(/\bat .*\.js:\d+/);
  });
});

test('it outlasts a crash of the API server in the middle of a create', async ({ expect, onTestFinished }) => {
  await cluster.installCrds();
  const { ns, relay, vault, start } = await behindRelay(onTestFinished);
  const making = /^POST .*\/keys\/k$/;
  const withheld = relay.withhold(making);
  await Promise.all([ns.apply(Engine, 'e', {}), ns.apply(Engine, 'old', {}), ns.apply(Key, 'k', AES)]);
  const operator = start();
  const release = await withheld;
  await ns.untilReady(Engine, 'old');

  await plane.killApiServer();
  release();
  await operator.untilSaid(/Cannot patch vaulttransitkeys/);
  await plane.startApiServer();
  await until('the CRDs to be served', () => Promise.all([ns.get(Engine, 'e'), ns.get(Key, 'k')]).catch(() => false));
  await Promise.all([ns.delete(Engine, 'old'), ns.apply(Engine, 'new', {})]);
  await Promise.all([ns.untilReady(Key, 'k'), ns.untilReady(Engine, 'new'), ns.untilGone(Engine, 'old')]);
  expect([relay.count(making), await vault.mount('old')]).toEqual([1, undefined]);
  expect(await operator.terminate(60_000)).toEqual({ code: 0, signal: null });
});

test('with --isolation, it says so at the start and refuses a namespace that is not listed', async ({ expect }) => {
  const ns = await cluster.namespace();
  const operator = run(ns, ['--isolation', '--operator-credentials-for=vault:platform']);
  await ns.apply(Engine, 'e', {});
  await ns.untilCondition(Engine, 'e', { reason: 'NotGranted' });
  await operator.terminate(60_000);
  expect(operator.lines().filter(({ msg }) => msg.startsWith('Isolation is'))).toMatchObject([
    { level: 'info', msg: 'Isolation is on', operatorCredentialsFor: ['vault:platform'] },
  ]);
});
