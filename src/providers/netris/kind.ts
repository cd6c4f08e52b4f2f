import { z } from 'zod';
import { changedFields, type Context, type Kind, type Objection, parseBounded, path } from '../../api/index.ts';
import { defineRestKind, type RestConnection, type RestState, type Route } from '../../kit/index.ts';
import { failureOf, parseData } from './api/reply.ts';
import { created, type Row } from './api/rows.ts';
import { conventions, saysOk, statusFields } from './conventions.ts';
import { locate, type Search } from './locate.ts';
import { isCurrent, metaDefinition, metaOf } from './meta.ts';
import { type Netris, netrisProvider, type Session, type Settings } from './provider.ts';
import type { Resource } from './resource.ts';

const maxOccupantsNamed = 3;

type Client = RestConnection & Netris;
type Looking<Spec> = Context<Spec, object, Session, Client>;

export type NetrisKind<Spec, Item> = Kind<Spec, object, Settings, Session, Client, RestState<Item>>;

/** What the four kinds have in common: a name, an id that Netris assigns, and a Meta that mirrors them. */
export function defineNetrisKind<Spec extends object, Item extends Row>(
  resource: Resource<Spec, Item>,
): NetrisKind<Spec, Item> {
  const { type, description, spec, columns = [], collection, parents, is = () => true } = resource;
  const meta = metaDefinition(type.kind, resource.meta.fields);
  const routeOf = (row: Item): Route => ({ path: collection + path`/${row.id}` });

  const kind = defineRestKind<Spec, object, Settings, Session, Client, Route, Item>({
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
    connect({ session, http }) {
      const netris = session();
      const api = netris.login.client(http, () => resource.list(netris.catalog).outdate());
      return { ...netris, endpoint: netris.url, scope: resource.inVpc ? `vpc-${netris.vpcId}` : undefined, api };
    },
    // The catalog has parsed each row already.
    live: z.custom<Item>(),
    fields: resource.fields,
    routes: {
      create: () => ['POST', { path: collection }],
      update: (_context, row) => ['PUT', routeOf(row)],
      delete: (_context, row) => ['DELETE', routeOf(row)],
    },
    all: async ({ client }) => (await resource.list(client.catalog).current()).all.filter(is),
    nameOf: ({ name }) => name,
    idOf: ({ id }) => String(id),
    createdId: z.unknown().transform((data) => String(parseData(`POST ${collection}`, created, data).id)),
    replacesOnUpdate: true,
    async body(fields, context, row) {
      const subject = { spec: context.spec, netris: context.client };
      const others = await (row ? resource.onUpdate?.(subject, row) : resource.onCreate?.(subject));
      return { name: context.name, ...others, ...fields };
    },
    async locate(context, wasSent) {
      const located = await locate({ ...searchOf(resource, context), wasSent });
      return located && { live: located.row, owner: located.owner };
    },
    present: ({ client }) => ({ recheckMs: client.recheckMs }),
    // A parent that is on its way gives a better reason to wait than an unknown name does.
    checksCreate: (context) => (parents?.(context) ?? []).every((parent) => context.find(parent.kind, parent)?.ready),
    // On takeover, OK vouches for what cannot be read back, unless the spec was edited since: only the Meta tells.
    wasSentBefore: async ({ object, readOutput }, { owner }) =>
      owner === 'us' && saysOk(object) && isCurrent(await readOutput(object.metadata.uid), type.kind, object),
    async objection({ client }, { live }, { forced }) {
      return forced ? undefined : objectionTo((await resource.occupants?.(live, client.catalog)) ?? []);
    },
    status: (_context, { live }) => ({ fields: { id: live.id, ...resource.status?.(live) } }),
    listing: { places: () => [{ target: {} }], specOf: () => ({}) },
    outputs: {
      type: meta.type,
      definition: meta,
      // netris-operator deletes nothing in Netris for an object whose Meta has gone first.
      boundToUid: true,
      finalizer: resource.meta.hasFinalizer ?? false,
      exclusive: true,
      bestEffort: true,
      inherited: ({ metadata }) => [metadata.uid],
      wanted(context, { live: row }) {
        const fields = { ...resource.meta.fromRow(row), ...resource.meta.fromSpec?.(context.spec) };
        return [metaOf(type.kind, context.object, row.id, fields)];
      },
    },
  });

  return {
    ...kind,
    diff: (context, state) => [
      ...changedFields({ name: state.live.name }, { name: context.name }),
      ...kind.diff(context, state),
    ],
    async delete(context, { live }) {
      const { login, catalog } = context.client;
      const call = { method: 'DELETE', ...routeOf(live) } as const;
      const outcome = await login.send(context.http, call).finally(() => resource.list(catalog).outdate());
      if (outcome.ok) return;
      // A 400 has meant both "refused" and "already gone", and a 404 can come from a proxy.
      const isGone = outcome.refused && !(await searchOf(resource, context).readAll()).withId(live.id);
      if (!isGone) throw failureOf(`DELETE ${call.path}`, outcome);
    },
  };
}

function searchOf<Spec extends object, Item extends Row>(
  resource: Resource<Spec, Item>,
  context: Looking<Spec>,
): Omit<Search<Item>, 'wasSent'> {
  const { single, is = () => true } = resource;
  const { object, held, http, client } = context;
  const { login, catalog } = client;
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
  };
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
