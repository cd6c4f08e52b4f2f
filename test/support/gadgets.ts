// A provider for testing the kit. Its server assigns ids, allows namesakes, masks passwords and shows a key only once.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { defineKind, defineProvider, immutable, path, secrets } from '../../src/index.ts';
import {
  createRestClient,
  defineRestKind,
  entriesPart,
  IssuedSecret,
  mapped,
  OwnedEntries,
  prefixedKeys,
  restPart,
  withParts,
} from '../../src/kit/index.ts';
import { answering, collection } from '../../src/sandbox/simulators/collection.ts';
import { createRouter } from '../../src/sandbox/simulators/router.ts';
import { Refusal, startServer } from '../../src/sandbox/simulators/server.ts';

const provider = defineProvider({
  name: 'gadgets',
  settings: z.object({ url: z.string() }),
  open: (host) => host.settings,
});

const typeOf = (kind) => ({ group: 'kit.stateward.dev', version: 'v1', kind, plural: `${kind.toLowerCase()}s` });

const connect = ({ session, http }) => ({
  endpoint: session.url,
  digestKey: 'a-secret-of-the-provider',
  api: createRestClient({ baseUrl: session.url, http, isNotFound: ({ json }) => json?.error === 'no such thing' }),
});

const display = z.object({ brightness: z.int().optional() });
const alarm = z.object({ event: z.string() });
const at = ({ resource }, rest) => ({ path: path`/gadgets/${resource.live.id}` + rest });

const alarms = new OwnedEntries({
  keys: prefixedKeys('alarm'),
  keyOf: ({ event }) => event,
  content: ({ event }) => ({ event }),
  ids: { note: 'alarms', of: ({ id }) => id },
  replaces: true,
  read: (context) => context.client.api.list(at(context, '/alarms'), alarm.extend({ id: z.string() })),
  put: async (context, entry) => (await context.client.api.send('POST', at(context, '/alarms'), entry)).id,
  remove: (context, { id }) => context.client.api.send('DELETE', at(context, path`/alarms/${id}`)),
});

const bareGadget = defineRestKind({
  provider,
  type: typeOf('Gadget'),
  description: 'A resource for testing the kit.',
  readsSecrets: true,
  spec: z.object({
    shape: immutable(z.enum(['round', 'square'])),
    size: z.int(),
    passwordSecret: z.string().optional(),
    display: display.optional(),
    alarms: z.array(alarm).optional(),
  }),
  target: z.object({ passwordSecret: z.string().optional() }),
  identity: ({ metadata }) => metadata.name,
  async connect(context) {
    // The password is read before any call, so that it is hidden if an error quotes it.
    if (context.target.passwordSecret) await context.secret({ name: context.target.passwordSecret });
    return connect(context);
  },
  live: z.object({ id: z.string(), name: z.string(), form: z.number(), size: z.number() }),
  nameOf: ({ name }) => name,
  idOf: ({ id }) => id,
  createdId: z.object({ id: z.string() }).transform(({ id }) => id),
  routes: {
    read: (_context, id) => id && { path: path`/gadgets/${id}` },
    list: () => ({ path: '/gadgets' }),
    create: () => ['POST', { path: '/gadgets' }],
    update: (_context, { id }) => ['PATCH', { path: path`/gadgets/${id}` }],
    delete: (_context, { id }) => ['DELETE', { path: path`/gadgets/${id}` }],
  },
  fields: {
    shape: { wire: 'form', createOnly: true, ...mapped({ round: 1, square: 2 }) },
    size: {},
    passwordSecret: {
      wire: 'password',
      readBack: 'never',
      sensitive: true,
      resolve: async (name, { secret }) => name && (await secret({ name })).value('password'),
    },
  },
  body: (fields, { name }, live) => (live ? fields : { name, ...fields }),
  listing: { places: () => [{ target: {} }], specOf: () => ({}) },
});

export const gadget = withParts(bareGadget, {
  parts: [
    restPart({
      field: 'display',
      condition: 'DisplayReady',
      failedReason: 'DisplayFailed',
      schema: display,
      live: display,
      fields: { brightness: { reset: 5 } },
      read: (context) => at(context, '/display'),
      write: (context) => ['PUT', at(context, '/display')],
    }),
    entriesPart({ field: 'alarms', condition: 'AlarmsReady', list: alarms, wanted: ({ spec }) => spec.alarms ?? [] }),
  ],
});

