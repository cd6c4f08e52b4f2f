import type { TestCluster, TestOperator } from '../../src/testing/index.ts';

/** A second namespace, for another team. The operator restarts so that it serves both. */
export async function addTeam(cluster: TestCluster, ours: { name: string }, op: TestOperator) {
  const theirs = await cluster.namespace();
  await op.restart({ namespaces: [ours.name, theirs.name] });
  return theirs;
}
