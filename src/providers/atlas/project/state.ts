import type { z } from 'zod';
import { type Change, changedFields, type Context, Failure, type Observation, path } from '../../../index.ts';
import {
  ACTIVE,
  describeInactive,
  inactiveEntries,
  observeShare,
  type Share,
  shareChanges,
} from '../access-list/share.ts';
import { reportedAs } from '../client/errors.ts';
import type { AtlasClient } from '../connect.ts';
import type { Session } from '../provider.ts';
import { type Project, projectById, projectByName } from './api.ts';
import { hasWindow, observeWindow, WINDOW, windowChanges, type WindowState } from './maintenance-window.ts';
import { projectSettings, type ProjectSpec, type projectTarget } from './spec.ts';

export type ProjectContext = Context<ProjectSpec, z.output<typeof projectTarget>, Session, AtlasClient>;

export const ACCESS_LIST = { reason: 'ProjectIPAccessListNotCreatedInAtlas', condition: 'IPAccessListReady' };
export const SETTINGS = { reason: 'ProjectSettingsReady', condition: 'ProjectSettingsReady' };
export const NOT_ACTIVE = 'ProjectIPAccessListNotActive';

/** A part is read only if the spec has it, or had it. */
export interface ProjectState {
  readonly project: Project;
  readonly share?: Share | undefined;
  readonly window?: WindowState | undefined;
  readonly settings?: z.output<typeof projectSettings> | undefined;
  /** Says which access list entries are not in effect yet. */
  readonly activating?: string | undefined;
  /** The restriction that our create of unknown outcome asked for, if it may have made the project. */
  readonly signature?: string | undefined;
}

async function findProject({ client, name, held }: ProjectContext): Promise<Project | undefined> {
  const project = await projectByName(client.api, name);
  if (held?.id === undefined || held.name !== name || project?.id === held.id) return project;
  const former = await projectById(client.api, held.id);
  if (former === undefined) return project;
  if (former.name === name) return former;
  throw Failure.stall(
    `The project ${held.id} is named ${JSON.stringify(former.name)} in Atlas, not ${JSON.stringify(name)}. Rename it back in Atlas.`,
    { reason: 'ProjectRenamedInAtlas' },
  );
}

export function projectChanges(spec: ProjectSpec, { project, share, window, settings }: ProjectState): Change[] {
  const restriction = spec.regionUsageRestrictions === 'NONE' ? undefined : spec.regionUsageRestrictions;
  return [
    ...changedFields(
      { regionUsageRestrictions: project.regionUsageRestrictions },
      { regionUsageRestrictions: restriction },
    ),
    ...(share ? shareChanges('projectIpAccessList', share) : []),
    ...(settings ? changedFields(settings, spec.settings ?? {}, 'settings.') : []),
    ...(window ? windowChanges(spec.maintenanceWindow, window) : []),
  ];
}

export async function observeProject(context: ProjectContext): Promise<Observation<ProjectState>> {
  const { spec, applied, client, object, held } = context;
  const project = await findProject(context);
  if (project === undefined) return { exists: false };
  // Atlas chooses the restriction if the create asks for none.
  const signature = ['NONE', project.regionUsageRestrictions ?? 'NONE'].find(context.wasSent);
  if (spec === undefined) return { exists: true, id: project.id, state: { project, signature } };

  const { api } = client;
  const usesList = Boolean(spec.projectIpAccessList?.length) || applied.some((key) => key !== WINDOW);
  const usesWindow = hasWindow(spec.maintenanceWindow) || applied.includes(WINDOW);
  const [share, window, settings] = await Promise.all([
    usesList ? reportedAs(ACCESS_LIST, observeShare(context, project, spec.projectIpAccessList)) : undefined,
    usesWindow ? observeWindow({ api, object, held }, project.id, spec.maintenanceWindow) : undefined,
    spec.settings && reportedAs(SETTINGS, api.get({ path: path`/groups/${project.id}/settings` }, projectSettings)),
  ]);
  const parts = { project, share, window, settings };

  // Waiting comes last, so that an entry that never becomes active cannot block the edit that removes it.
  const inactive =
    share && projectChanges(spec, parts).length === 0
      ? await reportedAs(ACCESS_LIST, inactiveEntries(context, project, share))
      : undefined;
  const activating = inactive?.size ? describeInactive(inactive) : undefined;
  return {
    exists: true,
    id: project.id,
    state: { ...parts, activating, signature },
    notes: { ...held?.notes, ...(inactive?.size === 0 && ACTIVE), ...(window && { maintenance: window.sent }) },
    busy: activating === undefined ? undefined : { activity: 'updating', reason: NOT_ACTIVE, message: activating },
    recheckMs: share?.recheckMs,
  };
}
