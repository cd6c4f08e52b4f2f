/** A PulsarPermission's own grants, among those of other objects and of people. */
import { z } from 'zod';
import type { Context, Referent } from '../../../api/index.ts';
import { jsonKeys, OwnedEntries } from '../../../kit/index.ts';
import type { Admin } from '../connection/admin.ts';
import { connections, endpointOf } from '../connection/spec.ts';
import { asSet, freeName, namespaceName, parseTopic, topicName } from '../names.ts';
import { isTopic, readGrants, setGrant } from './grants.ts';
import { permissions, type Place, resourceOf, type Spec } from './spec.ts';

type Calls = Context<Spec, Place, unknown, Admin>;
type Key = [resource: string, role: string];
type Actions = readonly string[] | undefined;

export interface Grant {
  readonly resource: string;
  readonly role: string;
  readonly actions: readonly string[];
}

/** A key names the resource too, since upstream's annotation may be about one that the spec has left. */
export const grantKeys = jsonKeys<Key>(z.tuple([namespaceName.or(topicName.includes('://')), freeName]));

export const grantsIn = (spec: Spec | undefined): Grant[] =>
  spec?.roles.map((role) => ({ resource: resourceOf(spec), role, actions: spec.actions })) ?? [];

const indexes = new WeakMap<readonly string[], ReadonlySet<string>>();

/** Like `includes`, for a list that is asked once for each role. */
function has(list: readonly string[], item: string): boolean {
  const index = indexes.get(list) ?? new Set(list);
  indexes.set(list, index);
  return index.has(item);
}

function actionsOf(spec: Spec | undefined, { resource, role }: Grant): Actions {
  return spec && has(spec.roles, role) && resourceOf(spec) === resource ? spec.actions : undefined;
}

/** The other live objects whose records name the grant. */
function holdersOf({ neighbours }: Calls, { resource, role }: Grant, { wake = false } = {}): readonly Referent[] {
  const key = grantKeys.encode([resource, role]);
  return neighbours(permissions.type.kind, { scope: resource, wake }).filter(
    ({ held, deleting }) => !deleting && held && has(held.applied, key),
  );
}

/** What each of them asks for. That is unknown while its spec is invalid, so then nothing is taken from the role. */
function recordedShares(context: Calls, grant: Grant): Actions[] {
  return holdersOf(context, grant).map(({ metadata, object }) => {
    // In isolation mode, `find` gives no holder of another namespace. It still makes that holder's edits wake this one.
    const other = context.find(permissions, metadata)?.spec ?? permissions.spec.safeParse(object.spec).data;
    return other ? actionsOf(other, grant) : grant.actions;
  });
}

/** The peers whose specs ask for the role, also those with no record here yet, as in a rename or a takeover. */
function askersOf({ peers, find, client, metadata: own }: Calls, grant: Grant): Referent<Spec>[] {
  return peers(permissions).filter(({ spec: other, metadata, deleting, held }) => {
    if (!other || !actionsOf(other, grant) || deleting || metadata.uid === own.uid) return false;
    // What a peer in another namespace has reached says nothing about the resource that an edit points it at.
    const hasReachedIt = !held || (held.endpoint === client.endpoint && held.scope === grant.resource);
    if (metadata.namespace !== own.namespace && !hasReachedIt) return false;
    const connection = find(connections, { ...other.connectionRef, namespace: metadata.namespace })?.spec;
    const manages = metadata.annotations?.['stateward.dev/management'] !== 'observe';
    return manages && connection !== undefined && endpointOf(connection) === client.endpoint;
  });
}

/**
 * Objects that name one role share it. Each adds its own actions, and leaves those that another asks for. It never
 * adds another's, which would lend its credential to that object.
 */
function agreedActions(context: Calls, own: Actions, live: Grant): Actions {
  const now = live.actions;
  if (own && now.every((action) => own.includes(action))) return own;
  const given = (shares: Actions[]): Actions => {
    const kept = now.filter((action) => shares.some((share) => share?.includes(action)));
    const stays = own !== undefined || kept.length > 0 || shares.some((share) => share?.length === 0);
    return stays ? asSet([...(own ?? []), ...kept]) : undefined;
  };
  const recorded = recordedShares(context, live);
  const first = given(recorded);
  // Only a write that takes something away is worth the wider search.
  if (first && now.every((action) => first.includes(action))) return first;
  return given([...recorded, ...askersOf(context, live).map(({ spec }) => actionsOf(spec, live))]);
}

const resourcesOf = ({ target }: Calls, keys: readonly Key[]): string[] =>
  asSet([resourceOf(target), ...keys.map(([resource]) => resource)]);

export const grantList = new OwnedEntries<Calls, Key, Grant>({
  keys: grantKeys,
  keyOf: ({ resource, role }) => [resource, role],
  content: ({ actions }) => actions,
  agree({ own, live }, context) {
    if (live === undefined) return own;
    const actions = agreedActions(context, own?.actions, live);
    return actions && { ...live, actions };
  },
  leftFor(context, live) {
    const holders = holdersOf(context, live, { wake: true });
    return holders.length > 0 ? holders : askersOf(context, live);
  },
  // A namespace's grants, and those of its topics, are one document, and two writes at once can lose one.
  locks: (context, keys) =>
    resourcesOf(context, keys).map((resource) => {
      return `${context.client.endpoint} ${isTopic(resource) ? parseTopic(resource).namespace : resource}`;
    }),
  mayBeStale: (context, changes) =>
    changes.flatMap(({ from, to }) => from ?? to ?? []).some((grant) => holdersOf(context, grant).length > 0),
  async read(context, keys) {
    const lists = resourcesOf(context, keys).map(async (resource) => {
      const roles = keys.flatMap(([other, role]) => (other === resource ? [role] : []));
      const granted = await readGrants(context.client, resource, roles);
      return roles.flatMap((role) => {
        const actions = granted?.get(role);
        return actions ? [{ resource, role, actions }] : [];
      });
    });
    return (await Promise.all(lists)).flat();
  },
  put: ({ client }, { resource, role, actions }) => setGrant(client, resource, role, actions),
  remove: ({ client }, { resource, role }) => setGrant(client, resource, role, undefined),
});
