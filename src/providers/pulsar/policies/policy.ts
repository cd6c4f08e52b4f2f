import type { PolicyFields } from './fields.ts';

export type Level = 'namespace' | 'topic';

/** Where a policy lives on a namespace or on a topic, and what is irregular about it there. */
export interface Place {
  /** Below the resource's own path. */
  readonly path: string;
  /** POST by default. */
  readonly verb?: 'PUT';
  /** How the value travels: as JSON by default, else as bare text or in the query parameter named like the path. */
  readonly as?: 'text' | 'query';
  /** The value is sent as this member of an object. */
  readonly under?: string;
  /** Where it is read. At `path` by default. */
  readonly read?: {
    /** An empty path is the namespace's own document, which holds most of its policies. */
    readonly path: string;
    readonly members: readonly string[];
  };
  /** The broker has no DELETE for it, so it is unset by writing this, which then reads as unset. */
  readonly resetTo?: unknown;
  /** The path of its DELETE, when that is not `path`. */
  readonly removal?: string;
}

/** What a policy's value may depend on besides the spec. */
export interface Surroundings {
  readonly level: Level;
  /** From `replicationClusters` or `geoReplicationRefs`. Empty when the spec has neither. */
  readonly clusters: readonly string[];
}

/** One row of the table. */
export interface Policy {
  /** Its entry in the record, which is also its name in upstream's annotation. */
  readonly key: string;
  /** The spec field that reports name. `key` by default. */
  readonly field?: string;
  /** The value in the broker's form: undefined when the spec does not set it, and null when it asks for none. */
  readonly value: (spec: PolicyFields, surroundings: Surroundings) => unknown;
  /** For each member of an object, what the broker may report when it was not sent, beside nothing at all. */
  readonly blanks?: Readonly<Record<string, readonly unknown[]>>;
  /** Members that some brokers accept and never report. */
  readonly unreported?: readonly string[];
  /** A reported object counts as set only if it has this member. */
  readonly setIfItHas?: string;
  /** The key of a policy that, when the spec sets it, carries this one's value too. */
  readonly partOf?: string;
  /** The first major version of Pulsar that has the policy, or these members of it. Older ones discard the members. */
  readonly since?: { readonly major: number; readonly members?: readonly string[] };
  readonly sensitive?: boolean;
  readonly namespace?: Place;
  readonly topic?: Place;
}
