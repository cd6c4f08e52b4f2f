import { test as base, expect } from 'vitest';
import { startNetrisSimulator } from '../../../../src/sandbox/simulators/netris/index.ts';

const test = base.extend({
  sim: async ({ task: _task }, use) => {
    const sim = await startNetrisSimulator();
    sim.state.allocations.add({ name: 'block', prefix: '10.0.0.0/16' });
    sim.state.subnets.add({ name: 'loopbacks', prefix: '10.0.0.0/30', purpose: 'loopback', siteIds: [1] });
    await use(sim);
    await sim.stop();
  },
  call: async ({ sim }, use) => {
    let cookie = '';
    const call = async (method, path, body) => {
      const headers = { cookie, 'content-type': 'application/json' };
      const reply = await fetch(sim.url + path, { method, headers, body: JSON.stringify(body), redirect: 'manual' });
      const cookies = reply.headers.getSetCookie().map((line) => line.split(';')[0]);
      if (cookies.length > 0) cookie = cookies.join('; ');
      const text = await reply.text();
      return { status: reply.status, text, ...(text.startsWith('{') && JSON.parse(text)) };
    };
    await call('POST', '/api/auth', { user: sim.login, password: sim.password, auth_scheme_id: 1 });
    await use(call);
  },
});

const HW = '/api/v2/hw/controller';
const device = { name: 'a', description: '', mainAddress: 'auto', site: { id: 1 }, tenant: { id: 1 } };
const block = { name: 'b', description: '', prefix: '10.0.1.0/24', tenant: { name: 'Admin' } };
const net = { ...block, purpose: 'common', defaultGateway: '', sites: [], tags: [] };

test('a repeated create makes a second device, until the addresses run out', async ({ sim, call }) => {
  expect(await call('POST', HW, device)).toMatchObject({ status: 200, isSuccess: true, data: { id: 1 } });
  expect(await call('POST', HW, device)).toMatchObject({ data: { id: 2 } });
  expect(await call('POST', HW, device)).toMatchObject({ status: 400, isSuccess: false });
  expect(sim.inventory()).toMatchObject({
    'controller/a': { mainAddress: '10.0.0.1' },
    'controller/a#2': { mainAddress: '10.0.0.2' },
  });
});

test.for([
  ['an unknown field', HW, { ...device, colour: 'red' }, /colour/],
  ['an unknown site', HW, { ...device, site: { id: 9 } }, /Invalid site/],
  ['an address in no subnet', HW, { ...device, mainAddress: '10.9.0.1' }, /no loopback or management subnet/],
  ['an allocation inside another', '/api/v2/ipam/allocation', block, /overlaps/],
  ['an allocation around another', '/api/v2/ipam/allocation', { ...block, prefix: '10.0.0.0/8' }, /overlaps/],
  ['a subnet in no allocation', '/api/v2/ipam/subnet', { ...net, prefix: '10.1.0.0/24' }, /no allocation/],
  ['a subnet of another VPC', '/api/v2/ipam/subnet', { ...net, vpc: { id: 2 } }, /no allocation/],
  ['a prefix with host bits', '/api/v2/ipam/subnet', { ...net, prefix: '10.0.1.1/24' }, /Invalid prefix/],
  ['a gateway elsewhere', '/api/v2/ipam/subnet', { ...net, defaultGateway: '10.0.2.1' }, /outside/],
])('%s is refused', async ([, path, body, message], { sim, call }) => {
  const before = sim.inventory();
  expect(await call('POST', path, body)).toMatchObject({ status: 400, message: expect.stringMatching(message) });
  expect(sim.inventory()).toEqual(before);
});

test('IPAM is a tree in which an allocation and a subnet can share an id', async ({ call }) => {
  await call('POST', '/api/v2/ipam/subnet', { ...net, prefix: '10.0.0.0/24' });
  expect((await call('GET', '/api/v2/ipam?filterByVpc=1')).data).toMatchObject([
    { id: 1, type: 'allocation', children: [{ name: 'b', children: [{ id: 1, type: 'subnet' }] }] },
  ]);
  expect((await call('GET', '/api/v2/ipam?filterByVpc=2')).data).toEqual([]);
});

