import type { z } from 'zod';
import type { Definition, Lookups, ObjectMeta, Reference } from '../../index.ts';
import type { Catalog } from './api/catalog.ts';
import type { Row, SharedList } from './api/shared-list.ts';
import type { Netris } from './provider.ts';

/** Values by the name of their spec field, in one spelling, so that equal ones are deeply equal. */
export type Fields = Readonly<Record<string, unknown>>;

export interface Subject<Spec> {
  readonly name: string;
  readonly spec: Spec;
  readonly netris: Netris;
}

/** All that sets one Netris kind apart from the others. `defineNetrisKind` makes a kind of it. */
export interface Resource<Spec, Item extends Row> extends Definition<Spec> {
  /** Takes the POST; with an id after it, the PUT and the DELETE. */
  readonly collection: string;
  /** The list that has it. */
  readonly list: (catalog: Catalog) => SharedList<Item>;
  /** Tells it from the other things in that list. */
  readonly is?: (row: Item) => boolean;
  /** Where one row can be read, with an id after it. */
  readonly single?: { readonly path: string; readonly row: z.ZodType<Item> };
  /** Its name is unique within a VPC only. */
  readonly inVpc?: boolean;
  readonly parents?: (context: Lookups & { readonly spec: Spec; readonly metadata: ObjectMeta }) => Reference[];
  /** A field given as `undefined` is left to Netris. */
  readonly wanted: (spec: Spec) => Fields;
  /** A field given as `undefined` is one that this controller does not report. */
  readonly found: (row: Item, catalog: Catalog) => Fields | Promise<Fields>;
  /** The fields that a controller may not report. For those, the value that was last sent stands in. */
  readonly unreported?: readonly string[];
  /** The field that `wanted` may leave to Netris. */
  readonly assigned?: string;
  /** Waits when something that the spec names is not in Netris. */
  readonly createBody: (subject: Subject<Spec>) => object | Promise<object>;
  /** A PUT replaces everything, so this carries over what the spec has no field for. */
  readonly updateBody: (subject: Subject<Spec>, row: Item) => object | Promise<object>;
  /** What would be stranded, or deleted along with it, each as a noun and a name. */
  readonly occupants?: (row: Item, catalog: Catalog) => string[] | Promise<string[]>;
  readonly status?: (row: Item) => Fields;
  readonly meta: {
    readonly fields: z.ZodRawShape;
    /** netris-operator deletes the resource when it finalizes the Meta, so without the finalizer it would leak. */
    readonly hasFinalizer?: boolean;
    /** `undefined` for what this controller does not report. */
    readonly fromRow: (row: Item) => Fields;
    /** Laid over those, for the fields that a row may lack. */
    readonly fromSpec?: (spec: Spec) => Fields;
  };
}
