import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Context, Referent } from '../../../index.ts';
import type { Admin } from '../connection/admin.ts';
import { connections, endpointOf } from '../connection/spec.ts';
import { parseJson } from '../json-text.ts';
import { asSet, freeName, namespaceName, topicName } from '../names.ts';
import { permissions, type Place, resourceOf, type Spec } from './spec.ts';

export type Calls = Context<Spec, Place, unknown, Admin>;

/** An entry names the resource too, since upstream's annotation may be about one that the spec has left. */
export const entryOf = (resource: string, name: string): string => JSON.stringify([resource, name]);

const entry = z.tuple([namespaceName.or(topicName.includes('://')), freeName]);

/** The roles that are ours to decide, by resource. */
export function ownRoles({ spec, target, applied }: Calls): Map<string, Set<string>> {
  const roles = new Map([[resourceOf(target), new Set(spec?.roles)]]);
  for (const text of applied) {
    // The record can be edited, and an entry that is not one of ours decides nothing.
    const [resource, name] = parseJson(text, entry) ?? [];
    if (resource && name) roles.set(resource, (roles.get(resource) ?? new Set()).add(name));
  }
  return roles;
}

const indexes = new WeakMap<readonly string[], ReadonlySet<string>>();

/** Like `includes`, for a list that is asked once for each role. */
function has(list: readonly string[], item: string): boolean {
  const index = indexes.get(list) ?? new Set(list);
  indexes.set(list, index);
  return index.has(item);
}

function actionsOf(spec: Spec | undefined, { resource, role }: Grant): readonly string[] | undefined {
  return spec && has(spec.roles, role) && resourceOf(spec) === resource ? spec.actions : undefined;
}

export interface Grant {
  readonly resource: string;
  readonly role: string;
  /** Undefined when the role has no grant. */
  readonly actions: readonly string[] | undefined;
}

/** The other live objects whose records name the grant. */
export function holdersOf({ neighbours }: Calls, { resource, role }: Grant): readonly Referent[] {
  const key = entryOf(resource, role);
  return neighbours(permissions.type.kind, { scope: resource }).filter(
    ({ held, deleting }) => !deleting && held && has(held.applied, key),
  );
}

/** What each of them asks for. That is unknown while its spec is invalid, so then nothing is taken from the role. */
function recordedShares(context: Calls, grant: Grant): Grant['actions'][] {
  return holdersOf(context, grant).map(({ metadata, object }) => {
    // In isolation mode, `find` gives no holder of another namespace. It still makes that holder's edits wake this one.
    const other = context.find(permissions, metadata)?.spec ?? permissions.spec.safeParse(object.spec).data;
    return other ? actionsOf(other, grant) : grant.actions;
  });
}

/** Also finds those with no record here yet, as in a rename or a takeover. It looks at every permission. */
function declaredShares({ peers, find, client, metadata: own }: Calls, grant: Grant): Grant['actions'][] {
  return peers(permissions).map(({ spec: other, metadata, deleting }) => {
    const actions = actionsOf(other, grant);
    if (!other || !actions || deleting || metadata.uid === own.uid) return undefined;
    const connection = find(connections, { ...other.connectionRef, namespace: metadata.namespace })?.spec;
    const manages = metadata.annotations?.['stateward.dev/management'] !== 'observe';
    return manages && connection && endpointOf(connection) === client.endpoint ? actions : undefined;
  });
}

/**
 * Objects that name one role share it. Each adds its own actions, and leaves those that another asks for. It never
 * adds another's, which would lend its credential to that object.
 */
function wantedActions(context: Calls, grant: Grant): Grant['actions'] {
  const [own, now] = [actionsOf(context.spec, grant), grant.actions];
  if (now === undefined || (own && now.every((action) => own.includes(action)))) return own;
  const given = (shares: Grant['actions'][]): Grant['actions'] => {
    const kept = now.filter((action) => shares.some((share) => share?.includes(action)));
    const stays = own !== undefined || kept.length > 0 || shares.some((share) => share?.length === 0);
    return stays ? asSet([...(own ?? []), ...kept]) : undefined;
  };
  const recorded = recordedShares(context, grant);
  const first = given(recorded);
  // Only a write that takes something away is worth the wider search.
  if (first && now.every((action) => first.includes(action))) return first;
  return given([...recorded, ...declaredShares(context, grant)]);
}

/** The grants that are not as they should be, each with the actions it should have. */
export function differing(context: Calls, grants: readonly Grant[]): (Grant & { to: Grant['actions'] })[] {
  return grants
    .map((grant) => ({ ...grant, to: wantedActions(context, grant) }))
    .filter(({ actions, to }) => !isDeepStrictEqual(actions, to));
}
