import { z } from 'zod';
import { covers, hostsOf } from './addresses.ts';
import {
  checkName,
  type Endpoint,
  existing,
  forbidden,
  idAndName,
  parseBody,
  pointedAt,
  pointer,
  readOne,
  Rejection,
  removeWithContents,
} from './endpoint.ts';
import type { Device, Subnet, World } from './state.ts';

const editable = {
  name: z.string().min(1),
  description: z.string(),
  mainAddress: z.union([z.literal('auto'), z.ipv4()]),
};
const createBody = z.strictObject({ ...editable, site: pointer, tenant: pointer });
const updateBody = z.strictObject({ ...editable, maintenanceMode: z.boolean().default(false) });

export function servesHardware({ purpose }: Subnet): boolean {
  return purpose === 'loopback' || purpose === 'management';
}

function addressFor(world: World, asked: string, siteId: number): string {
  const taken = new Set(world.devices.all().map(({ mainAddress }) => mainAddress));
  const subnets = world.subnets.all().filter((subnet) => servesHardware(subnet) && subnet.siteIds.includes(siteId));
  if (asked === 'auto') {
    for (const { prefix } of subnets.filter(({ purpose }) => purpose === 'loopback')) {
      for (const host of hostsOf(prefix)) if (!taken.has(host)) return host;
    }
    throw forbidden(world, 'The site has no loopback subnet with a free address');
  }
  if (world.behaviour.unavailableAddress === 'accepted') return asked;
  if (taken.has(asked)) throw forbidden(world, `The address ${asked} is already in use`);
  if (!subnets.some(({ prefix }) => covers(prefix, asked))) {
    throw forbidden(world, `The address ${asked} is in no loopback or management subnet of the site`);
  }
  return asked;
}

function view(world: World, { siteId, tenantId, ...device }: Device): unknown {
  return {
    ...device,
    description: device.description || null,
    mainAddress: device.mainAddress || null,
    mainIP: device.mainAddress ? { address: device.mainAddress, ipFamily: 'ipv4', description: null } : undefined,
    site: idAndName(world.sites, siteId),
    tenant: idAndName(world.tenants, tenantId),
    asn: null,
    links: [],
  };
}

function checkIsController({ devices }: World, id: number): void {
  const type = devices.get(id)?.type ?? 'controller';
  if (type !== 'controller') throw new Rejection(400, `Item ${id} is a ${type}`);
}

export const hardwareEndpoints: Endpoint[] = [
  {
    method: 'GET',
    path: '/api/v2/hw',
    answer: (world) => world.devices.shown(world.behaviour.readLagMs).map((device) => view(world, device)),
  },
  // It looks like the list of controllers, and is not.
  { method: 'GET', path: '/api/v2/hw/controller', answer: () => ({}) },
  {
    method: 'GET',
    path: '/api/v2/hw/{id}',
    answer: (world, { id }) => readOne(world, world.devices, id, (device) => view(world, device)),
  },
  {
    method: 'POST',
    path: '/api/v2/hw/controller',
    answer(world, call) {
      const { site, tenant, ...body } = parseBody(createBody, call.body);
      const siteId = pointedAt(world.sites, site, 'site');
      const tenantId = pointedAt(world.tenants, tenant, 'tenant');
      checkName(world, world.devices, body.name);
      const mainAddress = addressFor(world, body.mainAddress, siteId);
      return { id: world.devices.add({ ...body, siteId, tenantId, mainAddress }).id };
    },
  },
  {
    method: 'PUT',
    path: '/api/v2/hw/controller/{id}',
    answer(world, call) {
      checkIsController(world, call.id);
      const device = existing(world.devices, call.id);
      const body = parseBody(updateBody, call.body);
      checkName(world, world.devices, body.name, device.id);
      const keeps =
        body.mainAddress === 'auto'
          ? world.behaviour.autoOnUpdate === 'keeps' && device.mainAddress !== ''
          : body.mainAddress === device.mainAddress;
      const mainAddress = keeps ? device.mainAddress : addressFor(world, body.mainAddress, device.siteId);
      Object.assign(device, body, { mainAddress });
      return { id: device.id };
    },
  },
  {
    method: 'DELETE',
    path: '/api/v2/hw/controller/{id}',
    answer(world, { id }) {
      checkIsController(world, id);
      return removeWithContents(world, world.devices, id, () => []);
    },
  },
];
