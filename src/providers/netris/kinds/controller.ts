import { z } from 'zod';
import { immutable, type Lookups, type ObjectMeta, type Reference } from '../../../index.ts';
import { deviceRow } from '../api/rows.ts';
import { netrisType } from '../conventions.ts';
import { defineNetrisKind } from '../kind.ts';
import { parentsAmong, parentsAround, parentsNamed } from '../parents.ts';
import { site } from './site.ts';
import { nameOf, needed, optionalIPv4 } from './spec-fields.ts';
import { subnet } from './subnet.ts';

const controllerSpec = z.object({
  site: immutable(needed(nameOf('site'))).describe('The name of its site. It cannot change.'),
  tenant: immutable(needed(nameOf('tenant'))).describe('The name of the tenant that owns it. It cannot change.'),
  description: z.string().default('').describe('Free text, shown in the inventory.'),
  mainIp: optionalIPv4.describe('Its address. When left out, Netris assigns one, which shows in status.mainIp.'),
});

function addressSources(child: Lookups & { spec: z.infer<typeof controllerSpec>; metadata: ObjectMeta }): Reference[] {
  const { mainIp, site: siteName } = child.spec;
  if (mainIp !== '') return parentsAround(child, subnet, mainIp);
  // Any one loopback subnet will do, and only Netris knows which it will use: that one objects to its own deletion.
  const pools = child.list(subnet).filter(({ spec }) => spec?.purpose === 'loopback' && spec.sites.includes(siteName));
  if (pools.some(({ ready }) => ready)) return [];
  return parentsAmong(child, subnet, pools).map((reference) => ({ ...reference, blocksDeletion: false }));
}

export const controller = defineNetrisKind({
  type: netrisType('Controller', 'controllers'),
  description: "A device of type controller in Netris's inventory.",
  spec: controllerSpec,
  columns: [
    { name: 'Tenant', type: 'string', jsonPath: '.spec.tenant' },
    { name: 'Site', type: 'string', jsonPath: '.spec.site' },
    { name: 'Main IP', type: 'string', jsonPath: '.status.mainIp' },
  ],
  statusFields: z.object({ mainIp: z.string().describe('The address that the device has in Netris.') }),
  collection: '/api/v2/hw/controller',
  list: ({ devices }) => devices,
  is: ({ type }) => type === 'controller',
  single: { path: '/api/v2/hw', row: deviceRow },
  parents: (child) => [...parentsNamed(child, site, child.spec.site), ...addressSources(child)],
  wanted: (spec) => ({
    site: spec.site,
    tenant: spec.tenant,
    description: spec.description,
    mainIp: spec.mainIp || undefined,
  }),
  found: async (row, catalog) => ({
    site: await catalog.nameOf('site', row.site),
    tenant: await catalog.nameOf('tenant', row.tenant),
    description: row.description,
    mainIp: row.mainIp,
  }),
  assigned: 'mainIp',
  createBody: async ({ name, spec, netris: { catalog } }) => ({
    name,
    description: spec.description,
    mainAddress: spec.mainIp || 'auto',
    site: { id: await catalog.idOf('site', spec.site) },
    tenant: { id: await catalog.idOf('tenant', spec.tenant) },
  }),
  // "auto" might move a device that has an address.
  updateBody: ({ name, spec }, { mainIp, maintenanceMode }) => ({
    name,
    description: spec.description,
    mainAddress: spec.mainIp || mainIp || 'auto',
    maintenanceMode,
  }),
  status: ({ mainIp }) => ({ mainIp: mainIp || undefined }),
  meta: {
    fields: {
      description: z.string().optional(),
      mainIp: z.string().optional(),
      site: z.int().optional(),
      tenant: z.int().optional(),
    },
    fromRow: (row) => ({
      description: row.description,
      mainIp: row.mainIp,
      site: row.site.id,
      tenant: row.tenant.id,
    }),
  },
});
