/** Where a kind of object lives in the Kubernetes API. */
export interface ResourceType {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  /** The default is `Namespaced`. Calls about a cluster-scoped type ignore any namespace that they are given. */
  readonly scope?: 'Namespaced' | 'Cluster';
}

/** The fields of an object that one client has set. */
export interface ManagedFields {
  readonly manager?: string;
  readonly operation?: string;
  readonly apiVersion?: string;
  readonly subresource?: string;
  readonly fieldsType?: string;
  readonly fieldsV1?: Readonly<Record<string, unknown>>;
}

export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
  readonly blockOwnerDeletion?: boolean;
}

/** The part of an object's `metadata` that the operator reads. */
export interface ObjectMeta {
  readonly name: string;
  /** Absent on cluster-scoped objects. */
  readonly namespace?: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly generation?: number;
  readonly creationTimestamp: string;
  readonly deletionTimestamp?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly finalizers?: readonly string[];
  readonly ownerReferences?: readonly OwnerReference[];
  /** Present only in the reply to a call that asked for it. */
  readonly managedFields?: readonly ManagedFields[];
}

/** An object as the API server returns it. Everything outside `metadata` is unchecked until a schema parses it. */
export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectMeta;
  readonly spec?: unknown;
  readonly status?: unknown;
  readonly [field: string]: unknown;
}

/** Names an object of a known type. */
export interface ObjectKey {
  readonly namespace?: string | undefined;
  readonly name: string;
}

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
}

export interface Scope {
  /** When this is absent, the call covers all namespaces. */
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
  /** Ask the server for `metadata` alone. */
  readonly metadataOnly?: boolean | undefined;
}

export interface ListOptions extends Scope, CallOptions {
  /** The most objects in one page. A page of large objects holds fewer. */
  readonly limit?: number;
  readonly continue?: string | undefined;
}

export interface Page {
  readonly items: readonly KubeObject[];
  readonly resourceVersion: string;
  readonly continue?: string | undefined;
}

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: KubeObject;
}

export type JsonPatchOperation =
  | { readonly op: 'add' | 'replace' | 'test'; readonly path: string; readonly value: unknown }
  | { readonly op: 'remove'; readonly path: string };

export interface ReadOptions extends CallOptions {
  /** Keep `metadata.managedFields` in the reply. It is dropped by default, to save memory. */
  readonly managedFields?: boolean | undefined;
}

export interface WriteOptions extends ReadOptions {
  /** Send the object with server-side apply as this field manager, which wins conflicts. It implies `managedFields`. */
  readonly applyAs?: string | undefined;
}

export interface PatchOptions extends WriteOptions {
  readonly subresource?: 'status';
}

/**
 * The calls the operator makes to the API server. Each has a deadline, and fails with a `KubeError`.
 * A write is sent once. A read that the server throttles is sent again after the time in its `Retry-After` header.
 * It is a plain object of functions, so that a test can wrap it.
 */
export interface KubeClient {
  /** `undefined` only when the server says that this object does not exist. */
  readonly get: (type: ResourceType, key: ObjectKey, options?: ReadOptions) => Promise<KubeObject | undefined>;
  readonly list: (type: ResourceType, options?: ListOptions) => Promise<Page>;
  /**
   * Resolves when the server ends the watch. Rejects on an error event such as 410, on a broken connection, and when
   * the client's deadline passes.
   */
  readonly watch: (
    type: ResourceType,
    options: Scope & CallOptions & { readonly resourceVersion: string; readonly timeoutSeconds: number },
    onEvent: (event: WatchEvent) => void,
  ) => Promise<void>;
  readonly create: (
    type: ResourceType,
    namespace: string | undefined,
    object: object,
    options?: WriteOptions,
  ) => Promise<KubeObject>;
  /** An array is sent as a JSON Patch, anything else as a merge patch. */
  readonly patch: (
    type: ResourceType,
    key: ObjectKey,
    patch: object | readonly JsonPatchOperation[],
    options?: PatchOptions,
  ) => Promise<KubeObject>;
  /** Succeeds also when the object is already gone. */
  readonly delete: (
    type: ResourceType,
    key: ObjectKey,
    options?: CallOptions & {
      readonly uid?: string;
      readonly resourceVersion?: string;
      readonly propagationPolicy?: 'Background';
    },
  ) => Promise<void>;
  /** Closes the kept-alive connections. */
  readonly close: () => Promise<void>;
}
