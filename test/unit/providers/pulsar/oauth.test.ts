import { expect, onTestFinished, test, vi } from 'vitest';
import { createTokenSource } from '../../../../src/providers/pulsar/connection/oauth.ts';
import { startPulsarSimulator } from '../../../../src/sandbox/simulators/pulsar/index.ts';

async function http({ method, url, headers, body }) {
  const reply = await fetch(url, { method, headers, body });
  return { status: reply.status, ok: reply.ok, json: await reply.json() };
}

const grant = { clientId: 'app', clientSecret: 'secret', audience: 'urn:pulsar', scope: '' };

test('a token serves for four fifths of its life, and a failed login is not remembered', async () => {
  const sim = await startPulsarSimulator();
  onTestFinished(() => sim.stop());
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const concealed: string[] = [];
  const tokens = createTokenSource({ http, conceal: (token) => concealed.push(token) });
  const get = () => tokens({ ...grant, issuer: sim.url });

  await expect(get()).rejects.toThrow('HTTP 401 (invalid_client)');
  sim.access.oauthClients.set('app', { secret: 'secret', audience: 'urn:pulsar', role: 'admin' });
  sim.access.oauthSeconds = 100;
  const first = await get();
  now = 79_999;
  expect(await get()).toBe(first);
  now = 80_000;
  const second = await get();
  expect(second).not.toBe(first);
  expect(await tokens({ ...grant, issuer: sim.url }, first)).toBe(second);
  expect(concealed).toEqual([first, second]);
});

test('an issuer with TLS cannot have the secret sent without it', async () => {
  const methods: string[] = [];
  const discoveryOnly = async ({ method }) => {
    methods.push(method);
    return { status: 200, ok: true, json: { token_endpoint: 'http://127.0.0.1/token' } };
  };
  const tokens = createTokenSource({ http: discoveryOnly, conceal: () => {} });
  await expect(tokens({ ...grant, issuer: 'https://127.0.0.1' })).rejects.toThrow('token_endpoint without TLS');
  expect(methods).toEqual(['GET']);
});
