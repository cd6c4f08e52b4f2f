import { allocation, controller, site, subnet } from '../../../src/providers/netris/index.ts';
import {
  type NetrisSimulator,
  type NetrisSimulatorOptions,
  startNetrisSimulator,
} from '../../../src/sandbox/simulators/netris/index.ts';
import type { TestCluster, TestNamespace, TestOperator, TestOperatorOptions } from '../../../src/testing/index.ts';

export const IMPORT = 'resource.k8s.netris.ai/import';
export const RECLAIM = 'resource.k8s.netris.ai/reclaimPolicy';
export const FINALIZER = 'resource.k8s.netris.ai/delete';
export const RECORD = 'stateward.dev/record';

export const isFullDepth = process.env.STATEWARD_TEST_DEPTH === 'full';

export const siteSpec = {
  publicAsn: 64_600,
  rohAsn: 64_601,
  vmAsn: 64_602,
  rohRoutingProfile: 'default_agg',
  siteMesh: 'hub',
  aclDefaultPolicy: 'deny',
};
export const allocationSpec = { prefix: '10.40.0.0/16', tenant: 'Admin' };
export const subnetSpec = { prefix: '10.40.0.0/24', tenant: 'Admin', purpose: 'loopback', sites: ['west'] };
export const controllerSpec = { site: 'west', tenant: 'Admin', description: 'Rack 4', mainIp: '10.40.0.200' };

/** One object of each kind, each inside the one before. */
export const chain = [
  { kind: site, name: 'west', spec: siteSpec },
  { kind: allocation, name: 'block', spec: allocationSpec },
  { kind: subnet, name: 'loopbacks', spec: subnetSpec },
  { kind: controller, name: 'ctl', spec: controllerSpec },
];

/** A controller that needs no other object, after `seedLoopbacks`. */
export const device = { site: 'Default', tenant: 'Admin', description: 'Rack 4' };

/** Gives the site `Default` addresses to hand out, from 10.0.0.1 up. */
export function seedLoopbacks({ state }: NetrisSimulator) {
  state.allocations.add({ name: 'seeded', prefix: '10.0.0.0/16' });
  state.subnets.add({ name: 'seeded', prefix: '10.0.0.0/20', purpose: 'loopback', siteIds: [1] });
}

export const metaType = (kind) => kind.outputs.type;

export function operatorFor(sim: NetrisSimulator, settings = {}) {
  const netris = { host: sim.url, login: sim.login, password: sim.password, ...settings };
  return { settings: { netris }, readOnly: { path: '/api/auth' } };
}

export interface Scene {
  ns: TestNamespace;
  sim: NetrisSimulator;
  op: TestOperator;
}

export interface SceneOptions extends TestOperatorOptions {
  simulator?: NetrisSimulatorOptions;
  netris?: object;
  /** False leaves the operator for the test to start. */
  start?: boolean;
}

/** A namespace, a seeded Netris and an operator. Nothing resyncs unless asked to, so every pass has a cause. */
export function scenesOn(cluster: TestCluster) {
  return async (work: (scene: Scene) => Promise<void>, options: SceneOptions = {}) => {
    const { simulator, netris, start = true, timing, ...rest } = options;
    const sim = await startNetrisSimulator(simulator);
    seedLoopbacks(sim);
    try {
      await cluster.inNamespace(async (ns) => {
        const op = ns.operator({ ...operatorFor(sim, netris), timing: { resyncMs: 600_000, ...timing }, ...rest });
        if (start) await op.start();
        await work({ ns, sim, op });
      });
    } finally {
      await sim.stop();
    }
  };
}

/** Waits for `status.status`, which is all that there is under netris-operator's CRDs. */
export const untilOk = (ns: TestNamespace, kind, name: string) =>
  ns.untilObject(kind, name, ({ status }) => status?.status === 'OK');

export const untilFailure = (ns: TestNamespace, kind, name: string, message: RegExp) =>
  ns.until(`${name} to fail with ${message}`, async () => {
    const object = await ns.get(kind, name);
    return object.status?.status === 'Failure' && message.test(object.status.message) && object;
  });

export const writesTo = (sim: NetrisSimulator) =>
  sim.log.filter(({ method, path }) => method !== 'GET' && path !== '/api/auth');

export const lines = (calls: readonly { method: string; path: string }[]) =>
  calls.map(({ method, path }) => `${method} ${path}`);
