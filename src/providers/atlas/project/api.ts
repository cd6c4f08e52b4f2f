import { z } from 'zod';
import { path } from '../../../api/index.ts';
import { type Api, maybe } from '../client/api.ts';
import { OUT_OF_REACH, unless } from '../client/errors.ts';

export const liveProject = z.object({ id: z.string(), name: z.string(), regionUsageRestrictions: maybe(z.string()) });
export type Project = z.output<typeof liveProject>;

/** `NOT_IN_GROUP` also means "no access". A create then fails on the name, and a held project is checked by its id. */
const NO_SUCH_NAME = ['GROUP_NOT_FOUND', 'GROUP_NAME_NOT_FOUND', 'NOT_IN_GROUP', 'RESOURCE_NOT_FOUND'];

export function projectByName(api: Api, name: string): Promise<Project | undefined> {
  return api.find({ path: path`/groups/byName/${name}`, absent: NO_SUCH_NAME }, liveProject);
}

export function projectById(api: Api, id: string): Promise<Project | undefined> {
  return api.find({ path: path`/groups/${id}`, absent: ['GROUP_NOT_FOUND'] }, liveProject);
}

/** False also for a project that these credentials cannot see. */
export async function isKnownToBeGone(api: Api, id: string): Promise<boolean> {
  const isGone = projectById(api, id).then((project) => project === undefined);
  return (await unless(OUT_OF_REACH, isGone)) ?? false;
}
