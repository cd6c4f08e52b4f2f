import type { KubeObject, Lookups } from '../../../api/index.ts';
import { unless } from '../client/errors.ts';
import { isInherited } from '../conventions.ts';
import { federationObjects } from '../federation/spec.ts';
import { lastApplied } from '../last-applied.ts';
import { projectObjects, publishedId } from '../project/spec.ts';
import { keyOf } from '../references.ts';
import { othersInProject } from '../sharing.ts';
import { liveUser, NO_USER, type User, userRoute } from './account.ts';
import { LABELS, usernameIn } from './connection-secrets.ts';
import { toLabelValue } from './secret-names.ts';
import type { UserContext } from './servers.ts';
import { userObjects, userStatus, userTarget } from './spec.ts';

/** The user that the Atlas operator last made for an object that has been renamed since, as an applied entry. */
export function formerNames(object: KubeObject): string[] {
  const before = userStatus.safeParse(object.status).data?.name;
  const now = userTarget.safeParse(object.spec).data;
  if (!isInherited(object) || !before || before === now?.username) return [];
  return [`${userTarget.safeParse(lastApplied(object)).data?.databaseName ?? now?.databaseName}/${before}`];
}

export function formerName({ applied, name }: UserContext): Pick<User, 'databaseName' | 'username'> | undefined {
  const entry = applied.find((each) => each.includes('/')) ?? '';
  const [, databaseName, username] = /^([^/]+)\/(.+)$/s.exec(entry) ?? [];
  return databaseName === undefined || username === undefined || entry === name
    ? undefined
    : { databaseName, username };
}

/** That user, while it exists and no other object stands for it. */
export async function findFormerUser(context: UserContext): Promise<User | undefined> {
  const former = formerName(context);
  if (former === undefined) return undefined;
  const { api, project } = context.client;
  const isTaken = othersInProject(context, userObjects, project).some(
    ({ held, spec }) =>
      held?.name === `${former.databaseName}/${former.username}` ||
      (spec?.username === former.username && spec.databaseName === former.databaseName),
  );
  return isTaken ? undefined : unless(NO_USER, api.get(userRoute(project.id, former), liveUser));
}

export const LEFTOVER_SELECTOR = `${LABELS.type}=credentials,${LABELS.project},${LABELS.cluster}`;

/** Whether the Atlas operator made this connection Secret for this object, so that it goes unless it is wanted. */
export function isLeftover(object: KubeObject, secret: KubeObject, { find, list }: Lookups): boolean {
  const target = userTarget.safeParse(object.spec).data;
  const key = keyOf(target?.projectRef, object.metadata);
  const project = key && find(projectObjects, key)?.object;
  const labels = secret.metadata.labels ?? {};
  if (labels[LABELS.project] !== (project ? publishedId(project) : target?.externalProjectRef?.id)) return false;

  const username = usernameIn(secret);
  if (username === undefined) return false;
  if (username !== target?.username) return username === userStatus.safeParse(object.status).data?.name;
  // A federation's Secret is wanted only once that object has been taken over too, and must last until then.
  const isForFederation = list(federationObjects).some(
    ({ spec }) => spec && toLabelValue(spec.name) === labels[LABELS.cluster],
  );
  return !isForFederation || object.metadata.deletionTimestamp !== undefined;
}
