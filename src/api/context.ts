import type { Logger } from 'pino';
import type { AnyStateMachine, InputFrom, OutputFrom } from 'xstate';
import type { z } from 'zod';
import type { KubeObject, ObjectKey, ObjectMeta, ResourceType } from '../kubernetes/types.ts';
import type { Http } from './http.ts';

/** As much of a kind as is needed to look its objects up. Any kind is one. */
export interface Readable<Spec = unknown> {
  readonly type: ResourceType;
  readonly spec: z.ZodType<Spec>;
}

/** Another object, as the cache has it. */
export interface Referent<Spec = unknown> {
  readonly object: KubeObject;
  readonly metadata: ObjectMeta;
  /** `undefined` while it is invalid. */
  readonly spec: Spec | undefined;
  readonly ready: boolean;
  readonly deleting: boolean;
  /** What it holds, if anything. */
  readonly held: Held | undefined;
}

/** What the record says about a resource. */
export interface Held {
  readonly endpoint: string;
  readonly scope?: string | undefined;
  readonly name: string;
  /** Users can edit the record: check that the resource with this id has the expected name. */
  readonly id?: string | undefined;
  readonly applied: readonly string[];
  readonly notes: Readonly<Record<string, string>>;
}

/** Reads of other objects. A key without a namespace means the object's own. A later change wakes the reader. */
export interface Lookups {
  readonly find: <Spec>(kind: Readable<Spec>, key: ObjectKey) => Referent<Spec> | undefined;
  /** Like `find`, but waits while the object is missing or invalid. */
  readonly get: <Spec>(kind: Readable<Spec>, key: ObjectKey) => Referent<Spec> & { readonly spec: Spec };
  /** Every object of a kind, in all namespaces. It is the same array until one of them changes. */
  readonly list: <Spec>(kind: Readable<Spec>) => readonly Referent<Spec>[];
}

/** A Secret's values are kept out of every message. */
export interface Secret {
  readonly metadata: Pick<ObjectMeta, 'name' | 'namespace' | 'uid' | 'resourceVersion' | 'labels'>;
  readonly data: Readonly<Record<string, string>>;
  /** Waits, naming the Secret and the key, when there is no such key. */
  readonly value: (key: string) => string;
}

/** What every function of a kind is given. */
export interface BaseContext<Target, Session> extends Lookups {
  /** Unparsed, for annotations and the status that another operator left. */
  readonly object: KubeObject;
  readonly metadata: ObjectMeta & { readonly namespace: string };
  readonly target: Target;
  /** What the provider's `open` returned. */
  readonly session: Session;
  /** The same for the object's whole life, so a client may keep it. */
  readonly http: Http;
  /** Waits while the Secret is missing. A later change wakes the reader. */
  readonly secret: (key: ObjectKey) => Promise<Secret>;
  /** Absent before the first claim. */
  readonly held: Held | undefined;
  /** The resource in `held` is about to be deleted, so `connect` should lead to it. */
  readonly deleting: boolean;
  readonly log: Logger;
  /** Aborts when the object's actor stops during this pass. */
  readonly signal: AbortSignal;
}

/** Where a resource lives. `connect` returns one, with whatever else the calls need. */
export interface Connection {
  /** The provider's address, without credentials. */
  readonly endpoint: string;
  /** What the resource's name is unique in, such as a project id. */
  readonly scope?: string | undefined;
  /** `held.scope` differs from `scope` and is known to be gone, so the resource has vanished with it. */
  readonly formerScopeGone?: boolean | undefined;
}

/** For the calls that must work without a valid spec. */
export interface Context<Spec, Target, Session, Client> extends BaseContext<Target, Session> {
  /** Absent during deletion. */
  readonly spec: Spec | undefined;
  readonly client: Client;
  /** What `identity` returned. */
  readonly name: string;
  /** The entries that this object has applied, or was about to. See `Kind.entries`. */
  readonly applied: readonly string[];
  /** Whether a create of unknown outcome may have made this. Picks ours among namesakes; see `Kind.signature`. */
  readonly wasSent: (signature: unknown) => boolean;
  /**
   * The other objects of a kind, named so that two kinds may ask about each other, that hold a resource with the same
   * endpoint and scope (or the given one). With `wake`, a change to what they hold or publish wakes the reader.
   */
  readonly neighbours: (
    kind: string,
    options?: { readonly scope?: string | undefined; readonly wake?: boolean },
  ) => readonly Referent[];
  /** Reads an object of the kind's `outputs` type from the API server, in the object's namespace. */
  readonly readOutput: (name: string) => Promise<KubeObject | undefined>;
  /** Runs `work` when no other object of this operator is running work under the same key. */
  readonly exclusively: <Result>(key: string, work: () => Promise<Result>) => Promise<Result>;
  /** Runs a procedure chart to its final state, in view of the dashboard. Keep credentials out of its input. */
  readonly run: <Chart extends AnyStateMachine>(chart: Chart, input: InputFrom<Chart>) => Promise<OutputFrom<Chart>>;
  /** Records an Event. Call it only beside a change, so that an object at rest stays quiet. */
  readonly event: (type: 'Normal' | 'Warning', reason: string, message: string) => void;
}

/** For the calls that apply a spec. */
export interface SpecContext<Spec, Target, Session, Client> extends Context<Spec, Target, Session, Client> {
  readonly spec: Spec;
}
