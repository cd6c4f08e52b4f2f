import { z } from 'zod';
import { type Change, changedFields, path } from '../../../api/index.ts';
import { asSet } from '../../../kit/index.ts';
import { many, maybe, type Route } from '../client/api.ts';
import { toInstant } from '../expiry.ts';
import type { UserSpec, UserTarget } from './spec.ts';

const text = maybe(z.string());

export const liveUser = z
  .object({
    username: z.string(),
    databaseName: z.string(),
    roles: many(z.object({ roleName: z.string(), databaseName: z.string(), collectionName: text })),
    scopes: many(z.object({ name: z.string(), type: z.string() })),
    labels: many(z.object({ key: z.string(), value: z.string() })),
    description: text,
    deleteAfterDate: text,
    x509Type: text,
    awsIAMType: text,
    oidcAuthType: text,
  })
  .transform(({ awsIAMType, ...user }) => ({ ...user, awsIamType: awsIAMType }));

export type User = z.output<typeof liveUser>;

export const NO_USER = ['USERNAME_NOT_FOUND', 'USER_NOT_FOUND'];

export function userRoute(projectId: string, user?: Pick<UserTarget, 'databaseName' | 'username'>): Route {
  return {
    path: path`/groups/${projectId}/databaseUsers` + (user ? path`/${user.databaseName}/${user.username}` : ''),
  };
}

type Comparable = Omit<User, 'username' | 'databaseName' | 'deleteAfterDate'> & {
  readonly deleteAfterDate: string | null;
};

export function comparable(user: User | UserSpec): Comparable {
  return {
    roles: asSet(user.roles.map((role) => ({ ...role, collectionName: role.collectionName || undefined }))),
    scopes: asSet<User['scopes'][number]>(user.scopes),
    labels: asSet(user.labels),
    description: user.description ?? '',
    deleteAfterDate: toInstant(user.deleteAfterDate) ?? null,
    x509Type: user.x509Type || 'NONE',
    awsIamType: user.awsIamType || 'NONE',
    oidcAuthType: user.oidcAuthType || 'NONE',
  };
}

export function userChanges(spec: UserSpec, live: User): Change[] {
  return changedFields(comparable(live), comparable(spec));
}

/** Empty lists are sent, since Atlas keeps what a PATCH leaves out. A null date makes a temporary user permanent. */
export function userBody(spec: UserSpec, projectId: string, password: string | undefined, live?: User): object {
  const { awsIamType, deleteAfterDate, description, ...fields } = comparable(spec);
  const before = live && comparable(live);
  return {
    ...fields,
    groupId: projectId,
    databaseName: spec.databaseName,
    username: spec.username,
    awsIAMType: awsIamType,
    description: description === (before?.description ?? '') ? undefined : description,
    deleteAfterDate: deleteAfterDate === (before?.deleteAfterDate ?? null) ? undefined : deleteAfterDate,
    password,
  };
}
