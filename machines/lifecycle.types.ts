/** What the lifecycle chart is told. All of it is plain facts and sentences: no spec, resource or credential. */

/** Where an object stands in the lifecycle chart. It shows as `status.phase`. */
export type Phase =
  | 'Pending'
  | 'Observing'
  | 'Creating'
  | 'Idle'
  | 'Updating'
  | 'Retrying'
  | 'Stalled'
  | 'Suspended'
  | 'Deleting'
  | 'Finalized';

/** The pieces of work that can fail. `record` is any write of the record or the finalizer. */
export type Step = 'resolve' | 'observe' | 'record' | 'create' | 'update' | 'publish' | 'delete' | 'release';

/** Why the object is where it is. */
export interface Cause {
  readonly reason: string;
  readonly message: string;
  readonly ownReason?: string | undefined;
  readonly condition?: string | undefined;
  readonly failed?: Step | undefined;
  /** The `Conflict` is with a resource that exists already, and that may not be adopted. */
  readonly adoptionRefused?: boolean | undefined;
}

/** What a failed step rejects with. */
export interface Fault extends Cause {
  /** `restart` means that the object changed under a write. */
  readonly remedy: 'retry' | 'wait' | 'stall' | 'restart';
  readonly retryAfterMs?: number | undefined;
  /** No mutating call of the step can have had an effect. */
  readonly refused?: boolean | undefined;
}

/** What the object asks for. */
export interface Standing {
  /** It has a deletion timestamp, or is gone. */
  readonly deleting?: boolean | undefined;
  readonly suspended?: Cause | undefined;
}

/** What an observation found. A fact that is left out is false. */
export interface Finding {
  readonly exists: boolean;
  /** `management: observe`, and the resource differs from the spec. */
  readonly watchedDrift?: Cause | undefined;
  /** `management: observe`. */
  readonly watchOnly?: boolean | undefined;
  readonly lapsed?: Cause | undefined;
  /** It is not ours to take, or not where the record says. */
  readonly foreign?: Cause | undefined;
  /** It is ours, and the finalizer or the record does not say so yet. */
  readonly unrecorded?: boolean | undefined;
  /** A recent write may not show yet. */
  readonly settling?: boolean | undefined;
  /** It has vanished, and must not be made again. */
  readonly lost?: Cause | undefined;
  /** An object that gates its creation is not Ready. */
  readonly blocked?: Cause | undefined;
  readonly provisioning?: Cause | undefined;
  readonly busy?: Cause | undefined;
  /** A change that cannot be made. */
  readonly refused?: Cause | undefined;
  readonly differs?: boolean | undefined;
  /** Updates were accepted, and it still differs. */
  readonly unyielding?: Cause | undefined;
}

export interface Published {
  /** A resource that it held under an earlier identity is still to be deleted. */
  readonly predecessors?: boolean | undefined;
  readonly unsupported?: Cause | undefined;
}

/** The rows of the deletion table that need no provider call. */
export interface Claims {
  /** It holds nothing, or was told to let go, or its CRD is being deleted. */
  readonly letGo?: boolean | undefined;
  readonly successor?: boolean | undefined;
  /** It is paused or protected, its policy is unknown, or it cannot be told yet whether it has a successor. */
  readonly held?: Cause | undefined;
  readonly children?: Cause | undefined;
  readonly keep?: boolean | undefined;
  readonly predecessors?: boolean | undefined;
}

/** What is left of the resource during deletion. */
export interface Remains {
  /** It exists and is ours. */
  readonly exists: boolean;
  /** A recent create may not show yet, or a recent delete. */
  readonly settling?: boolean | undefined;
  /** The provider is deleting it. */
  readonly busy?: Cause | undefined;
  readonly held?: Cause | undefined;
  readonly keep?: Cause | undefined;
  /** Deletes were accepted, and it is still there. */
  readonly unyielding?: Cause | undefined;
}

/** What becomes of the resource when the finalizer is released. */
export type Fate = 'kept' | 'handedOver' | 'gone';

export interface LifecycleInput {
  /** How long its first look waits. 0 unless its status says that it was Ready before this actor started. */
  readonly turnMs: number;
}

export interface LifecycleContext {
  readonly turnMs: number;
  /** Something changed since this pass read the object. */
  readonly dirty: boolean;
  /** The object no longer exists. */
  readonly gone: boolean;
  /** Failures and fruitless waits since it last came to rest. They set the backoff. */
  readonly attempts: number;
  readonly cause: Cause | undefined;
  readonly fault: Fault | undefined;
  readonly fate: Fate | undefined;
}

export type LifecycleEvent =
  /** The object was edited, or something that it depends on changed. */
  | { readonly type: 'CHANGED' }
  /** The object was removed from the cluster. */
  | { readonly type: 'GONE' };