const issued = new IssuedSecret({ field: 'key', whenLost: 'reissue', renewAt: (data) => new Date(data.renewAt) });
const keyRoute = ({ name }) => ({ path: path`/keys/${name}` });
const issue = async (context) => ({
  notes: issued.keep(context, await context.client.api.send('PUT', keyRoute(context))),
});

export const gadgetKey = defineKind({
  provider,
  type: typeOf('GadgetKey'),
  description: 'A key that the provider shows only once.',
  spec: z.object({}),
  target: z.object({}),
  identity: ({ metadata }) => metadata.name,
  connect,
  async observe(context) {
    if (!(await context.client.api.find(keyRoute(context), z.object({})))) return { exists: false };
    const state = await issued.observe(context, `${context.name}-key`);
    return { exists: true, state, notes: state.notes, recheckMs: state.recheckMs };
  },
  diff: (_context, state) => issued.diff(state),
  create: issue,
  update: issue,
  delete: (context) => context.client.api.send('DELETE', keyRoute(context)),
  outputs: { type: secrets, wanted: (_context, state) => [issued.output(state)] },
});

function refuse(status, error): never {
  throw new Refusal({ status, body: { error } });
}

export async function startGadgets() {
  const state = { gadgets: new Map(), keys: new Map(), keyLifeMs: 3_600_000, issued: 0 };
  const parsed = (shape, { text }) => z.strictObject(shape).safeParse(JSON.parse(text)).data ?? refuse(400, 'bad body');
  const withId = (fields, id = randomUUID()) => [id, { id, ...fields }];
  const rules = { missing: () => refuse(404, 'no such thing'), taken: (_key, _existing, given) => given };
  const editable = { size: z.int(), password: z.string().optional() };
  const gadgets = collection({
    ...rules,
    store: () => state.gadgets,
    keyIn: ({ param }) => param('id'),
    parse: (call) =>
      withId({
        ...parsed({ ...editable, name: z.string(), form: z.int() }, call),
        display: { brightness: 5 },
        alarms: new Map(),
      }),
    change: (call, existing) => Object.assign(existing, parsed(editable, call)),
  });
  const alarmsOf = collection({
    ...rules,
    store: (call) => gadgets.read(call).alarms,
    keyIn: ({ param }) => param('alarm'),
    parse: (call) => withId(parsed(alarm.shape, call)),
  });
  const keys = collection({
    ...rules,
    store: () => state.keys,
    keyIn: ({ param }) => param('name'),
    parse: ({ param }) => [
      param('name'),
      { key: `key-${(state.issued += 1)}`, renewAt: new Date(Date.now() + state.keyLifeMs).toISOString() },
    ],
  });
  const shown = ({ id, name, form, size }) => ({ id, name, form, size, password: '***' });
  const setDisplay = (call) => Object.assign(gadgets.read(call).display, parsed(display.shape, call));
  const table = {
    'GET /gadgets': answering(200, gadgets.list, (all) => all.map(shown)),
    'POST /gadgets': answering(201, gadgets.create, shown),
    'GET /gadgets/{id}': answering(200, gadgets.read, shown),
    'PATCH /gadgets/{id}': answering(200, gadgets.update, shown),
    'DELETE /gadgets/{id}': answering(204, gadgets.remove),
    'GET /gadgets/{id}/display': answering(200, gadgets.read, (found) => found.display),
    'PUT /gadgets/{id}/display': answering(200, setDisplay),
    'GET /gadgets/{id}/alarms': answering(200, alarmsOf.list),
    'POST /gadgets/{id}/alarms': answering(201, alarmsOf.create),
    'DELETE /gadgets/{id}/alarms/{alarm}': answering(204, alarmsOf.remove),
    'GET /keys/{name}': answering(200, keys.read, () => ({})),
    'PUT /keys/{name}': answering(200, keys.create),
    'DELETE /keys/{name}': answering(204, keys.remove),
  };
  const router = createRouter(
    Object.entries(table).map(([line, handle]) => ({ method: line.split(' ')[0], path: line.split(' ')[1], handle })),
  );
  const server = await startServer(({ method, path: target, text }) => {
    const { route, param } = router.match(method, target) ?? refuse(404, 'no such route');
    return route.handle({ param, text });
  });
  return { ...server, state, named: (name) => [...state.gadgets.values()].filter((each) => each.name === name) };
}
