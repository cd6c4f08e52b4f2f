import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { defineKind, type Context, type KubeObject, type Readable, type Referent } from '../../index.ts';
import { categories, connectionRef, LIFECYCLE_POLICIES, typeOf } from './api-group.ts';
import { connect, type Admin } from './connection/admin.ts';
import { connections, endpointOf } from './connection/spec.ts';
import { conventions, managedState } from './conventions.ts';
import { isTopic, readGrants, setGrant } from './grants.ts';
import { parseJson } from './json-text.ts';
import { asSet, freeName, namespaceName, parseTopic, topicName } from './names.ts';
import { absentFrom } from './parents.ts';
import { pulsar } from './provider.ts';
import { references } from './replication.ts';

const MANAGED_STATE = 'pulsarpermissions.resource.streamnative.io/managed-state';
const ACTIONS = ['produce', 'consume', 'functions', 'sources', 'sinks', 'packages'];

/** Upstream's CRD has no enum for these, so ours cannot have one. */
const oneOf = (names: readonly string[]) =>
  z.string().refine((name) => names.includes(name), `must be one of ${names.join(', ')}`);

const place = {
  resourceType: z.enum(['namespace', 'topic']),
  resourceName: z.string().describe('tenant/namespace, or persistent://tenant/namespace/topic.'),
};

type Place = z.output<z.ZodObject<typeof place>>;

function checkName({ resourceType, resourceName }: Place, context: z.RefinementCtx): void {
  const [issue] = (resourceType === 'topic' ? topicName : namespaceName).safeParse(resourceName).error?.issues ?? [];
  if (issue) context.addIssue({ code: 'custom', path: ['resourceName'], message: issue.message });
}

const resourceOf = ({ resourceType, resourceName }: Place): string =>
  resourceType === 'topic' ? parseTopic(resourceName).full : resourceName;

const spec = z
  .object({
    connectionRef,
    ...place,
    roles: z.array(freeName).transform(asSet).describe('Each gets all of the actions.'),
    actions: z
      .array(oneOf(ACTIONS))
      .default([])
      .transform(asSet)
      .describe(`Any of ${ACTIONS.join(', ')}.`),
    lifecyclePolicy: z
      .literal('')
      .or(oneOf(LIFECYCLE_POLICIES))
      .optional()
      .describe(`${LIFECYCLE_POLICIES.join(' or ')}.`),
  })
  .superRefine(checkName);

type Spec = z.output<typeof spec>;
type Calls = Context<Spec, Place, unknown, Admin>;

const permissions: Readable<Spec> = { type: typeOf('PulsarPermission'), spec };

/** An entry names the resource too, since upstream's annotation may be about one that the spec has left. */
const entryOf = (resource: string, name: string): string => JSON.stringify([resource, name]);

const entry = z.tuple([namespaceName.or(topicName.includes('://')), freeName]);

/** The roles that are ours to decide, by resource. */
function ownRoles({ spec, target, applied }: Calls): Map<string, Set<string>> {
  const roles = new Map([[resourceOf(target), new Set(spec?.roles)]]);
  for (const text of applied) {
    // The record can be edited, and an entry that is not one of ours decides nothing.
    const [resource, name] = parseJson(text, entry) ?? [];
    if (resource && name) roles.set(resource, (roles.get(resource) ?? new Set()).add(name));
  }
  return roles;
}

function actionsOf(spec: Spec | undefined, { resource, role }: Grant): readonly string[] | undefined {
  return spec?.roles.includes(role) && resourceOf(spec) === resource ? spec.actions : undefined;
}

interface Grant {
  readonly resource: string;
  readonly role: string;
  /** Undefined when the role has no grant. */
  readonly actions: readonly string[] | undefined;
}

/** The other live objects whose records name the grant. */
function holdersOf({ neighbours }: Calls, { resource, role }: Grant): readonly Referent[] {
  const key = entryOf(resource, role);
  return neighbours(permissions.type.kind, { scope: resource }).filter(
    ({ held, deleting }) => !deleting && held?.applied.includes(key),
  );
}

/** What each of them asks for. That is unknown while its spec is invalid, so then nothing is taken from the role. */
function recordedShares(context: Calls, grant: Grant): Grant['actions'][] {
  return holdersOf(context, grant).map(({ metadata }) => {
    const other = context.find(permissions, metadata)?.spec;
    return other ? actionsOf(other, grant) : grant.actions;
  });
}

