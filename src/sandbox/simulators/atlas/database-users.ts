import { z } from 'zod';
import { parseBody, refuse, refuseAttribute, refuseMissing } from './errors.ts';
import { deploymentName, expiry, instant, labelList, objectId } from './fields.ts';
import { type Call, linksTo, type Operation, projectOf } from './operation.ts';
import { pageOf } from './paging.ts';
import type { DatabaseUser, Project } from './state.ts';

const ADMIN_ONLY_ROLE = /^(atlasAdmin|backup|clusterMonitor|enableSharding|\w+AnyDatabase)$/;
const AUTH_TYPES = ['awsIAMType', 'ldapAuthType', 'oidcAuthType', 'x509Type'] as const;

const FIXED_FIELDS: Record<string, string> = { username: 'DATABASE_USERNAME', databaseName: 'DATABASE_NAME' };

const name = z.string().min(1);
const userBody = z.strictObject({
  groupId: objectId.optional(),
  databaseName: z.enum(['admin', '$external']),
  username: name.max(1024),
  password: z.string().min(8).optional(),
  awsIAMType: z.enum(['NONE', 'USER', 'ROLE']).optional(),
  ldapAuthType: z.enum(['NONE', 'GROUP', 'USER']).optional(),
  oidcAuthType: z.enum(['NONE', 'IDP_GROUP', 'USER']).optional(),
  x509Type: z.enum(['NONE', 'CUSTOMER', 'MANAGED']).optional(),
  roles: z.array(z.strictObject({ databaseName: name, roleName: name, collectionName: name.optional() })).min(1),
  scopes: z
    .array(z.strictObject({ name: deploymentName, type: z.enum(['CLUSTER', 'DATA_LAKE', 'STREAM']) }))
    .optional(),
  labels: labelList.optional(),
  description: z.string().max(100).optional(),
  deleteAfterDate: instant.nullish(),
});

const keyOf = ({ databaseName, username }: { databaseName: string; username: string }) => `${databaseName}/${username}`;

function check(user: DatabaseUser): void {
  const methods = AUTH_TYPES.filter((type) => user[type] !== 'NONE');
  const [method] = methods;
  if (methods.length > 1) refuseAttribute(methods.join(', '), 'a user has one method of authentication');
  if (method === undefined && user.password === undefined) refuseMissing('password');
  if (method !== undefined && user.password !== undefined) refuseAttribute('password', `not with ${method}`);
  const isInternal = method === undefined || user.oidcAuthType === 'IDP_GROUP' || user.ldapAuthType === 'GROUP';
  const database = isInternal ? 'admin' : '$external';
  if (user.databaseName !== database) {
    const code = isInternal ? 'DATABASE_NAME_INVALID_ADMIN' : 'DATABASE_NAME_INVALID_EXTERNAL';
    refuse(400, code, `This user can only be created on the ${database} database.`, [user.databaseName]);
  }
  const misplaced = user.roles.find((role) => ADMIN_ONLY_ROLE.test(role.roleName) && role.databaseName !== 'admin');
  if (misplaced) {
    const { roleName } = misplaced;
    refuse(400, 'ATLAS_INVALID_ROLE_DATABASE', `The role ${roleName} exists only on the admin database.`, [roleName]);
  }
  const roles = user.roles.map((role) => JSON.stringify([role.roleName, role.databaseName, role.collectionName]));
  if (new Set(roles).size < roles.length) refuse(400, 'DUPLICATE_DATABASE_ROLES', 'A role is listed twice.');
  if (user.x509Type !== 'NONE' && user.deleteAfterDate) {
    refuse(400, 'ATLAS_X509_USER_CANNOT_BE_TEMPORARY', 'An X.509 user cannot have an expiry date.');
  }
}

function save(call: Call, project: Project, before: DatabaseUser, change: Partial<z.infer<typeof userBody>>) {
  const { groupId = project.id, deleteAfterDate, ...fields } = change;
  if (groupId !== project.id) refuse(400, 'GROUP_MISMATCH', `The group ${groupId} is not the one in the path.`);
  const user = { ...before, ...fields };
  if (deleteAfterDate === null) delete user.deleteAfterDate;
  if (deleteAfterDate) user.deleteAfterDate = expiry(deleteAfterDate, call.atlas.timeline.now());
  if (user.description === '') delete user.description;
  check(user);
  project.users.set(keyOf(user), user);
  rollOut(call, project);
  return show(call, project, user);
}

function rollOut({ atlas }: Call, project: Project): void {
  project.changeStatus = 'PENDING';
  atlas.timeline.begin(project.users, project.name, atlas.settings.rolloutMs, () => {
    project.changeStatus = 'APPLIED';
  });
}

function create(call: Call, project: Project) {
  const body = parseBody(userBody, call.body);
  const { databaseName, username, roles } = body;
  if (project.users.has(keyOf(body))) refuse(409, 'USER_ALREADY_EXISTS', 'The specified user already exists.');
  const limit = call.atlas.settings.maxUsersPerProject;
  if (project.users.size >= limit) {
    refuse(403, 'GROUP_USERS_LIMIT_EXCEEDED', `Groups can contain at most ${limit} database users.`, [String(limit)]);
  }
  const none = { awsIAMType: 'NONE', ldapAuthType: 'NONE', oidcAuthType: 'NONE', x509Type: 'NONE' };
  return save(call, project, { ...none, databaseName, username, roles, scopes: [], labels: [] }, body);
}

function update(call: Call, project: Project) {
  const user = userOf(call, project, 'USERNAME_NOT_FOUND');
  const change = parseBody(userBody.partial(), call.body);
  for (const field of ['username', 'databaseName', ...AUTH_TYPES] as const) {
    if ((change[field] ?? user[field]) === user[field]) continue;
    const what = FIXED_FIELDS[field] ?? 'AUTH_TYPE';
    refuse(409, `${what}_CANNOT_BE_CHANGED`, `The ${field} of an existing user cannot be changed.`);
  }
  return save(call, project, user, change);
}

function userOf({ param }: Call, project: Project, notFound: string): DatabaseUser {
  const username = param('username');
  const user = project.users.get(keyOf({ databaseName: param('databaseName'), username }));
  return user ?? refuse(404, notFound, `No user with username ${username} exists.`, [username]);
}

function show(call: Call, { id }: Project, { password: _password, ...user }: DatabaseUser) {
  const path = `/groups/${id}/databaseUsers/${user.databaseName}/${encodeURIComponent(user.username)}`;
  return { ...user, groupId: id, links: linksTo(call, path) };
}

const USERS = '/groups/{groupId}/databaseUsers';
const USER = `${USERS}/{databaseName}/{username}`;

export const databaseUserOperations: Operation[] = [
  {
    method: 'GET',
    path: USERS,
    handle(call) {
      const project = projectOf(call);
      return { status: 200, body: pageOf(call, project.users.values(), (user) => show(call, project, user)) };
    },
  },
  { method: 'POST', path: USERS, handle: (call) => ({ status: 201, body: create(call, projectOf(call)) }) },
  {
    method: 'GET',
    path: USER,
    handle(call) {
      const project = projectOf(call);
      return { status: 200, body: show(call, project, userOf(call, project, 'USERNAME_NOT_FOUND')) };
    },
  },
  { method: 'PATCH', path: USER, handle: (call) => ({ status: 200, body: update(call, projectOf(call)) }) },
  {
    method: 'DELETE',
    path: USER,
    handle(call) {
      const project = projectOf(call);
      project.users.delete(keyOf(userOf(call, project, 'USER_NOT_FOUND')));
      rollOut(call, project);
      return { status: 204 };
    },
  },
];
