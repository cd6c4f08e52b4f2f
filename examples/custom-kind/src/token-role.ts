import { path } from 'stateward';
import { asSet, defineRestKind } from 'stateward/kit';
import { z } from 'zod';
import { connect } from './api.ts';
import { vault } from './kv-engine.ts';

const spec = z.object({
  policies: z.array(z.string().regex(/^[a-z0-9-]+$/)).describe('The policies that its tokens may have.'),
  renewable: z.boolean().default(true),
  periodSeconds: z.int().min(1).optional(),
});

const role = ({ name }: { name: string }) => ({ path: path`/auth/token/roles/${name}` });

export const tokenRole = defineRestKind({
  provider: vault,
  type: { group: 'example.com', version: 'v1', kind: 'TokenRole', plural: 'tokenroles' },
  description: "A role of Vault's token store, named NAMESPACE.NAME.",
  spec,
  target: z.object({}),
  identity: ({ metadata }) => `${metadata.namespace}.${metadata.name}`,
  connect,
  live: z.object({ allowed_policies: z.array(z.string()), renewable: z.boolean(), token_period: z.number() }),
  routes: {
    read: role,
    create: (context) => ['POST', role(context)],
    update: (context) => ['POST', role(context)],
    delete: (context) => ['DELETE', role(context)],
  },
  fields: {
    policies: { wire: 'allowed_policies', normalize: asSet },
    renewable: {},
    periodSeconds: { wire: 'token_period', reset: 0 },
  },
});
