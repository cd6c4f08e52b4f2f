import { z } from 'zod';
import { Failure } from '../../../index.ts';
import type { Catalog } from '../api/catalog.ts';
import type { IpamRow } from '../api/rows.ts';
import { netrisType } from '../conventions.ts';
import { defineNetrisKind } from '../kind.ts';
import { parentsAround, parentsNamed } from '../parents.ts';
import { canonical, contains, rangeOf } from '../range.ts';
import type { Subject } from '../resource.ts';
import { allocation } from './allocation.ts';
import { assertWholeBlock, placeIn, subnetsUnder } from './ipam.ts';
import { site } from './site.ts';
import { nameOf, needed, optionalIPv4, prefix } from './spec-fields.ts';

const subnetSpec = z.object({
  prefix: needed(prefix).describe('The block, which must lie inside an allocation.'),
  tenant: needed(nameOf('tenant')).describe('The name of the tenant that owns it.'),
  purpose: z
    .enum(['common', 'loopback', 'management', 'load-balancer', 'nat', 'inactive'])
    .optional()
    .describe('Which services may take addresses from it. When left out, it starts as common and is not managed.'),
  defaultGateway: optionalIPv4.describe('The gateway of a management subnet.'),
  sites: z.array(nameOf('site')).default([]).describe('The names of the sites where it is available.'),
});

const asSet = (names: readonly string[]): string[] => [...new Set(names)].sort();

async function bodyOf({ name, spec, netris: { catalog } }: Subject<z.infer<typeof subnetSpec>>): Promise<object> {
  const siteIds = await Promise.all([...new Set(spec.sites)].map((siteName) => catalog.idOf('site', siteName)));
  const tenant = { id: await catalog.idOf('tenant', spec.tenant) };
  const range = rangeOf(spec.prefix);
  const isAround = (row: IpamRow): boolean => row.type === 'allocation' && contains(row.range, range);
  if (!(await catalog.ipam.find(({ all }) => all.find(isAround)))) {
    throw Failure.wait(`No allocation in Netris contains ${spec.prefix}. Create one, or correct spec.prefix.`);
  }
  const sites = siteIds.map((id) => ({ id }));
  return { name, prefix: spec.prefix, tenant, defaultGateway: spec.defaultGateway, sites };
}

async function occupants(row: IpamRow, catalog: Catalog): Promise<string[]> {
  // Hardware takes its addresses from these two purposes. Other subnets may repeat them in another VPC.
  const servesHardware = row.purpose === 'loopback' || row.purpose === 'management';
  const devices = (servesHardware ? (await catalog.devices.current()).all : []).filter(({ mainIp, managementIp }) =>
    [mainIp, managementIp].some((address) => contains(row.range, rangeOf(address))),
  );
  return [...subnetsUnder(row), ...devices.map(({ type, name }) => `${type} "${name}"`)];
}

export const subnet = defineNetrisKind({
  type: netrisType('Subnet', 'subnets'),
  description: 'A part of an allocation, from which Netris gives addresses to hardware and services.',
  spec: subnetSpec,
  columns: [
    { name: 'Prefix', type: 'string', jsonPath: '.spec.prefix' },
    { name: 'Tenant', type: 'string', jsonPath: '.spec.tenant' },
    { name: 'Purpose', type: 'string', jsonPath: '.spec.purpose' },
    { name: 'Sites', type: 'string', jsonPath: '.spec.sites' },
    { name: 'Default Gateway', type: 'string', jsonPath: '.spec.defaultGateway' },
  ],
  collection: '/api/v2/ipam/subnet',
  list: ({ ipam }) => ipam,
  is: ({ type }) => type === 'subnet',
  inVpc: true,
  parents: (child) => [
    ...parentsAround(child, allocation, child.spec.prefix),
    ...asSet(child.spec.sites).flatMap((name) => parentsNamed(child, site, name)),
  ],
  wanted: (spec) => ({
    prefix: canonical(spec.prefix),
    tenant: spec.tenant,
    purpose: spec.purpose,
    defaultGateway: spec.defaultGateway,
    sites: asSet(spec.sites),
  }),
  found: async (row, catalog) => ({
    prefix: canonical(row.prefix),
    tenant: await catalog.nameOf('tenant', row.tenant),
    purpose: row.purpose,
    defaultGateway: row.defaultGateway,
    sites: asSet(await Promise.all((row.sites ?? []).map((pointer) => catalog.nameOf('site', pointer)))),
  }),
  assigned: 'purpose',
  async createBody(subject) {
    assertWholeBlock(subject.spec.prefix);
    return {
      ...(await bodyOf(subject)),
      purpose: subject.spec.purpose ?? 'common',
      description: '',
      tags: [],
      ...placeIn(subject.netris),
    };
  },
  updateBody: async (subject, { purpose, description, tags }) => ({
    ...(await bodyOf(subject)),
    purpose: subject.spec.purpose ?? purpose,
    description,
    tags: tags ?? [],
  }),
  occupants,
  meta: {
    fields: {
      prefix: z.string().optional(),
      tenantid: z.int().optional(),
      purpose: z.string().optional(),
      defaultGateway: z.string().optional(),
      sites: z.array(z.int()).optional(),
    },
    fromRow: (row) => ({
      prefix: row.prefix,
      tenantid: row.tenant.id,
      purpose: row.purpose,
      defaultGateway: row.defaultGateway,
      sites: row.sites?.flatMap(({ id }) => id ?? []),
    }),
  },
});
