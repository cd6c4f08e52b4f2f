import { z } from 'zod';
import {
  changedFields,
  type Connection,
  type Context,
  defineKind,
  type Kind,
  type Objection,
  type Observation,
  parseBounded,
  path,
  type SpecContext,
} from '../../api/index.ts';
import { FieldTable } from '../../kit/index.ts';
import type { Call } from './api/login.ts';
import { failureOf, type Outcome, parseData } from './api/reply.ts';
import { created } from './api/rows.ts';
import type { Row } from './api/rows.ts';
import { conventions, saysOk, statusFields } from './conventions.ts';
import { locate, type Search } from './locate.ts';
import { isCurrent, metaDefinition, metaOf } from './meta.ts';
import { type Netris, netrisProvider, type Session, type Settings } from './provider.ts';
import type { Fields, Resource, Subject } from './resource.ts';

const maxOccupantsNamed = 3;

interface Client extends Connection {
  readonly netris: Netris;
}

interface State<Item> {
  readonly row: Item;
  readonly found: Fields;
  readonly signature: Fields | undefined;
  readonly notes: Readonly<Record<string, string>>;
}

interface Tabled<Spec extends object, Item extends Row> extends Resource<Spec, Item> {
  readonly table: FieldTable<Spec, Item, Netris>;
}

type Looking<Spec> = Context<Spec, object, Session, Client>;

export type NetrisKind<Spec, Item> = Kind<Spec, object, Settings, Session, Client, State<Item>>;

/** What the four kinds have in common: a name, an id that Netris assigns, and a Meta that mirrors them. */
export function defineNetrisKind<Spec extends object, Item extends Row>(
  described: Resource<Spec, Item>,
): NetrisKind<Spec, Item> {
  const table = new FieldTable(described.spec, described.fields);
  const resource = { ...described, table };
  const { type, description, spec, columns = [], collection, parents, is = () => true } = resource;
  const meta = metaDefinition(type.kind, resource.meta.fields);
  const addressOf = (row: Item): string => collection + path`/${row.id}`;

  async function write(context: Looking<Spec>, call: Call): Promise<unknown> {
    const outcome = await send(resource, context, call);
    if (!outcome.ok) throw failureOf(`${call.method} ${call.path}`, outcome);
    return outcome.data;
  }

  return defineKind<Spec, object, Settings, Session, Client, State<Item>>({
    type,
    description,
    spec,
    columns: [...columns, { name: 'Status', type: 'string', jsonPath: '.status.status' }],
    statusFields: statusFields.extend(resource.statusFields?.shape ?? {}),
    provider: netrisProvider,
    conventions,
    target: z.object({}),
    // Netris knows no namespaces, so namesakes in two of them conflict.
    identity: ({ metadata }) => metadata.name,
    references: (context) => parents?.(context) ?? [],
    connect({ session }): Client {
      const netris = session();
      return { endpoint: netris.url, scope: resource.inVpc ? `vpc-${netris.vpcId}` : undefined, netris };
    },
    observe: (context) => observe(resource, context),
    diff: (context, { row, found, notes }) => [
      ...changedFields({ name: row.name }, { name: context.name }),
      ...table.diff(context.spec, found, { applied: context.applied, notes }),
    ],
    entries: (context, state) => table.entries(context.spec, { applied: context.applied, notes: state?.notes }),
    signature: { sent: (context) => table.signature(context.spec), found: (state) => state.signature },
    async create(context) {
      const data = await write(context, {
        method: 'POST',
        path: collection,
        json: await createBody(resource, context),
      });
      const { id } = parseData(`POST ${collection}`, created, data);
      return { id: String(id), notes: table.notes(context.spec) };
    },
    async update(context, { row, found, notes }) {
      const { name, applied, client } = context;
      const fields = await table.updateBody(context.spec, client.netris, { applied, keep: found });
      const json = { name, ...(await resource.onUpdate?.(subjectOf(context), row)), ...fields };
      await write(context, { method: 'PUT', path: addressOf(row), json });
      return { notes: table.notes(context.spec, { applied, notes }) };
    },
    async delete(context, { row }) {
      const outcome = await send(resource, context, { method: 'DELETE', path: addressOf(row) });
      if (outcome.ok) return;
      // A 400 has meant both "refused" and "already gone", and a 404 can come from a proxy.
      const isGone = outcome.refused && !(await searchOf(resource, context).readAll()).withId(row.id);
      if (!isGone) throw failureOf(`DELETE ${addressOf(row)}`, outcome);
    },
    async objection({ client }, { row }, { forced }) {
      return forced ? undefined : objectionTo((await resource.occupants?.(row, client.netris.catalog)) ?? []);
    },
    status: (_context, { row }) => ({ fields: { id: row.id, ...resource.status?.(row) } }),
    listing: {
      places: () => [{ target: {} }],
      async list({ client: { netris } }) {
        const rows = (await resource.list(netris.catalog).current()).all.filter(is);
        const listed = async (row: Item) => ({
          name: row.name,
          id: String(row.id),
          ...(await table.toSpec(row, netris)),
        });
        return Promise.all(rows.map(listed));
      },
    },
    outputs: {
      type: meta.type,
      definition: meta,
      // netris-operator deletes nothing in Netris for an object whose Meta has gone first.
      boundToUid: true,
      finalizer: resource.meta.hasFinalizer ?? false,
      exclusive: true,
      bestEffort: true,
      inherited: ({ metadata }) => [metadata.uid],
      wanted(context, { row }) {
        const fields = { ...resource.meta.fromRow(row), ...resource.meta.fromSpec?.(context.spec) };
        return [metaOf(type.kind, context.object, row.id, fields)];
      },
    },
  });
}

