export type { Isolation } from '../machines/decisions/isolation.ts';
export type { Phase, Step } from '../machines/lifecycle.types.ts';
export { connect } from './kubernetes/client.ts';
export { secrets } from './kubernetes/resources.ts';
export type { KubeClient, KubeObject, ObjectKey, ObjectMeta, ResourceType } from './kubernetes/types.ts';
export type { CallRequest, Invoke } from './api/call.ts';
export { changedFields } from './api/compare.ts';
export type {
  BaseContext,
  Connection,
  Context,
  Held,
  Lookups,
  Readable,
  Referent,
  Secret,
  SpecContext,
} from './api/context.ts';
export type {
  ConditionState,
  Conventions,
  EventTrigger,
  Moment,
  Policy,
  Report,
  StatusPart,
} from './api/conventions.ts';
export { Failure, type FailureOptions } from './api/failure.ts';
export { immutable, sensitive, storedDefault, unsupported } from './api/fields.ts';
export type { HandBack, OwnershipMark } from './api/hand-back.ts';
export type { Http, HttpReply, HttpRequest, Tls } from './api/http.ts';
export type { Absent, Busy, Change, Objection, Observation, Present, Receipt } from './api/observation.ts';
export { parseBounded, type Parsed } from './api/parse.ts';
export { path } from './api/path.ts';
export {
  type Adoption,
  defineProvider,
  type Flag,
  type Host,
  type OperatorCredentials,
  type Provider,
} from './api/provider.ts';
export { createTokenCache, type IssuedToken, type TokenCache } from './api/tokens.ts';
export { canonicalJson } from './api/json.ts';
export {
  defineKind,
  defineReferenceKind,
  type Definition,
  type Kind,
  type Output,
  type Outputs,
  type Reference,
  type ReferenceKind,
} from './api/kind.ts';
export { defineKubernetesKind, type KubernetesKind } from './api/kubernetes-kind.ts';
export { type Readiness, standardReadiness } from './api/readiness.ts';
export type { Activity, ObjectName, ObjectView, Operator } from './runtime/activity.ts';
export { createOperator } from './runtime/supervisor/operator.ts';
export type { OperatorOptions, Timing } from './runtime/options.ts';