test('paths that look like lists are not', async ({ call }) => {
  expect(await call('GET', HW)).toMatchObject({ status: 200, data: {} });
  expect(await call('GET', '/api/v2/ipam/subnet')).toMatchObject({ status: 404 });
  expect(await call('GET', '/api/v2/tenants')).toMatchObject({ status: 404 });
  expect(await call('GET', '/v2/hw')).toMatchObject({ status: 200, text: expect.stringContaining('<html>') });
});

test('an update that leaves out maintenance mode switches it off', async ({ sim, call }) => {
  const stored = sim.state.devices.add({ name: 'a', maintenanceMode: true });
  await call('PUT', `${HW}/1`, { name: 'a', description: '', mainAddress: 'auto' });
  expect(stored.maintenanceMode).toBe(false);
});

const again = (call) => call('POST', HW, device);
const unknown = (call) => call('GET', '/api/v2/hw/9');
const dropSite = (call) => call('DELETE', '/api/v2/sites/1');
const read = (path) => (call) => call('GET', path);
const readAfter = (method, path, body, list) => (call) => call(method, path, body).then(() => call('GET', list));
const moveBlock = { ...block, prefix: '10.0.0.0/8' };
const keepAuto = { name: 'a', description: '', mainAddress: 'auto' };
const expired = (call, sim) => (sim.expireSessions(), call('GET', '/api/tenants'));

test.for([
  [{}, dropSite, { status: 400, message: 'Default is in use by a' }],
  [{ refusalsIn: 'envelope' }, dropSite, { status: 200, isSuccess: false, meta: { statusCode: 400 } }],
  [{ refusalCode: 500 }, dropSite, { status: 500 }],
  [{ deleteInUse: 'cascades' }, readAfter('DELETE', '/api/v2/sites/1', undefined, '/api/v2/hw'), { data: [] }],
  [{ uniqueNames: true }, again, { message: 'The name a is already in use' }],
  [{}, unknown, { status: 200, data: {} }],
  [{ readOfUnknownId: 404 }, unknown, { status: 404 }],
  [{}, (call) => call('DELETE', `${HW}/9`), { status: 404 }],
  [{ deleteOfUnknownId: 400 }, (call) => call('DELETE', `${HW}/9`), { status: 400 }],
  [{}, (call) => call('POST', HW, { ...device, mainAddress: '10.0.0.1' }), { status: 400 }],
  [
    { unavailableAddress: 'accepted' },
    (call) => call('POST', HW, { ...device, mainAddress: '10.0.0.1' }),
    { status: 200 },
  ],
  [{}, readAfter('PUT', `${HW}/1`, keepAuto, '/api/v2/hw/1'), { data: { mainAddress: '10.0.0.2' } }],
  [
    { autoOnUpdate: 'keeps' },
    readAfter('PUT', `${HW}/1`, keepAuto, '/api/v2/hw/1'),
    { data: { mainAddress: '10.0.0.1' } },
  ],
  [
    { ipamEdits: 'ignored' },
    readAfter('PUT', '/api/v2/ipam/allocation/1', moveBlock, '/api/v2/ipam'),
    { data: [{ name: 'b', prefix: '10.0.0.0/16' }] },
  ],
  [{ ipamEdits: 'refused' }, (call) => call('PUT', '/api/v2/ipam/allocation/1', moveBlock), { status: 400 }],
  [{ reportsRohProfile: false }, read('/api/v2/sites/1'), { data: { rohProfile: { id: null } } }],
  [{ numbersAsText: true }, read('/api/v2/hw/1'), { data: { id: '1', site: { id: '1' } } }],
  [{ readLagMs: 600_000 }, read('/api/v2/hw'), { data: [] }],
  [{ sessionCalls: 1 }, readAfter('GET', '/api/auth', undefined, '/api/auth'), { status: 401 }],
  [{}, expired, { status: 401 }],
  [{ expiredSession: 'redirect' }, expired, { status: 302 }],
  [{ expiredSession: 'page' }, expired, { status: 200, text: expect.stringContaining('<html>') }],
  [
    { wrongPasswordCode: 403 },
    (call) => call('POST', '/api/auth', { user: 'x', password: 'y', auth_scheme_id: 1 }),
    { status: 403 },
  ],
])('behaviour %j, case %#', async ([behaviour, act, reply], { sim, call }) => {
  sim.state.devices.add({ name: 'a', mainAddress: '10.0.0.1' });
  Object.assign(sim.behaviour, behaviour);
  expect(await act(call, sim)).toMatchObject(reply);
});
