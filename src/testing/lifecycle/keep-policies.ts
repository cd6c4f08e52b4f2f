import type { ObjectFixture } from './fixture.ts';
import type { ScenarioRun } from './scenario-run.ts';

/** The ways in which a user can ask that a resource outlive its object. */
export type KeepPolicy = 'the keep annotation' | "the kind's keep policy";

export const keepPoliciesOf = ({ keep }: ObjectFixture): KeepPolicy[] =>
  keep ? ['the keep annotation', "the kind's keep policy"] : ['the keep annotation'];

/** Sets the policy on the object under test. */
export async function setKeepPolicy({ namespace, kind, setup }: ScenarioRun, policy: KeepPolicy): Promise<void> {
  const annotation = { metadata: { annotations: { 'stateward.dev/deletion-policy': 'keep' } } };
  const patch = policy === 'the keep annotation' ? annotation : setup.keep;
  if (!patch) throw new Error('A fixture must offer the same members in every scenario');
  await namespace.patch(kind, setup.name, patch);
}
