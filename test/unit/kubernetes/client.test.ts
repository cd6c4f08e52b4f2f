import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../../src/kubernetes/client.ts';
import { refusalOf } from '../../../src/kubernetes/errors.ts';
import { namespaces } from '../../../src/kubernetes/resources.ts';
import { createScratchFolder } from '../../../src/local-servers/index.ts';

// These replies cannot be had from a real API server on demand, so a gateway in its place gives them.
const folder = await createScratchFolder('client');
afterAll(() => folder.remove());

async function clientOf(answer) {
  const arrivals: number[] = [];
  const server = createServer((_request, response) => answer(response, arrivals.push(performance.now())));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const kubeconfig = join(folder.path, String(port));
  const clusters = [{ name: 'k', cluster: { server: `http://127.0.0.1:${port}` } }];
  const contexts = [{ name: 'c', context: { cluster: 'k' } }];
  writeFileSync(kubeconfig, JSON.stringify({ 'current-context': 'c', contexts, clusters }));
  const client = connect({ kubeconfig });
  onTestFinished(() => client.close().then(() => server.close().closeAllConnections()));
  return { client, arrivals };
}

const emptyList = JSON.stringify({ items: [], metadata: { resourceVersion: '1' } });
const refuse = (response, status, retryAfter?) =>
  response.writeHead(status, retryAfter ? { 'retry-after': retryAfter } : {}).end('Too many requests');

test.for([
  [429, '1.2', 1200],
  [429, undefined, 1000],
  [503, '0.2', 200],
])('a read that gets %i with Retry-After %s is sent again, no sooner than %i ms', async ([status, header, ms]) => {
  const { client, arrivals } = await clientOf((response, count) =>
    count === 1 ? refuse(response, status, header) : response.end(emptyList),
  );
  expect(await client.list(namespaces)).toMatchObject({ items: [] });
  expect(arrivals).toHaveLength(2);
  expect(arrivals[1] - arrivals[0]).toBeGreaterThan(ms - 20);
});

test('a read gives up after ten retries', async () => {
  const { client, arrivals } = await clientOf((response) => refuse(response, 429, '0'));
  await expect(client.list(namespaces)).rejects.toThrow(/Too many requests \(HTTP 429\)/);
  expect(arrivals).toHaveLength(11);
});

test('a write is sent once, and its error carries Retry-After', async () => {
  const { client, arrivals } = await clientOf((response) => refuse(response, 429, '2'));
  await expect(client.patch(namespaces, { name: 'a' }, {})).rejects.toMatchObject({ status: 429, retryAfterMs: 2000 });
  expect(arrivals).toHaveLength(1);
});

test.for(['its signal', 'closing the client'])('the wait for a retry is ended by %s', async (how) => {
  const { client, arrivals } = await clientOf((response) => refuse(response, 429, '300'));
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  const control = new AbortController();
  const outcome = client.list(namespaces, { signal: control.signal }).catch((error) => error.reason);
  await vi.waitFor(() => expect(timers).toHaveBeenCalledWith(expect.objectContaining({ name: 'end' }), 60_000), 10_000);
  if (how === 'its signal') control.abort();
  else await client.close();
  expect([await outcome, arrivals.length]).toEqual(['Aborted', 1]);
});

test.for([
  ['one long quoted value', `Invalid value: "{${'hunter2'.repeat(3e6)}"`],
  ['millions of escapes', `Invalid value: "{hunter2${'\\"'.repeat(1e7)}"`],
  ['quotes that never close', `Invalid value: "{hunter2${'Invalid value: \\"'.repeat(1e5)}`],
])('a refusal with %s gives a short error that quotes no object', ([, message]) => {
  const details = { causes: Array.from({ length: 1e6 }, () => 0) };
  const error = refusalOf({ verb: 'patch', type: namespaces }, 422, { kind: 'Status', message, details });
  expect(error.message).toBe('Cannot patch namespaces: Invalid value (HTTP 422)');
});
