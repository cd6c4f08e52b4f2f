import { defineKind, defineProvider, Failure, type HttpRequest, path, sensitive } from 'stateward';
import { z } from 'zod';

export const vault = defineProvider({
  name: 'vault',
  settings: z.object({ address: z.url().default('http://127.0.0.1:8200'), token: sensitive(z.string()).default('') }),
  flags: {
    address: { flag: 'vault-address', env: ['VAULT_ADDR'], description: "Vault's address" },
    token: { env: ['VAULT_TOKEN'], description: 'a token that may manage token roles, kv/ mounts and transit keys' },
  },
  open: ({ settings }) => settings,
});

const mount = z.object({ data: z.object({ type: z.string() }) });
const config = z.object({ data: z.object({ max_versions: z.number() }) });

export const kvEngine = defineKind({
  provider: vault,
  type: { group: 'example.com', version: 'v1', kind: 'KvEngine', plural: 'kvengines' },
  description: 'A KV v2 secrets engine, mounted at kv/NAMESPACE/NAME.kv.',
  spec: z.object({
    maxVersions: z
      .int()
      .refine((count) => count > 0, 'must be 1 or more')
      .default(10),
  }),
  target: z.object({}),
  // It holds data, so a new, empty one would hide a loss.
  onMissing: 'stall',
  // The ending keeps an object named "tune" from addressing Vault's route of that name.
  identity: ({ metadata }) => path`kv/${metadata.namespace}/${metadata.name}.kv`,

  connect({ session: { address, token }, http }) {
    async function call(method: HttpRequest['method'], route: string, json?: object) {
      const reply = await http({ method, url: `${address}/v1/${route}`, json, headers: { 'x-vault-token': token } });
      if (reply.ok || reply.text.includes('No secret engine mount')) return reply;
      throw Failure.retry(`Vault answered ${method} ${route} with ${reply.status}: ${reply.text}`);
    }
    return { endpoint: address, call };
  },

  async observe({ client, name }) {
    const reply = await client.call('GET', `sys/mounts/${name}`);
    if (!reply.ok) return { exists: false };
    const { type } = mount.parse(reply.json).data;
    if (type !== 'kv') return { exists: true, state: 0, owner: { other: `${name} is a ${type} mount`, final: true } };
    return { exists: true, state: config.parse((await client.call('GET', `${name}/config`)).json).data.max_versions };
  },

  diff: ({ spec }, maxVersions) =>
    maxVersions === spec.maxVersions ? [] : [{ field: 'maxVersions', from: maxVersions, to: spec.maxVersions }],

  async create({ client, name }) {
    await client.call('POST', `sys/mounts/${name}`, { type: 'kv', options: { version: '2' } });
  },
  async update({ client, name, spec }) {
    await client.call('POST', `${name}/config`, { max_versions: spec.maxVersions });
  },
  async delete({ client, name }) {
    await client.call('DELETE', `sys/mounts/${name}`);
  },
});
