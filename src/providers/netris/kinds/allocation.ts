import { z } from 'zod';
import { netrisType } from '../conventions.ts';
import { defineNetrisKind } from '../kind.ts';
import { canonical } from '../range.ts';
import type { Subject } from '../resource.ts';
import { assertWholeBlock, placeIn, subnetsUnder } from './ipam.ts';
import { nameOf, prefix } from './spec-fields.ts';

const allocationSpec = z.object({
  prefix: prefix.describe('The block, which may not overlap another allocation of the VPC.'),
  tenant: nameOf('tenant').describe('The name of the tenant that owns it.'),
});

async function bodyOf({ name, spec, netris }: Subject<z.infer<typeof allocationSpec>>): Promise<object> {
  // The body names the tenant. The look-up turns a wrong name into a wait, and not a refused call.
  await netris.catalog.idOf('tenant', spec.tenant);
  return { name, prefix: spec.prefix, tenant: { name: spec.tenant } };
}

export const allocation = defineNetrisKind({
  type: netrisType('Allocation', 'allocations'),
  description: 'A block of addresses in Netris, from which subnets are cut.',
  spec: allocationSpec,
  columns: [
    { name: 'Prefix', type: 'string', jsonPath: '.spec.prefix' },
    { name: 'Tenant', type: 'string', jsonPath: '.spec.tenant' },
  ],
  collection: '/api/v2/ipam/allocation',
  list: ({ ipam }) => ipam,
  is: ({ type }) => type === 'allocation',
  inVpc: true,
  wanted: (spec) => ({ prefix: canonical(spec.prefix), tenant: spec.tenant }),
  found: async (row, catalog) => ({
    prefix: canonical(row.prefix),
    tenant: await catalog.nameOf('tenant', row.tenant),
  }),
  async createBody(subject) {
    assertWholeBlock(subject.spec.prefix);
    return { ...(await bodyOf(subject)), description: '', ...placeIn(subject.netris) };
  },
  updateBody: async (subject, { description }) => ({ ...(await bodyOf(subject)), description }),
  occupants: subnetsUnder,
  meta: {
    fields: { prefix: z.string(), tenant: z.string() },
    fromRow: (row) => ({ prefix: row.prefix, tenant: row.tenant.name }),
    fromSpec: ({ tenant }) => ({ tenant }),
  },
});
