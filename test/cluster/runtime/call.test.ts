import { randomUUID } from 'node:crypto';
import { afterAll, describe, test } from 'vitest';
import { z } from 'zod';
import { defineKind, defineProvider, Failure } from '../../../src/index.ts';
import { conditionOf, describeLifecycle, openCluster } from '../../../src/testing/index.ts';
import { planLifecycle } from '../../../src/testing/lifecycle/plan.ts';
import { startCommand } from '../../support/command-line.ts';

/** The provider is this list. It makes a second row when it is asked twice. */
let rows: { id: string; name: string; size: number }[] = [];
const named = (name) => rows.filter((row) => row.name === name);
const drop = (name) => void (rows = rows.filter((row) => row.name !== name));
const endpoint = 'memory';

/** A cluster-scoped kind whose client is not HTTP. */
const row = defineKind({
  provider: defineProvider({ name: 'rows', settings: z.object({}), open: (host) => host }),
  type: { group: 'test.stateward.dev', version: 'v1', kind: 'Row', plural: 'rows', scope: 'Cluster' },
  description: 'A row.',
  spec: z.object({ size: z.int().refine((size) => size > 0) }),
  target: z.object({}),
  identity: ({ metadata }) => metadata.name,
  connect: ({ call, metadata }) => ({
    endpoint,
    run: (name, work) =>
      call({ name, endpoint, subject: metadata.name, mutating: name !== 'select' }, async () => work()),
  }),
  async observe({ client, name }) {
    const [state] = await client.run('select', () => structuredClone(named(name)));
    return state ? { exists: true, state } : { exists: false };
  },
  diff: ({ spec }, { size }) => (size === spec.size ? [] : [{ field: 'size', from: size, to: spec.size }]),
  create: ({ client, name, spec }) => client.run('insert', () => void rows.push({ id: randomUUID(), name, ...spec })),
  update: ({ client, name, spec }) => client.run('update', () => void Object.assign(named(name)[0], spec)),
  delete: ({ client, name }) => client.run('delete', () => drop(name)),
});

const objectNamed = (name) => ({
  name,
  original: { spec: { size: 1 }, state: { size: 1 } },
  edited: { spec: { size: 2 }, state: { size: 2 } },
  invalid: { size: 0 },
  look: () => named(name).map((state) => ({ id: state.id, state })),
  drift: () => (named(name)[0].size = 9),
  remove: () => drop(name),
  plant: () => rows.push({ id: randomUUID(), name, size: 7 }),
});
const fixture = {
  stage: ({ name }) => ({ ...objectNamed(name), sibling: (index) => objectNamed(`${name}-${index}`) }),
};

const cluster = await openCluster({ kinds: [row] });
afterAll(cluster.close);

describe.concurrent('context.call', () => {
  test.for([
    ['observe', (context) => context.call, 'made a mutating call while Observing.Reading'],
    ['a session', (context) => context.session.call, 'session made a mutating call'],
  ])('refuses a mutating call from %s, in the operator and in plan', ([, callOf, message], { expect }) =>
    cluster.inNamespace(async (ns) => {
      let runs = 0;
      const observe = (context) => callOf(context)({ name: 'delete', endpoint, mutating: true }, async () => runs++);
      const kinds = [{ ...row, observe }];
      await ns.apply(row, ns.name, { size: 1 });
      const args = ['plan', `--kubeconfig=${cluster.kubeconfig}`, `--selector=stateward.dev/test-namespace=${ns.name}`];
      expect((await startCommand(kinds, args).ended).stdout).toContain(message);
      await ns.startOperator({ kinds });
      expect(conditionOf(await ns.untilPhase(row, ns.name, 'Retrying')).message).toContain(message);
      expect(runs).toBe(0);
    }),
  );

  test.for([
    ['any error keeps the claim', new Error('The connection broke.'), ['stateward.dev/finalizer']],
    ['a refusal takes the claim back', Failure.retry('Denied.', { refused: true }), undefined],
  ])('in a create, %s', ([, error, finalizers], { expect }) =>
    cluster.inNamespace(async (ns) => {
      const create = ({ client }) => client.run('insert', () => Promise.reject(error));
      await ns.startOperator({ kinds: [{ ...row, create }], timing: { backoffMs: 600_000, maxBackoffMs: 600_000 } });
      await ns.apply(row, ns.name, { size: 1 });
      const object = await ns.untilPhase(row, ns.name, 'Retrying');
      expect([conditionOf(object).message, object.metadata.finalizers]).toEqual([error.message, finalizers]);
    }),
  );

  test('the generated suite crashes at these calls, fails them, and lets their reads lag', async ({ expect }) => {
    const plan = planLifecycle({ cluster, kind: row, fixture });
    const namesOf = async (family) => (await plan[family]()).map(({ name }) => name).join('\n');
    for (const write of ['insert', 'update', 'delete']) {
      expect(await namesOf('crash')).toMatch(new RegExp(`crash after write \\d of \\d \\(${write} `));
      expect(await namesOf('failure')).toMatch(new RegExp(`\\(${write} \\w+\\) loses its reply`));
    }
    expect(await namesOf('stale-read')).toContain('a crash while reads lag');
  });

  test.for([
    ['create', { create: async ({ name, spec }) => void rows.push({ id: randomUUID(), name, ...spec }) }],
    [
      'delete',
      { delete: ({ call, name }) => call({ name: 'delete', endpoint, mutating: false }, async () => drop(name)) },
    ],
  ])('the generated suite fails when it cannot see the write of a %s', async ([, functions], { expect }) => {
    const plan = planLifecycle({ cluster, kind: { ...row, ...functions }, fixture });
    await expect(plan.crash()).rejects.toThrow(
      `The ${Object.keys(functions)[0]} of Row changed the provider without a call`,
    );
  });
});

describeLifecycle(row, fixture);
