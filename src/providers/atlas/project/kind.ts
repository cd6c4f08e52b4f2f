import {
  type Change,
  type ConditionState,
  defineKind,
  Failure,
  type Objection,
  path,
  type StatusPart,
} from '../../../index.ts';
import { keysIn, toEntry } from '../access-list/entry.ts';
import { ACTIVATING, applyShare, unexpired } from '../access-list/share.ts';
import { admit } from '../admission.ts';
import { touches } from '../changes.ts';
import { reportedAs, unless } from '../client/errors.ts';
import { connectWith } from '../connect.ts';
import { conventionsFor } from '../conventions.ts';
import { hasPassed } from '../expiry.ts';
import { lastApplied } from '../last-applied.ts';
import { atlas } from '../provider.ts';
import { permittedKey } from '../references.ts';
import { liveProject } from './api.ts';
import { applyWindow, hasWindow, inheritedWindow, requestIn, WINDOW, WINDOW_CONDITION } from './maintenance-window.ts';
import { projectObjects, type ProjectSpec, projectStatus, projectTarget, unsupportedBlocks } from './spec.ts';
import {
  ACCESS_LIST,
  NOT_ACTIVE,
  observeProject,
  projectChanges,
  type ProjectContext,
  type ProjectState,
  SETTINGS,
} from './state.ts';

const CONFIGURING = 'ProjectBeingConfiguredInAtlas';

/** Objects that name the project by its id do not refer to the AtlasProject, and would lose their resources with it. */
function tenantsObjection(context: ProjectContext, { project }: ProjectState): Objection | undefined {
  const tenants = ['AtlasDeployment', 'AtlasDatabaseUser', 'AtlasDataFederation', 'AtlasIPAccessList']
    .flatMap((kind) => context.neighbours(kind, { scope: project.id, wake: true }))
    .map(({ object, metadata }) => `${object.kind} ${metadata.namespace}/${metadata.name}`);
  if (tenants.length === 0) return undefined;
  const more = tenants.length > 5 ? ` and ${tenants.length - 5} more` : '';
  return {
    verdict: 'hold',
    reason: 'ProjectInUse',
    message: `The project is still used by ${tenants.slice(0, 5).join(', ')}${more}. Delete those first.`,
  };
}

function statusOf(spec: ProjectSpec, state: ProjectState, changes: readonly Change[]): StatusPart {
  const part = (field: string, isUsed: boolean): ConditionState | undefined => {
    if (touches(changes, field))
      return { status: false, reason: CONFIGURING, message: `Atlas differs from spec.${field}.` };
    return isUsed ? { status: true } : undefined;
  };
  const entries = spec.projectIpAccessList ?? [];
  const expired = entries.filter((entry) => hasPassed(toEntry(entry).deleteAfterDate, Date.now()));
  return {
    fields: { id: state.project.id, expiredIpAccessList: expired.length > 0 ? expired : undefined },
    conditions: {
      [ACCESS_LIST.condition]: state.activating
        ? { status: false, reason: NOT_ACTIVE, message: state.activating }
        : part('projectIpAccessList', entries.length > 0),
      [WINDOW_CONDITION]: part(WINDOW, hasWindow(spec.maintenanceWindow)),
      [SETTINGS.condition]: part('settings', spec.settings !== undefined),
    },
  };
}

export const atlasProject = defineKind({
  ...projectObjects,
  provider: atlas,
  description: 'A MongoDB Atlas project.',
  shortNames: ['ap'],
  categories: ['atlas'],
  columns: [
    { name: 'Atlas Name', type: 'string', jsonPath: '.spec.name' },
    { name: 'Atlas ID', type: 'string', jsonPath: '.status.id' },
  ],
  statusFields: projectStatus,
  conventions: conventionsFor({
    condition: 'ProjectReady',
    validated: true,
    creating: CONFIGURING,
    updating: CONFIGURING,
    failed: { create: 'ProjectNotCreatedInAtlas' },
    unapplied: Object.keys(unsupportedBlocks),
  }),
  readsSecrets: true,
  target: projectTarget,
  validate: (context) => {
    admit(context);
    if (!context.session.government && context.spec.regionUsageRestrictions !== 'NONE') {
      throw Failure.stall('regionUsageRestrictions is only for Atlas for Government. Remove it.', {
        reason: 'InvalidSpec',
      });
    }
  },
  identity: ({ target }) => target.name,
  connect: async (context) => {
    const { target, metadata, session } = context;
    const client = await connectWith(
      context,
      permittedKey('connectionSecretRef', target.connectionSecretRef, metadata, session.settings),
    );
    return { ...client, scope: client.credentials.organisation };
  },
  observe: observeProject,
  diff: ({ spec }, state) => projectChanges(spec, state),
  entries: ({ spec }) => [
    ...unexpired(spec.projectIpAccessList).map(({ key }) => key),
    ...(hasWindow(spec.maintenanceWindow) ? [WINDOW] : []),
  ],
  inheritedEntries: (object) => [
    ...keysIn(lastApplied(object)['projectIpAccessList']),
    ...(hasWindow(inheritedWindow(object)) ? [WINDOW] : []),
  ],
  signature: { sent: ({ spec }) => spec.regionUsageRestrictions, found: ({ signature }) => signature },
  create: async ({ client, spec }) => {
    const created = await client.api.send(
      'POST',
      { path: '/groups' },
      {
        name: spec.name,
        orgId: client.credentials.orgId,
        withDefaultAlertsSettings: spec.withDefaultAlertsSettings,
        regionUsageRestrictions: spec.regionUsageRestrictions === 'NONE' ? undefined : spec.regionUsageRestrictions,
      },
    );
    return { id: liveProject.safeParse(created).data?.id };
  },
  update: async (context, { project, share, window }, changes) => {
    const { client, spec, held } = context;
    const notes = { ...held?.notes };
    if (share && touches(changes, 'projectIpAccessList')) {
      await reportedAs(ACCESS_LIST, applyShare(context, project, share));
      if (share.toPut.length > 0) Object.assign(notes, ACTIVATING);
    }
    if (touches(changes, 'settings')) {
      await reportedAs(
        SETTINGS,
        client.api.send('PATCH', { path: path`/groups/${project.id}/settings` }, spec.settings),
      );
    }
    // Last, because a one-off request would be repeated if a later step failed.
    if (window && touches(changes, WINDOW)) {
      await applyWindow(client.api, project.id, spec.maintenanceWindow, window);
      notes['maintenance'] = requestIn(spec.maintenanceWindow);
    }
    return { notes };
  },
  objection: tenantsObjection,
  delete: async ({ client }, { project }) => {
    await unless(['GROUP_NOT_FOUND'], client.api.send('DELETE', { path: path`/groups/${project.id}` }));
  },
  status: ({ spec }, state, changes) => statusOf(spec, state, changes),
});
