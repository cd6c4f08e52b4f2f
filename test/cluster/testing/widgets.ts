import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { defineKind, defineProvider, Failure, immutable, type Observation, path, secrets } from '../../../src/index.ts';
import { startServer } from '../../../src/sandbox/simulators/server.ts';
import { type Fixture, secretManifest } from '../../../src/testing/index.ts';

/**
 * A kind with the traits that Vault's lack: the provider assigns ids and allows namesakes, so that a second create
 * makes a duplicate; it works slowly; its credential is in a Secret; and it has an output.
 */
interface Widget {
  id: string;
  name: string;
  shape: string;
  size: number;
  activity?: 'creating' | 'deleting' | undefined;
}

const spec = z.object({ shape: immutable(z.string()), size: z.int() });

export const widget = defineKind({
  type: { group: 'kit.stateward.dev', version: 'v1', kind: 'Widget', plural: 'widgets' },
  description: 'A resource for testing the test kit.',
  provider: defineProvider({ name: 'widgets', settings: z.object({ url: z.string() }), open: (host) => host.settings }),
  spec,
  target: z.object({}),
  readsSecrets: true,
  identity: ({ metadata }) => metadata.name,
  async connect({ session, secret, http }) {
    const headers = { authorization: (await secret({ name: 'login' })).value('token') };
    const send = async (method, at: string, json?: object) => {
      const reply = await http({ method, url: session.url + at, headers, json });
      if (!reply.ok) throw Failure.retry(`${method} ${at} was answered with HTTP ${reply.status}: ${reply.text}`);
      return reply.json;
    };
    return { endpoint: session.url, send };
  },
  async observe({ client, name, held, wasSent }): Promise<Observation<Widget>> {
    const namesakes = (await client.send('GET', path`/widgets?name=${name}`)) as Widget[];
    const state = namesakes.find(({ id, shape, size }) => (held?.id ? id === held.id : wasSent({ shape, size })));
    if (!state) return { exists: false };
    return {
      exists: true,
      id: state.id,
      state,
      busy: state.activity && { activity: state.activity, message: 'Busy.' },
    };
  },
  signature: { sent: (context) => context.spec, found: ({ shape, size }) => ({ shape, size }) },
  diff: ({ spec: wanted }, state) =>
    (['shape', 'size'] as const)
      .map((field) => ({ field, from: state[field], to: wanted[field] }))
      .filter(({ from, to }) => from !== to),
  create: async ({ client, name, spec: wanted }) => ({
    id: ((await client.send('POST', '/widgets', { name, ...wanted })) as Widget).id,
  }),
  async update({ client, spec: { size } }, { id }) {
    await client.send('PATCH', path`/widgets/${id}`, { size });
  },
  async delete({ client }, { id }) {
    await client.send('DELETE', path`/widgets/${id}`);
  },
  outputs: {
    type: secrets,
    wanted: ({ name }, { id }) => [{ name: `${name}-id`, body: { data: { id: btoa(id) } } }],
  },
});

/** Whatever is under way ends once it has been read, so that no test depends on a clock. */
function startWidgets(token: string, widgets: Map<string, Widget>) {
  return startServer(({ method, path: at, query, headers, text }) => {
    if (headers.authorization !== token) return { status: 403 };
    if (method === 'GET') {
      const found = [...widgets.values()].filter(({ name }) => name === query.get('name'));
      const body = structuredClone(found);
      for (const each of found) {
        if (each.activity === 'deleting') widgets.delete(each.id);
        each.activity = undefined;
      }
      return { status: 200, body };
    }
    if (method === 'POST') {
      const made = { ...JSON.parse(text), id: randomUUID(), activity: 'creating' };
      widgets.set(made.id, made);
      return { status: 201, body: made };
    }
    const found = widgets.get(at.split('/')[2]);
    if (!found) return { status: 404 };
    return {
      status: 200,
      body: Object.assign(found, method === 'PATCH' ? JSON.parse(text) : { activity: 'deleting' }),
    };
  });
}

export const widgetFixture: Fixture = {
  depth: ['stale-read'],
  async stage() {
    const token = randomUUID();
    const widgets = new Map<string, Widget>([['other', { id: 'other', name: 'other', shape: 'flat', size: 9 }]]);
    const server = await startWidgets(token, widgets);
    const variant = (size: number) => ({ spec: { shape: 'round', size }, state: { shape: 'round', size } });
    const subject = (name: string) => {
      const all = () => [...widgets.values()].filter((each) => each.name === name);
      return {
        name,
        original: variant(1),
        edited: variant(2),
        invalid: { shape: 'square', size: 1 },
        look: () => all().map((state) => ({ id: state.id, state })),
        drift: () => all().map((each) => (each.size = 7)),
        remove: () => all().map(({ id }) => widgets.delete(id)),
        outputs: [`${name}-id`],
      };
    };
    return {
      ...subject('widget'),
      sibling: (index) => subject(`widget-${index}`),
      operator: { settings: { widgets: { url: server.url } } },
      dependency: secretManifest('login', { token }),
      withoutAccess: { given: [secretManifest('login', { token: 'refused' })] },
      bystanders: () => widgets.get('other'),
      credentials: [token],
      close: () => server.stop(),
    };
  },
};
