import type { z } from 'zod';
import type { Definition, Lookups, ObjectMeta, Reference } from '../../api/index.ts';
import type { Catalog } from './api/catalog.ts';
import type { FieldRows, SharedList, Values } from '../../kit/index.ts';
import type { Row } from './api/rows.ts';
import type { Netris } from './provider.ts';

/** Values by the name of their field. */
export type Fields = Values;

export interface Subject<Spec> {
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
  /** A row's `toWire` waits when something that the spec names is not in Netris. */
  readonly fields: FieldRows<NoInfer<Spec>, NoInfer<Item>, { readonly client: Netris }>;
  /** What a create sends besides the name and the fields. It throws if the resource cannot be made. */
  readonly onCreate?: (subject: Subject<Spec>) => Fields | Promise<Fields>;
  /** The same for an update. A PUT replaces everything, so this carries over what the spec has no field for. */
  readonly onUpdate?: (subject: Subject<Spec>, row: Item) => Fields | Promise<Fields>;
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