function subjectOf<Spec>({ spec, client }: SpecContext<Spec, object, Session, Client>): Subject<Spec> {
  return { spec, netris: client.netris };
}

async function createBody<Spec extends object, Item extends Row>(
  { table, onCreate }: Tabled<Spec, Item>,
  context: SpecContext<Spec, object, Session, Client>,
): Promise<Fields> {
  const fields = await table.createBody(context.spec, context.client.netris);
  return { name: context.name, ...(await onCreate?.(subjectOf(context))), ...fields };
}

async function send<Spec, Item extends Row>(
  resource: Resource<Spec, Item>,
  { client: { netris }, http }: Looking<Spec>,
  call: Call,
): Promise<Outcome> {
  try {
    return await netris.login.send(http, call);
  } finally {
    resource.list(netris.catalog).outdate();
  }
}

function searchOf<Spec extends object, Item extends Row>(
  resource: Tabled<Spec, Item>,
  context: Looking<Spec>,
): Search<Item> {
  const { single, table, is = () => true } = resource;
  const { object, held, http, client } = context;
  const { login, catalog } = client.netris;
  // At another controller, the recorded id is anyone's.
  const isHeldHere = held?.endpoint === client.endpoint && held.scope === client.scope;
  return {
    noun: resource.type.kind.toLowerCase(),
    object,
    hasRecord: held !== undefined,
    isHeldElsewhere: held !== undefined && !isHeldHere,
    heldId: isHeldHere ? created.safeParse(held).data?.id : undefined,
    async readOne(id) {
      const outcome = single && (await login.send(http, { method: 'GET', path: single.path + path`/${id}` }));
      const row = single && outcome?.ok ? parseBounded(single.row, outcome.data).value : undefined;
      return row?.id === id && is(row) ? row : undefined;
    },
    async readAll() {
      const listing = await resource.list(catalog).current();
      return { withId: (id) => listing.withId(id).find(is), named: (name) => listing.named(name).filter(is) };
    },
    readMeta: () => context.readOutput(object.metadata.uid),
    asInMeta: resource.meta.fromRow,
    wasSent: async (row) => table.possibleSignatures(await table.read(row, client.netris)).some(context.wasSent),
  };
}

async function observe<Spec extends object, Item extends Row>(
  resource: Tabled<Spec, Item>,
  context: Looking<Spec>,
): Promise<Observation<State<Item>>> {
  const { spec, held, client, object } = context;
  const search = searchOf(resource, context);
  const located = await locate(search);
  if (!located) {
    if (spec !== undefined) await checkCreatable(resource, { ...context, spec });
    return { exists: false };
  }
  const { row, owner } = located;
  const found = await resource.table.read(row, client.netris);
  // On takeover, OK vouches for what cannot be read back, unless the spec was edited since: only the Meta tells.
  const isTakenOver = spec !== undefined && !held && owner === 'us' && saysOk(object);
  const isVouchedFor = isTakenOver && isCurrent(await search.readMeta(), resource.type.kind, object);
  const notes = isVouchedFor ? resource.table.notes(spec) : undefined;
  const signature = resource.table.possibleSignatures(found).find(context.wasSent);
  const state = { row, found, signature, notes: notes ?? held?.notes ?? {} };
  return { exists: true, id: String(row.id), name: row.name, owner, notes, state, recheckMs: client.netris.recheckMs };
}

/** Waits for unknown names here, where that writes nothing. A parent that is on its way gives the better reason. */
async function checkCreatable<Spec extends object, Item extends Row>(
  resource: Tabled<Spec, Item>,
  context: SpecContext<Spec, object, Session, Client>,
): Promise<void> {
  const parents = resource.parents?.(context) ?? [];
  if (parents.every((parent) => context.find(parent.kind, parent)?.ready)) await createBody(resource, context);
}

/** Whether Netris refuses to delete what is in use, or deletes the contents too, is unknown. So it is not asked to. */
function objectionTo(occupants: readonly string[]): Objection | undefined {
  if (occupants.length === 0) return undefined;
  const more = occupants.length > maxOccupantsNamed ? ` and ${occupants.length - maxOccupantsNamed} more` : '';
  return {
    verdict: 'hold',
    reason: 'InUse',
    message:
      `In Netris it is still used by ${occupants.slice(0, maxOccupantsNamed).join(', ')}${more}. Remove those, ` +
      'or set the annotation stateward.dev/deletion-policy to "keep", or to "delete" to have Netris decide.',
  };
}
