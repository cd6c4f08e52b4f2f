// The runtime's rules, with kinds that know nothing about isolation mode.
import { afterAll, describe, test } from 'vitest';
import { z } from 'zod';
import { defineKind, defineKubernetesKind, defineReferenceKind, secrets } from '../../../src/index.ts';
import { openCluster, statusOf } from '../../../src/testing/index.ts';
import { startCommand } from '../../support/command-line.ts';
import { GRANT, twoTeams } from '../../support/isolation.ts';
import { account, startWidgets, TOKEN, widget } from '../../support/widgets.ts';

const key = z.object({ name: z.string(), namespace: z.string().optional() });
const spec = widget.spec.extend({ accountRef: key });

/** A widget whose account, and with it the account's Secret, may be in another namespace. */
const remote = defineKind({
  ...widget,
  type: { ...widget.type, kind: 'RemoteWidget', plural: 'remotewidgets' },
  spec,
  target: spec.pick({ name: true, accountRef: true }),
  references: ({ spec }) => [{ kind: account, ...spec.accountRef }],
  connect(context) {
    const found = context.get(account, context.target.accountRef);
    const secret = ({ name }) => context.secret({ name, namespace: found.metadata.namespace });
    return widget.connect({ ...context, get: () => found, secret });
  },
});

const clusterWide = {
  ...remote,
  type: { ...widget.type, kind: 'ClusterWidget', plural: 'clusterwidgets', scope: 'Cluster' },
};

/** Shows in its status which accounts it can list and find. */
const survey = defineReferenceKind({
  provider: widget.provider,
  type: { ...widget.type, kind: 'Survey', plural: 'surveys' },
  description: 'Looks for accounts.',
  spec: key,
  statusFields: z.object({ listed: z.number(), found: z.boolean() }),
  probe: async ({ list, find, spec }) => ({
    fields: { listed: list(account).length, found: find(account, spec) !== undefined },
  }),
});

/** Shows in its status whether it can read a Secret as if that were its output. */
const peek = defineKubernetesKind({
  provider: widget.provider,
  type: { ...widget.type, kind: 'Peek', plural: 'peeks' },
  description: 'Reads a Secret.',
  spec: key,
  statusFields: z.object({ found: z.boolean() }),
  owns: [{ type: secrets, wanted: () => [] }],
  status: async ({ readOutput, spec }) => ({ fields: { found: (await readOutput(spec.name, spec)) !== undefined } }),
});

const kinds = [account, remote, survey, peek];
const cluster = await openCluster({ kinds });
afterAll(cluster.close);
/** Its operators watch every namespace, as a cluster-scoped kind requires. */
const unconfined = await openCluster({ kinds: [account, clusterWide] });
afterAll(unconfined.close);

async function stage(context) {
  const [teams, server] = await Promise.all([twoTeams(cluster, context), startWidgets()]);
  context.onTestFinished(() => server.stop());
  const { owner, guest, grant, start } = teams;
  const op = await start({}, ['*']);
  const makeAccount = (ns = owner) => ns.apply(account, 'main', { url: server.url, secret: 'token' });
  const makeWidget = () => guest.apply(remote, 'w', { name: 'w', accountRef: { name: 'main', namespace: owner.name } });
  async function granted() {
    await Promise.all([makeAccount(), owner.secret('token', { token: TOKEN })]);
    await Promise.all([grant(account, 'main'), grant(secrets, 'token'), makeWidget()]);
    await guest.untilReady(remote, 'w');
  }
  return { ...teams, op, server, makeAccount, makeWidget, granted };
}

