import { startAtlasSimulator } from '../../src/sandbox/simulators/atlas/index.ts';
import { startNetrisSimulator } from '../../src/sandbox/simulators/netris/index.ts';
import { newNamespace, newTopic, startPulsarSimulator } from '../../src/sandbox/simulators/pulsar/index.ts';
import type { TestNamespace, TestOperatorOptions } from '../../src/testing/index.ts';
import { vaultAdmin } from '../support/vault/admin.ts';

/** The provider's side of one snapshot: a simulator of its own, or one namespace's part of a real Vault. */
export interface ProviderState {
  readonly url: string;
  readonly operator: TestOperatorOptions;
  /** All that the provider stores, as JSON. */
  dump(): unknown;
  /** Stores what `dump` gave. Fields that a simulator has gained since then get their defaults. */
  load(dumped: any): unknown;
  /** One name for each resource that exists. A duplicate has a name of its own. */
  names(): string[] | Promise<string[]>;
  stop(): Promise<unknown>;
}

export const ATLAS_KEY_SECRET = 'mongodb-atlas-operator-api-key';
export const PULSAR_TOKEN = 'example-token';
const ATLAS_ORGANIZATION = '0123456789abcdef01234567';

const withoutMaps = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (_key, each) => (each instanceof Map ? { $map: Object.fromEntries(each) } : each)));
const withMaps = (value: unknown) =>
  JSON.parse(JSON.stringify(value), (_key, each) => (each?.$map ? new Map(Object.entries(each.$map)) : each));

async function atlas(ns: TestNamespace): Promise<ProviderState> {
  const sim = await startAtlasSimulator({ provisioningMs: 30 });
  await ns.secret(ATLAS_KEY_SECRET, sim.addOrganization(ATLAS_ORGANIZATION).apiKey);
  const settings = { domain: sim.url, operatorNamespace: ns.name, objectDeletionProtection: false };
  return {
    url: sim.url,
    operator: { settings: { atlas: settings } },
    dump() {
      // Atlas finishes what it was asked for while the operator is down.
      sim.finishTransitions();
      return withoutMaps([...sim.projects.values()]);
    },
    load(projects) {
      for (const project of withMaps(projects)) {
        const defaults = sim.addProject(project.name, project.orgId);
        sim.projects.delete(defaults.id);
        sim.projects.set(project.id, { ...defaults, ...project });
      }
    },
    names: () => Object.keys(sim.inventory()),
    stop: () => sim.stop(),
  };
}

async function netris(): Promise<ProviderState> {
  // This Netris accepts a second device with the same name and address, so that a repeated create shows.
  const sim = await startNetrisSimulator({ behaviour: { unavailableAddress: 'accepted' } });
  const tables = ['sites', 'allocations', 'subnets', 'devices'];
  return {
    url: sim.url,
    operator: {
      settings: { netris: { host: sim.url, login: sim.login, password: sim.password } },
      readOnly: { path: '/api/auth' },
    },
    dump: () => structuredClone(Object.fromEntries(tables.map((table) => [table, sim.state[table].all()]))),
    load(dumped) {
      for (const table of tables) {
        for (const row of dumped[table]) if (!sim.state[table].get(row.id)) sim.state[table].add(row);
      }
    },
    names: () => Object.keys(sim.inventory()),
    stop: () => sim.stop(),
  };
}

async function pulsar(): Promise<ProviderState> {
  const sim = await startPulsarSimulator();
  sim.access.tokens.set(PULSAR_TOKEN, 'admin');
  const defaults = { namespaces: () => newNamespace([]), topics: () => newTopic() };
  return {
    url: sim.url,
    operator: {},
    dump: () => withoutMaps(sim.state),
    load(dumped) {
      for (const [table, rows] of Object.entries<Map<string, object>>(withMaps(dumped))) {
        for (const [name, row] of rows) {
          sim.state[table].set(name, table in defaults ? { ...defaults[table](), ...row } : row);
        }
      }
    },
    names: () => Object.keys(sim.inventory()),
    stop: () => sim.stop(),
  };
}

const KEY_SETTINGS = [
  'deletion_allowed',
  'exportable',
  'allow_plaintext_backup',
  'min_decryption_version',
  'min_encryption_version',
];

/** Vault does not give out key material, so a key is restored as a new one with the same type and settings. */
async function vault(ns: TestNamespace, { address, rootToken }): Promise<ProviderState> {
  const admin = vaultAdmin({ address, rootToken });
  async function dump() {
    const found = { mounts: {}, keys: {}, policies: {} };
    for (const name of await admin.of(ns.name).contents()) {
      if (!name.endsWith('/')) {
        found.policies[name] = (await admin.read(`sys/policies/acl/${name}`)).policy;
        continue;
      }
      const { type, description } = await admin.read(`sys/mounts/${name}`);
      found.mounts[name] = { type, description };
      for (const path of ((await admin.read(`${name}keys?list=true`))?.keys ?? []).map((key) => `${name}keys/${key}`)) {
        const key = await admin.read(path);
        found.keys[path] = { type: key.type, config: Object.fromEntries(KEY_SETTINGS.map((it) => [it, key[it]])) };
      }
    }
    return found;
  }
  return {
    url: address,
    operator: { settings: { vault: { address, token: rootToken } } },
    dump,
    async load({ mounts, keys, policies }) {
      for (const [path, mount] of Object.entries<object>(mounts)) {
        await admin.write(`sys/mounts/${path.slice(0, -1)}`, mount);
      }
      for (const [path, { type, config }] of Object.entries<any>(keys)) {
        await admin.write(path, { type });
        await admin.write(`${path}/config`, config);
      }
      for (const [name, policy] of Object.entries(policies)) await admin.write(`sys/policies/acl/${name}`, { policy });
    },
    names: async () => Object.values(await dump()).flatMap((each) => Object.keys(each)),
    async stop() {
      for (const name of await admin.of(ns.name).contents()) {
        await admin.remove(name.endsWith('/') ? `sys/mounts/${name}` : `sys/policies/acl/${name}`);
      }
      await admin.close();
    },
  };
}

export function startProvider(
  name: string,
  ns: TestNamespace,
  vaultServer: { address: string; rootToken: string },
): Promise<ProviderState> {
  return { atlas, netris, pulsar, vault }[name](ns, vaultServer);
}
