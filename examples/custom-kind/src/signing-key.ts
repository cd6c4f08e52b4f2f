import { defineKind, Failure, type HttpRequest, path } from 'stateward';
import { fromPromise } from 'xstate';
import { z } from 'zod';
import { vault } from './kv-engine.ts';
import { retire } from './retire.ts';

const key = z.object({ data: z.object({ latest_version: z.number(), min_decryption_version: z.number() }) });

export const signingKey = defineKind({
  provider: vault,
  type: { group: 'example.com', version: 'v1', kind: 'SigningKey', plural: 'signingkeys' },
  description: 'An Ed25519 key in the engine at transit/, rotated until it has its oldest valid version.',
  spec: z.object({ minVersion: z.int().min(1).max(100).default(1) }),
  target: z.object({}),
  onMissing: 'stall',
  identity: ({ metadata }) => path`transit/keys/${metadata.namespace}.${metadata.name}`,

  connect({ session: { address, token }, http }) {
    async function call(method: HttpRequest['method'], route: string, json?: object) {
      const reply = await http({ method, url: `${address}/v1/${route}`, json, headers: { 'x-vault-token': token } });
      // A missing engine is a 404 too, but one that lists an error.
      if (reply.ok || (reply.status === 404 && reply.text.includes('"errors":[]'))) return reply;
      throw Failure.retry(`Vault answered ${method} ${route} with ${reply.status}: ${reply.text}`);
    }
    return { endpoint: address, call };
  },

  async observe({ client, name }) {
    const reply = await client.call('GET', name);
    return reply.ok ? { exists: true, state: key.parse(reply.json).data } : { exists: false };
  },

  diff: ({ spec }, { min_decryption_version: from }) =>
    from === spec.minVersion ? [] : [{ field: 'minVersion', from, to: spec.minVersion }],

  async create({ client, name }) {
    await client.call('POST', name, { type: 'ed25519' });
  },

  charts: [retire],
  async update({ client, name, spec, run }, state) {
    const post = (route: string, json?: object) =>
      fromPromise(async () => {
        await client.call('POST', `${name}/${route}`, json);
      });
    const actors = { rotate: post('rotate'), restrict: post('config', { min_decryption_version: spec.minVersion }) };
    await run(retire.provide({ actors }), { latest: state.latest_version, wanted: spec.minVersion });
  },

  async delete({ client, name }) {
    await client.call('POST', `${name}/config`, { deletion_allowed: true });
    await client.call('DELETE', name);
  },
});
