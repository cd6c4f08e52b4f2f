import { z } from 'zod';
import { immutable, type Readable, storedDefault } from '../../../api/index.ts';
import { deleteAfterDate } from '../expiry.ts';
import { atlasType, checkProjectLink, localRef, projectLink } from '../references.ts';

export const userTarget = projectLink.extend({
  username: z.string().min(1).max(1024).describe('Changing it makes the new user, and then removes the old one.'),
  databaseName: storedDefault(z.string().default('admin')).describe(
    'admin for a password; $external for X.509, AWS IAM and OIDC users.',
  ),
});

const userSpec = userTarget
  .extend({
    passwordSecretRef: localRef.optional().describe('A Secret in this namespace with the key "password".'),
    roles: z
      .array(z.object({ roleName: z.string(), databaseName: z.string(), collectionName: z.string().optional() }))
      .min(1),
    scopes: z
      .array(z.object({ name: z.string(), type: z.enum(['CLUSTER', 'DATA_LAKE']) }))
      .default([])
      .describe('The clusters and federated instances that the user can reach. All of them when empty.'),
    labels: z.array(z.object({ key: z.string(), value: z.string() })).default([]),
    description: z.string().max(100).default(''),
    deleteAfterDate,
    x509Type: immutable(storedDefault(z.string().default('NONE'))).describe('NONE, MANAGED or CUSTOMER.'),
    awsIamType: immutable(storedDefault(z.enum(['NONE', 'USER', 'ROLE']).default('NONE'))),
    oidcAuthType: immutable(storedDefault(z.enum(['NONE', 'IDP_GROUP', 'USER']).default('NONE'))),
  })
  .superRefine((spec, context) => {
    checkProjectLink(spec, context);
    if (!['admin', '$external'].includes(spec.databaseName)) {
      context.addIssue({ code: 'custom', path: ['databaseName'], message: 'must be admin or $external' });
    }
    if (!['', 'NONE', 'MANAGED', 'CUSTOMER'].includes(spec.x509Type)) {
      context.addIssue({ code: 'custom', path: ['x509Type'], message: 'must be NONE, MANAGED or CUSTOMER' });
    }
  });

export type UserSpec = z.output<typeof userSpec>;
export type UserTarget = z.output<typeof userTarget>;

export const userObjects: Readable<UserSpec> = {
  type: atlasType('AtlasDatabaseUser', 'atlasdatabaseusers'),
  spec: userSpec,
};

export const userStatus = z.object({ name: z.string().optional(), passwordVersion: z.string().optional() });

export function scopedTo(spec: UserSpec, type: 'CLUSTER' | 'DATA_LAKE'): string[] {
  return spec.scopes.filter((scope) => scope.type === type).map(({ name }) => name);
}
