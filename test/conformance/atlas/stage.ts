import { type AtlasSimulator, startAtlasSimulator } from '../../../src/sandbox/simulators/atlas/index.ts';
import type { TestCluster, TestNamespace, TestOperator } from '../../../src/testing/index.ts';

export interface AtlasStage {
  ns: TestNamespace;
  sim: AtlasSimulator;
  operator: TestOperator;
}

/** Runs `work` in a new namespace, with its own simulator and an operator that deletes what it is told to. */
export async function onStage(
  cluster: TestCluster,
  credentials: 'apiKey' | 'serviceAccount',
  work: (stage: AtlasStage) => Promise<void>,
): Promise<void> {
  const sim = await startAtlasSimulator({ provisioningMs: 30, logLimit: 100_000 });
  try {
    await cluster.inNamespace(async (ns) => {
      await ns.secret('mongodb-atlas-operator-api-key', sim[credentials]);
      const atlas = { domain: sim.url, operatorNamespace: ns.name, objectDeletionProtection: false };
      await work({ ns, sim, operator: await ns.startOperator({ settings: { atlas }, timing: { resyncMs: 60_000 } }) });
    });
  } finally {
    await sim.stop();
  }
}

/** The changes that the simulator refused, each with its reason. */
export function refusals(sim: AtlasSimulator): string[] {
  return sim
    .mutations()
    .filter(({ status }) => status >= 400)
    .map(({ method, path, replyBody }) => `${method} ${path}: ${JSON.stringify(replyBody)}`);
}
