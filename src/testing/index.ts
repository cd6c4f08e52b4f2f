export type { Call, KubeCall, Match, ProviderCall } from './harness/calls.ts';
export { type ClusterOptions, openCluster, type TestCluster } from './harness/cluster.ts';
export type { FailureReply, Faults, Injection, Repeats } from './harness/faults.ts';
export type { SeenEvent, TestNamespace } from './harness/namespace.ts';
export { type Condition, conditionOf, isReady, type Manifest, secretManifest, statusOf } from './harness/objects.ts';
export { type TestOperator, type TestOperatorOptions, testTiming } from './harness/operator.ts';
export { until } from './harness/until.ts';
export type { Fixture, Sighting, Stage, Subject, Variant } from './lifecycle/fixture.ts';
export * from './servers/index.ts';
