import { afterAll, expect, test } from 'vitest';
import { builtInKinds } from '../../../src/providers/index.ts';
import { serveInventories } from '../../../src/sandbox/inventory-server.ts';
import { STAND_INS } from '../../../src/sandbox/stand-ins/index.ts';
import { probe } from '../../../src/local-servers/probe.ts';
import { PROVIDERS } from '../../../scripts/demo/edits.ts';

const netris = await STAND_INS.netris({});
const server = await serveInventories(new Map([['netris', netris]]));
afterAll(() => Promise.all([server.stop(), netris.stop()]));

test('serves what a provider holds', async () => {
  expect(JSON.parse((await probe(`${server.url}/netris`)).body)).toHaveProperty(['site/Default']);
});

test.for([
  ['an unknown provider', '/constructor', {}, 404, 'Try /netris'],
  ['a write', '/netris', { method: 'DELETE' }, 405, 'read-only'],
  ["a web page's own host name", '/netris', { headers: { host: 'localhost.example' } }, 403, 'Use the address'],
] as const)('refuses %s', async ([, path, options, status, text]) => {
  expect(await probe(`${server.url}${path}`, options)).toEqual({ status, body: expect.stringContaining(text) });
});

test('every built-in provider has a stand-in and a part in the demo', () => {
  const providers = new Set(builtInKinds.map(({ provider }) => provider.name));
  expect(new Set(Object.keys(STAND_INS))).toEqual(providers);
  expect(new Set(PROVIDERS)).toEqual(providers);
});
