import type { KubeObject, Present } from '../../api/index.ts';
import type { Row } from './api/rows.ts';
import { finalizer, saysOk } from './conventions.ts';
import { describes, idInMeta } from './meta.ts';
import type { Fields } from './resource.ts';

/** What an object knows about its resource, and the means to look. Each read throws when it fails. */
export interface Search<Item extends Row> {
  readonly noun: string;
  readonly object: KubeObject;
  readonly hasRecord: boolean;
  /** The record, and so the Meta, was written for another address or VPC. */
  readonly isHeldElsewhere: boolean;
  readonly heldId: number | undefined;
  /** One row, where Netris serves that. Nothing follows from `undefined`. */
  readonly readOne: (id: number) => Promise<Item | undefined>;
  /** The rows of this kind in a list that was downloaded just now. */
  readonly readAll: () => Promise<{
    readonly withId: (id: number) => Item | undefined;
    readonly named: (name: string) => readonly Item[];
  }>;
  readonly readMeta: () => Promise<KubeObject | undefined>;
  /** A row in the terms of its Meta. */
  readonly asInMeta: (row: Item) => Fields;
  /** Whether a create of unknown outcome may have made this row. */
  readonly wasSent: (row: Item) => Promise<boolean>;
}

export interface Located<Item> {
  readonly row: Item;
  /** Left out when the lifecycle is to decide, by its record and the import annotation. */
  readonly owner?: Present<unknown>['owner'];
}

/**
 * Finds an object's resource. Netris has no marks and may allow namesakes, people rename things, and a restored
 * database gives old ids to new things. So neither a name nor an id is enough alone: an id counts when the name agrees,
 * or when the record and the Meta both hold it and nothing but the name has changed.
 */
export async function locate<Item extends Row>(search: Search<Item>): Promise<Located<Item> | undefined> {
  const { noun, object, heldId } = search;
  const { name } = object.metadata;
  const direct = heldId === undefined ? undefined : await search.readOne(heldId);
  if (direct?.name === name) return { row: direct };

  const rows = await search.readAll();
  const held = heldId === undefined ? undefined : rows.withId(heldId);
  if (held?.name === name) return { row: held };

  const namesakes = rows.named(name);
  for (const row of namesakes) if (await search.wasSent(row)) return { row };

  const meta = await search.readMeta();
  const metaId = idInMeta(meta);
  const noted = metaId === undefined ? undefined : rows.withId(metaId);
  if (noted) {
    const isAsNoted = describes(meta, search.asInMeta(noted));
    // Two controllers that were set up from the same manifests have the same names under the same ids.
    const isOurs = noted.name === name ? isAsNoted || !search.isHeldElsewhere : isAsNoted && noted === held;
    if (isOurs) return { row: noted, owner: 'us' };
  }

  const [first, second] = namesakes;
  if (first && second) {
    const ids = namesakes.map(({ id }) => id).join(', ');
    const other = `Netris has several ${noun}s named "${name}" (ids ${ids}). Rename all but the one to import`;
    return { row: first, owner: { other, final: true } };
  }
  if (first) return { row: first, owner: ownerOfNamesake(search, meta) };

  // Making another would duplicate a renamed resource, and taking this one would trust an id that anyone can edit.
  const renamed = held ?? noted;
  if (!renamed) return undefined;
  const other =
    `The recorded ${noun} (id ${renamed.id}) is named "${renamed.name}" in Netris. If it is this object's, ` +
    'rename it back. If not, delete this object and apply it again, which leaves that one alone';
  return { row: renamed, owner: { other } };
}

/** For the one resource of the object's name, to which no id leads. */
function ownerOfNamesake(
  { object, hasRecord }: Pick<Search<Row>, 'object' | 'hasRecord'>,
  meta: KubeObject | undefined,
): Located<Row>['owner'] {
  if (hasRecord) return undefined;
  const { finalizers = [], deletionTimestamp } = object.metadata;
  // netris-operator writes OK only once it holds the resource of this name.
  if (!meta && saysOk(object) && finalizers.includes(finalizer)) return 'us';
  // An import that never took place is not made up for just to delete.
  return deletionTimestamp === undefined ? undefined : { other: 'It was never imported' };
}
