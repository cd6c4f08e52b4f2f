import { z } from 'zod';
import type { Flag, ObjectKey } from '../../api/index.ts';

export const settingsSchema = z.object({
  domain: z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL, such as https://cloud.mongodb.com/' })
    .refine((text) => !/^[^/]*\/\/[^/]*@|[?#]/.test(text), 'must have no user name, password, query or fragment')
    .default('https://cloud.mongodb.com/'),
  government: z.boolean().optional(),
  objectDeletionProtection: z.boolean().default(true),
  crossNamespaceReferences: z.boolean().default(true),
  globalSecretName: z.string().optional(),
  operatorNamespace: z.string().optional(),
  operatorPodName: z.string().optional(),
});

export type Settings = z.output<typeof settingsSchema>;

export const flags: Readonly<Record<keyof Settings, Flag>> = {
  domain: { flag: 'atlas-domain', description: 'The address of Atlas (default: https://cloud.mongodb.com/)' },
  government: {
    flag: 'atlas-government',
    takes: 'switch',
    description: 'It is Atlas for Government (default: when its host ends in mongodbgov.com)',
  },
  objectDeletionProtection: {
    flag: 'object-deletion-protection',
    env: ['OBJECT_DELETION_PROTECTION'],
    takes: 'switch',
    description:
      'Keep an Atlas resource when its object is deleted, unless an annotation says otherwise (default: true)',
  },
  crossNamespaceReferences: {
    flag: 'atlas-cross-namespace-references',
    takes: 'switch',
    description: 'Let Atlas objects refer to objects and Secrets in other namespaces (default: true)',
  },
  globalSecretName: {
    flag: 'global-api-secret-name',
    description: 'The Secret with the default Atlas credentials (default: mongodb-atlas-operator-api-key)',
  },
  operatorNamespace: {
    flag: 'global-api-secret-namespace',
    env: ['OPERATOR_NAMESPACE'],
    description: 'The namespace of that Secret (default: mongodb-atlas-system)',
  },
  operatorPodName: {
    env: ['OPERATOR_POD_NAME'],
    description: 'For a pod NAME-xxx-yyy, the default Atlas credentials are in the Secret NAME-api-key',
  },
};

export function isGovernment({ government, domain }: Settings): boolean {
  return government ?? /(^|\.)mongodbgov\.com$/.test(new URL(domain).hostname);
}

export function globalSecretKey({ globalSecretName, operatorNamespace, operatorPodName }: Settings): ObjectKey {
  const deployment = operatorPodName?.split('-').slice(0, -2).join('-') || 'mongodb-atlas-operator';
  return { namespace: operatorNamespace || 'mongodb-atlas-system', name: globalSecretName || `${deployment}-api-key` };
}
