import { z } from 'zod';
import { defineKind } from '../../../index.ts';
import { categories, connectionRef } from '../api-group.ts';
import { connect } from '../connection/admin.ts';
import { conventions } from '../conventions.ts';
import { parseTopic } from '../names.ts';
import { absentFrom } from '../parents.ts';
import { pulsar } from '../provider.ts';
import { references } from '../replication.ts';
import { isTopic, readGrants, setGrant } from './grants.ts';
import { type Calls, differing, entryOf, type Grant, holdersOf, ownRoles } from './shares.ts';
import { checkName, permissions, place, resourceOf } from './spec.ts';
import { annotations, inheritedEntries } from './takeover.ts';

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
