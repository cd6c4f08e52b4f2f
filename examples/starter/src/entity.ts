import { path } from 'stateward';
import { defineRestKind } from 'stateward/kit';
import { z } from 'zod';
import { connect, provider } from './provider.ts';

const route = ({ name }: { name: string }) => ({ path: path`/identity/entity/name/${name}` });

export const entity = defineRestKind({
  provider,
  type: { group: 'example.com', version: 'v1', kind: 'Entity', plural: 'entities' },
  description: "An entity in Vault's identity store, named NAMESPACE.NAME.",
  // The CRD, the validation and the types all come from this schema.
  spec: z.object({
    team: z.string().min(1).describe('The team that the entity belongs to.'),
    suspended: z.boolean().default(false).describe('Whether its tokens are refused.'),
  }),
  // The part of the spec that finds the resource. Here the object's own name does.
  target: z.object({}),
  identity: ({ metadata }) => `${metadata.namespace}.${metadata.name}`,
  connect,
  // The resource as the API returns it.
  live: z.object({ disabled: z.boolean(), metadata: z.object({ team: z.string().optional() }).nullable() }),
  routes: {
    read: route,
    create: (context) => ['POST', route(context)],
    update: (context) => ['POST', route(context)],
    delete: (context) => ['DELETE', route(context)],
  },
  // One row for each field of the spec. The rows give the diff and the request bodies.
  fields: {
    team: { wire: 'metadata.team' },
    suspended: { wire: 'disabled' },
  },
});
