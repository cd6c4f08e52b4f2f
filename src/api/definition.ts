import type { z } from 'zod';
import type { Readable } from './context.ts';

/** A column of `kubectl get`. One with a `priority` above 0 shows only with `-o wide`. */
export interface PrinterColumn {
  readonly name: string;
  readonly type: 'string' | 'integer' | 'boolean' | 'date';
  readonly jsonPath: string;
  readonly priority?: number;
}

/** What a CRD is generated from. */
export interface Definition<Spec = unknown> extends Readable<Spec> {
  readonly description: string;
  readonly shortNames?: readonly string[];
  readonly categories?: readonly string[];
  /** Columns for `kubectl get`, in addition to Ready, Phase and Age. */
  readonly columns?: readonly PrinterColumn[];
  /** The kind's own status fields. `phase`, `observedGeneration` and `conditions` are added. */
  readonly statusFields?: z.ZodObject;
}