/** Also finds those with no record here yet, as in a rename or a takeover. It looks at every permission. */
function declaredShares({ list, find, client, metadata: own }: Calls, grant: Grant): Grant['actions'][] {
  return list(permissions).map(({ spec: other, metadata, deleting }) => {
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
function differing(context: Calls, grants: readonly Grant[]): (Grant & { to: Grant['actions'] })[] {
  return grants
    .map((grant) => ({ ...grant, to: wantedActions(context, grant) }))
    .filter(({ actions, to }) => !isDeepStrictEqual(actions, to));
}

/** A namespace's grants, and those of its topics, are one document, and two writes at once can lose one. */
async function settle(context: Calls, grants: readonly Grant[]): Promise<void> {
  const { client, exclusively } = context;
  for (const grant of differing(context, grants)) {
    const { resource, role } = grant;
    const namespace = isTopic(resource) ? parseTopic(resource).namespace : resource;
    await exclusively(`${client.endpoint} ${namespace}`, async () => {
      // Another holder may have written since we looked.
      const isShared = holdersOf(context, grant).length > 0;
      const actions = isShared ? (await readGrants(client, resource, [role]))?.get(role) : grant.actions;
      for (const { to } of differing(context, [{ resource, role, actions }]))
        await setGrant(client, resource, role, to);
    });
  }
}

const upstreamState = z
  .object({ ...place, roles: z.array(freeName).nullish(), actions: z.array(z.string()).nullish() })
  .superRefine(checkName);

/** Upstream has granted what its annotation says, and may have granted what the spec says since. */
function inheritedEntries(object: KubeObject): string[] {
  const states = [managedState(object, MANAGED_STATE, upstreamState), upstreamState.safeParse(object.spec).data];
  return asSet(states.flatMap((state) => state?.roles?.map((name) => entryOf(resourceOf(state), name)) ?? []));
}

/** Upstream's annotation is kept true, so that it revokes the right roles if it takes over again. */
function annotations(object: KubeObject, { converged }: { converged: boolean }): Record<string, string> {
  const applied =
    converged && object.metadata.annotations?.[MANAGED_STATE] ? spec.safeParse(object.spec).data : undefined;
  if (!applied) return {};
  const { resourceType, resourceName, roles, actions } = applied;
  return { [MANAGED_STATE]: JSON.stringify({ resourceType, resourceName, roles, actions }) };
}

export const pulsarPermission = defineKind({
  ...permissions,
  description: 'Grants roles actions on a namespace or a topic. Grants made by others are left alone.',
  shortNames: ['ppermission'],
  categories,
  columns: [
    { name: 'Resource', type: 'string', jsonPath: '.spec.resourceName' },
    { name: 'Roles', type: 'string', jsonPath: '.spec.roles' },
    { name: 'Actions', type: 'string', jsonPath: '.spec.actions' },
  ],
  provider: pulsar,
  conventions: { ...conventions, annotations },
  readsSecrets: true,
  replaceable: true,
  target: z.object({ connectionRef, ...place }).superRefine(checkName),
  references,
  identity: ({ metadata }) => `${metadata.namespace}/${metadata.name}`,
  connect: async (context) => ({ ...(await connect(context)), scope: resourceOf(context.target) }),

  async observe(context) {
    const lists = [...ownRoles(context)].map(async ([resource, roles]): Promise<Grant[]> => {
      const granted = await readGrants(context.client, resource, [...roles]);
      return [...roles].map((role) => ({ resource, role, actions: granted?.get(role) }));
    });
    const grants = (await Promise.all(lists)).flat();
    const exists = context.spec
      ? context.spec.roles.length === 0 || grants.some(({ actions }) => actions !== undefined)
      : differing(context, grants).length > 0;
    return exists
      ? { exists, state: grants }
      : absentFrom(context, context.target.resourceType, resourceOf(context.target));
  },

  diff: (context, grants) =>
    differing(context, grants).map(({ role, actions, to }) => ({ field: `roles[${role}]`, from: actions, to })),

  entries: ({ spec }) => spec.roles.map((name) => entryOf(resourceOf(spec), name)),

  inheritedEntries,

  create(context) {
    const resource = resourceOf(context.spec);
    return settle(
      context,
      context.spec.roles.map((role) => ({ resource, role, actions: undefined })),
    );
  },

  update: (context, grants) => settle(context, grants),

  delete: (context, grants) => settle(context, grants),
});