describe.concurrent('isolation mode', () => {
  test('needs a grant on the parent and on its Secret, and says the same whether they exist or not', async (context) => {
    const { owner, guest, op, server, grant, withdraw, refused, makeAccount, makeWidget } = await stage(context);
    await makeWidget();
    for (const [kind, name, message, make] of [
      [account, 'main', /^Account \S+\/main is not granted/, makeAccount],
      [secrets, 'token', /^Secret \S+\/token is not granted/, () => owner.secret('token', { token: TOKEN })],
    ]) {
      await refused(remote, 'w', message);
      const whileAbsent = await guest.get(remote, 'w');
      await Promise.all([op.untilLooked('RemoteWidget', 'w'), make()]);
      context.expect(await guest.get(remote, 'w')).toEqual(whileAbsent);
      context.expect([server.log, whileAbsent.metadata.finalizers]).toEqual([[], undefined]);
      await grant(kind, name);
    }
    await guest.untilReady(remote, 'w');

    await withdraw(secrets, 'token');
    await refused(remote, 'w', /^Secret/);
    const calls = server.log.length;
    await guest.edit(remote, 'w', { size: 2 });
    await guest.untilPhase(remote, 'w', 'Pending');
    context.expect(server.log).toHaveLength(calls);
    await grant(secrets, 'token');
    await guest.untilReady(remote, 'w');
    context.expect(server.all).toMatchObject([{ size: 2 }]);
  });

  test('holds a deletion without a grant, says so, and finishes it when the grant is back', async (context) => {
    const { guest, server, grant, withdraw, refused, granted } = await stage(context);
    await granted();
    await withdraw(secrets, 'token');
    await refused(remote, 'w', /^Secret/);
    const calls = server.log.length;
    await guest.delete(remote, 'w');
    await refused(remote, 'w', /allow-namespaces.*deletion-policy=keep/);
    context.expect([server.log.length, server.names()]).toEqual([calls, ['w']]);
    await grant(secrets, 'token');
    await guest.untilGone(remote, 'w');
    context.expect(server.names()).toEqual([]);
  });

  test('never deletes with borrowed credentials after the spec has stopped naming them', async (context) => {
    const { guest, server, withdraw, granted, makeAccount } = await stage(context);
    await granted();
    await withdraw(secrets, 'token');
    await makeAccount(guest);
    await guest.edit(remote, 'w', { accountRef: { namespace: guest.name } });
    await guest.delete(remote, 'w');
    await guest.untilCondition(remote, 'w', { reason: 'DependencyMissing', message: /deletion-policy=keep/ });
    await guest.annotate(remote, 'w', { 'stateward.dev/deletion-policy': 'keep' });
    await guest.untilGone(remote, 'w');
    await guest.until('an Event', async () => (await guest.events(remote)).some((it) => /was kept/.test(it.message)));
    context.expect(server.names()).toEqual(['w']);
  });

  test("still deletes with the team's own credentials after their Secret has gone", async (context) => {
    const { guest, server, makeAccount } = await stage(context);
    await Promise.all([guest.secret('token', { token: TOKEN }), makeAccount(guest)]);
    await guest.apply(remote, 'w', { name: 'w', accountRef: { name: 'main' } });
    await guest.untilReady(remote, 'w');
    await guest.delete(secrets, 'token');
    await guest.untilCondition(remote, 'w', { reason: 'DependencyMissing' });
    await guest.delete(remote, 'w');
    await guest.untilGone(remote, 'w');
    context.expect(server.names()).toEqual([]);
  });

  test.for([
    ['Secret', secrets, 'token'],
    ['Account', account, 'main'],
  ] as const)(
    'deletes nothing after a withdrawal on the %s that the watch has missed',
    async ([type, kind, name], context) => {
      const { owner, guest, op, server, withdraw, refused, granted } = await stage(context);
      await granted();
      op.watches.tamper((event) => (event.object?.metadata?.namespace === owner.name ? [] : [event]));
      await withdraw(kind, name);
      await guest.delete(remote, 'w');
      await refused(remote, 'w', new RegExp(`^${type}`));
      context.expect(server.names()).toEqual(['w']);
    },
  );

  test("lets a child hold its parent's deletion only while it has the grant", async (context) => {
    const { owner, guest, server, withdraw, granted } = await stage(context);
    await granted();
    // A paused object is never refused, and so keeps the access that it had proven.
    await guest.annotate(remote, 'w', { 'stateward.dev/management': 'paused' });
    await guest.untilPhase(remote, 'w', 'Suspended');
    await owner.delete(account, 'main');
    await owner.untilCondition(account, 'main', { reason: 'InUse' });
    await withdraw(account, 'main');
    await owner.untilGone(account, 'main');
    context.expect(server.names()).toEqual(['w']);
  });

  test('hides what is not granted from list and find', async (context) => {
    const { owner, guest, grant, makeAccount } = await stage(context);
    await makeAccount();
    await owner.untilReady(account, 'main');
    await guest.apply(survey, 's', { name: 'main', namespace: owner.name });
    context.expect(statusOf(await guest.untilReady(survey, 's'))).toMatchObject({ listed: 0, found: false });
    await grant(account, 'main');
    await guest.untilObject(survey, 's', ({ status }) => status.listed === 1 && status.found);
  });

  test("needs a grant to read another namespace's Secret as an output", async (context) => {
    const { owner, guest, grant, refused } = await stage(context);
    await owner.secret('token', { token: TOKEN });
    await guest.apply(peek, 'p', { name: 'token', namespace: owner.name });
    await refused(peek, 'p', /^Secret \S+\/token is not granted/);
    await grant(secrets, 'token');
    context.expect(statusOf(await guest.untilReady(peek, 'p'))).toMatchObject({ found: true });
  });

  test('reads only its own outputs without a grant, in a namespace that is declared for them', async (context) => {
    const { owner, guest, start, grant, refused } = await twoTeams(cluster, context);
    const wanted = () => [{ name: 'own', namespace: owner.name, body: {} }];
    await start({ kinds: [{ ...peek, owns: [{ type: secrets, namespaces: () => [owner.name], wanted }] }] }, ['*']);
    await owner.secret('token', { token: TOKEN });
    await guest.apply(peek, 'p', { name: 'own', namespace: owner.name });
    await guest.untilReady(peek, 'p');
    await guest.nudge(peek, 'p');
    await guest.untilObject(peek, 'p', ({ status }) => status.found);
    await guest.edit(peek, 'p', { name: 'token' });
    await refused(peek, 'p', /^Secret \S+\/token is not granted/);
    await grant(secrets, 'token');
    context.expect(statusOf(await guest.untilReady(peek, 'p'))).toMatchObject({ found: true });
  });

  test("deletes a cluster-scoped object's resource after its Secret has gone, since it used no grant", async (context) => {
    const [ns, server] = await Promise.all([unconfined.namespace(), startWidgets()]);
    context.onTestFinished(async () => {
      await ns.close();
      await server.stop();
    });
    await ns.startOperator({ isolation: { operatorCredentialsFor: ['*'] } });
    await Promise.all([
      ns.secret('token', { token: TOKEN }),
      ns.apply(account, 'main', { url: server.url, secret: 'token' }),
    ]);
    await ns.apply(clusterWide, ns.name, { name: 'w', accountRef: { name: 'main', namespace: ns.name } });
    await ns.untilReady(clusterWide, ns.name);
    await ns.delete(secrets, 'token');
    await ns.untilCondition(clusterWide, ns.name, { reason: 'DependencyMissing' });
    await ns.delete(clusterWide, ns.name);
    await ns.untilGone(clusterWide, ns.name);
    context.expect(server.names()).toEqual([]);
  });

  test('tells the owner about a grant that can match no namespace', async (context) => {
    const { owner, makeAccount } = await stage(context);
    await makeAccount();
    await owner.annotate(account, 'main', { [GRANT]: 'team-*' });
    await owner.untilCondition(account, 'main', { reason: 'UnknownPolicy', message: /has the entry "team-\*"/ });
  });

  test("takes a provider that declares nothing to use the operator's credentials", async (context) => {
    const { guest, op, refused, granted, server } = await stage(context);
    await granted();
    await op.restart({ isolation: {} });
    const calls = server.log.length;
    await refused(remote, 'w', new RegExp(`credentials for widgets.* add widgets:${guest.name} to`));
    context.expect(server.log).toHaveLength(calls);
  });

  test('is honoured by plan, from the flag and from the environment', async (context) => {
    const { owner, guest, op, server, withdraw, granted } = await stage(context);
    await granted();
    await op.stop();
    await guest.edit(remote, 'w', { size: 2 });
    async function planned(flags, env = {}) {
      const scope = [`--kubeconfig=${cluster.kubeconfig}`, `--namespace=${owner.name},${guest.name}`, '--confined'];
      const { stdout } = await startCommand(kinds, ['plan', '-o', 'json', ...scope, ...flags], { env }).ended;
      return JSON.parse(stdout).objects.find(({ name }) => name === 'w');
    }
    const listed = ['--isolation', '--operator-credentials-for=widgets:*'];
    context.expect(await planned(listed)).toMatchObject({ action: 'update' });
    await withdraw(secrets, 'token');
    context.expect(await planned([])).toMatchObject({ action: 'update' });
    const calls = server.log.length;
    context.expect(await planned(listed)).toMatchObject({ action: 'wait', reason: 'NotGranted' });
    context
      .expect(await planned([], { STATEWARD_ISOLATION: 'true' }))
      .toMatchObject({ action: 'refuse', reason: 'NotGranted' });
    context.expect(server.log).toHaveLength(calls);
  });
});
