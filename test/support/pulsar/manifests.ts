import type { TestContext } from 'vitest';
import { pulsarConnection } from '../../../src/providers/pulsar/index.ts';
import { startPulsarSimulator, type PulsarSimulatorOptions } from '../../../src/sandbox/simulators/pulsar/index.ts';
import type { TestCluster, TestNamespace, TestOperator, TestOperatorOptions } from '../../../src/testing/index.ts';
import type { Kind } from '../../../src/index.ts';
import { adminOf, type Broker } from './broker.ts';

export const connectionRef = { name: 'pulsar' };

export const connectionSpec = ({ url, brokerUrl, clusterName, token }: Broker, more: object = {}) => ({
  adminServiceURL: url,
  brokerServiceURL: brokerUrl,
  clusterName,
  ...(token && { authentication: { token: { value: token } } }),
  ...more,
});

/** With this, whatever happens was caused by a change: nothing is looked at again within a test's time. */
export const NO_RESYNC: TestOperatorOptions = { timing: { resyncMs: 3_600_000 } };

/** Nor is anything polled or retried, so that only a wake can make an object go on. */
export const WAKES_ONLY: TestOperatorOptions = {
  timing: { resyncMs: 3_600_000, pollMs: 3_600_000, backoffMs: 3_600_000, maxBackoffMs: 3_600_000 },
};

/** A namespace with a running operator, and the connection `pulsar` to this broker. */
export async function connectTo(
  cluster: TestCluster,
  { onTestFinished }: TestContext,
  broker: Broker,
  options: TestOperatorOptions = NO_RESYNC,
) {
  const ns = await cluster.namespace();
  onTestFinished(() => ns.close());
  await ns.apply(pulsarConnection, 'pulsar', connectionSpec(broker));
  const op = await ns.startOperator(options);
  return { ns, op, admin: adminOf(broker), ...verbs(ns, op) };
}

export async function simulate({ onTestFinished }: TestContext, options?: PulsarSimulatorOptions) {
  const sim = await startPulsarSimulator(options);
  onTestFinished(() => sim.stop());
  return sim;
}

/** What a user does, each waiting for its outcome. Specs get the `connectionRef`. */
export function verbs(ns: TestNamespace, op: TestOperator) {
  /** Has the operator look at the object, and returns the calls that this took. */
  const look = async (kind: Kind, name: string) => {
    await op.untilEventsWritten();
    const mark = op.mark();
    const from = op.statesOf(kind.type.kind, name).length;
    await ns.nudge(kind, name);
    await ns.until(`a look at ${name}`, () => {
      const states = op.statesOf(kind.type.kind, name).slice(from);
      return states.some((state) => state.startsWith('Observing')) && states.at(-1)?.startsWith('Idle');
    });
    return { writes: op.writes(mark), providerWrites: op.providerWrites(mark), calls: op.providerCalls({}, mark) };
  };
  return {
    look,
    make: async (kind: Kind, name: string, spec: object) => {
      await ns.apply(kind, name, { connectionRef, ...spec });
      return ns.untilReady(kind, name);
    },
    change: async (kind: Kind, name: string, changes: object) => {
      await ns.edit(kind, name, changes);
      return ns.untilReady(kind, name);
    },
    remove: async (kind: Kind, name: string) => {
      await ns.delete(kind, name);
      await ns.untilGone(kind, name);
    },
    fails: (kind: Kind, name: string, message: RegExp) => ns.untilCondition(kind, name, { status: 'False', message }),
  };
}

export const allIdle = (op: TestOperator) => [...op.current.objects()].every(({ state }) => state === 'Idle');

/** Writes that the broker turned down, as opposed to those on which it failed by itself. */
export const refusedWrites = (op: TestOperator) =>
  op.providerWrites().filter(({ status = 0 }) => status >= 300 && status < 500);

export const described = (calls: { method: string; path: string }[]) =>
  calls.map(({ method, path }) => `${method} ${path.replace('/admin/v2', '')}`);
