import type { Cause } from '../../../machines/lifecycle.types.ts';
import type { Context, SpecContext } from '../../api/context.ts';
import type { Connection } from '../../api/context.ts';
import type { Change, Present } from '../../api/observation.ts';
import type { CachedObject } from '../cache/cached-object.ts';
import type { ResourceClaim, ObjectRecord } from '../record/record.ts';
import type { Controls } from '../record/annotations.ts';
import type { MetadataUpdate } from '../record/metadata-patch.ts';

export type AnyContext = Context<unknown, unknown, unknown, Connection>;
export type AnySpecContext = SpecContext<unknown, unknown, unknown, Connection>;

/** What the steps of one pass over a live object hand to each other. */
export interface LivePass {
  readonly deleting: false;
  readonly controls: Controls;
  /** Builds the kind's context from the record as it is now. */
  readonly context: () => AnySpecContext;
  /** Where the spec points. */
  readonly wanted: Pick<ResourceClaim, 'endpoint' | 'scope' | 'name' | 'target'>;
  /** The objects whose deletion must wait for this one. */
  readonly parents: readonly string[];
  readonly blocked: Cause | undefined;
  /** When the latest observation began. */
  askedAt?: number;
  /** The latest observation, if it found the resource. */
  found?: Present<unknown> | undefined;
  changes?: readonly Change[];
  /** The books as they were before this pass claimed the resource. */
  beforeClaim?: MetadataUpdate;
}

/** What the steps of one pass over an object that is being deleted hand to each other. */
export interface DeletionPass {
  readonly deleting: true;
  readonly controls: Controls;
  /** The object was removed, or lost our finalizer, without our doing. */
  abandoned?: boolean;
  keepsOutputs?: boolean;
  successor?: { readonly cached: CachedObject; readonly record: ObjectRecord | undefined } | undefined;
  located?: { readonly context: AnyContext; readonly state: unknown } | undefined;
}

export type Pass = LivePass | DeletionPass;

export function livePass({ pass }: { readonly pass: Pass | undefined }): LivePass {
  if (pass?.deleting !== false) throw new TypeError('This step needs a pass over a live object');
  return pass;
}

export function deletionPass({ pass }: { readonly pass: Pass | undefined }): DeletionPass {
  if (pass?.deleting !== true) throw new TypeError('This step needs a pass over an object that is being deleted');
  return pass;
}
