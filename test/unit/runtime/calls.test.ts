import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import { defineProvider, path } from '../../../src/index.ts';
import { parseRetryAfter } from '../../../src/network/retry-after.ts';
import { HttpTransport } from '../../../src/runtime/http/transport.ts';
import { ProviderClient } from '../../../src/runtime/http/provider-client.ts';
import { freePort } from '../../../src/local-servers/index.ts';

const seen: string[] = [];
const server = createServer((request, response) => {
  seen.push(request.url);
  const [, status] = request.url.split(/[/?]/);
  if (status === 'stalls') return void response.writeHead(200).write('{');
  if (status === 'cuts') return void response.destroy();
  response.writeHead(Number(status), { location: '/200/redirected', 'retry-after': '0.05' }).end('x'.repeat(100));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const base = `http://127.0.0.1:${server.address().port}`;
const transport = new HttpTransport(undefined);
afterAll(() => {
  transport.close();
  server.close().closeAllConnections();
});

const provider = defineProvider({ name: 'test', settings: z.object({}), open: () => ({}) });

async function post(request, permit = () => {}) {
  const effects: boolean[] = [];
  const caller = { signal: new AbortController().signal, urgent: true, permit, mutated: (it) => effects.push(it) };
  const client = new ProviderClient(provider, transport, () => {});
  const outcome = await client.call(caller, { method: 'POST', ...request }).catch((error) => error);
  return { outcome, effects };
}

test.for([
  [201, true],
  [303, true],
  [307, false],
  [403, false],
  [408, true],
  [409, false],
  [500, true],
  [504, true],
])('HTTP %i is a reply, sent once, and may have had an effect: %s', async ([status, effect]) => {
  const { outcome, effects } = await post({ url: `${base}/${status}/once`, method: 'PUT' });
  expect([outcome.status, effects]).toEqual([status, [effect]]);
  expect(seen.filter((url) => url === `/${status}/once` || url.includes('redirected'))).toHaveLength(1);
});

test('429 is a retry that carries Retry-After', async () => {
  const { outcome, effects } = await post({ url: `${base}/429` });
  expect([outcome.remedy, outcome.options.retryAfterMs, effects]).toEqual(['retry', 50, [false]]);
});

test.for([
  [
    'a body that stalls',
    { url: `${base}/stalls?secret=1`, timeoutMs: 200 },
    /\/stalls failed: no answer within 0.2 s$/,
  ],
  ['a cut connection', { url: `${base}/cuts` }, /other side closed/],
  ['an oversized reply', { url: `${base}/200`, maxReplyBytes: 99 }, /larger than 99 bytes/],
])('%s leaves the outcome unknown', async ([, request, message]) => {
  const { outcome, effects } = await post(request);
  expect([outcome.remedy, effects]).toEqual(['retry', [true]]);
  expect(outcome.message).toMatch(message);
});

test('a refused connection had no effect', async () => {
  const { outcome, effects } = await post({ url: `http://127.0.0.1:${await freePort()}/` });
  expect([outcome.message, effects]).toEqual([expect.stringContaining('ECONNREFUSED'), [false]]);
});

test.for([
  [{ url: `${base}/200/bad`, headers: { authorization: 'hunter2\nx: y' } }, /header authorization holds a line break/],
  [{ url: `${base.replace('//', '//user:hunter2@')}/200/bad` }, /must not hold a user or password/],
  [{ url: 'file:///hunter2' }, /not an http/],
])('%j stalls unsent, without quoting the credential', async ([request, message]) => {
  const { outcome } = await post(request);
  expect([outcome.remedy, outcome.message]).toEqual(['stall', expect.stringMatching(message)]);
  expect(outcome.message).not.toContain('hunter2');
  expect(seen).not.toContain('/200/bad');
});

test('a call that is not permitted is not sent', async () => {
  const refusal = new Error('no lease');
  const { outcome } = await post({ url: `${base}/200/forbidden` }, () => {
    throw refusal;
  });
  expect(outcome).toBe(refusal);
  expect(seen).not.toContain('/200/forbidden');
});

test.for([
  ['7', 7000],
  ['Thu, 01 Jan 1970 00:00:30 GMT', 30_000],
  ['86400', 300_000],
  ['soon', undefined],
  [null, undefined],
])('Retry-After %j is %j ms', ([header, ms]) => {
  expect(parseRetryAfter(header, 0)).toBe(ms);
});

test('path keeps text inside its segment, and refuses what no encoding can carry', () => {
  expect(path`/a/${'x/../y?z=1#%2F "\n'}/b`).toBe('/a/x%2F..%2Fy%3Fz%3D1%23%252F%20%22%0A/b');
  for (const name of ['', '.', '..', '\ud800']) expect(() => path`/a/${name}`).toThrow(/cannot be used as a name/);
});
