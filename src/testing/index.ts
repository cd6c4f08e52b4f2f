export type { Call, KubeCall, Match, ProviderCall } from './harness/calls.ts';
export { type ClusterOptions, openCluster, type TestCluster } from './harness/cluster.ts';
export type { FailureReply, Faults, Injection, Repeats } from './harness/faults.ts';
export type { SeenEvent, TestNamespace } from './harness/namespace.ts';
export { type Condition, conditionOf, isReady, type Manifest, secretManifest, statusOf } from './harness/objects.ts';
export { type TestOperator, type TestOperatorOptions, testTiming } from './harness/operator.ts';
export { until } from './harness/until.ts';
export type {
  Fixture,
  NamesakeFixture,
  ObjectFixture,
  ObservedResource,
  ScenarioSetup,
  Sighting,
  Stage,
  Subject,
  Variant,
} from './lifecycle/fixture.ts';
export { type ControlPlane, type ControlPlaneOptions, startControlPlane } from '../local-servers/control-plane.ts';
export { type LocalPostgres, startPostgres } from '../local-servers/postgres.ts';
export { type LocalVault, startVault, type VaultOptions } from '../local-servers/vault.ts';
export { type ChartReport, checkChart } from './charts/check-chart.ts';
export { type ChartProfile, type ChartRule, chartRule, type ChartStep } from './charts/profile.ts';
export { describeLifecycle } from './lifecycle/describe-lifecycle.ts';
export { describeRandomRuns } from './lifecycle/describe-random-runs.ts';
