import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import {
  bodyOf,
  found,
  namespaceName,
  namespaceOf,
  refuse,
  refuseInContainer,
  tenantRoute,
  type AdminRoute,
  type Call,
} from './call.ts';
import type { SchemaVersion } from './state.ts';

const STRUCTS = ['AVRO', 'JSON', 'PROTOBUF'];
const PRIMITIVES = [
  'STRING',
  'BOOLEAN',
  'INT8',
  'INT16',
  'INT32',
  'INT64',
  'FLOAT',
  'DOUBLE',
  'DATE',
  'TIME',
  'TIMESTAMP',
];
const TYPES = [...STRUCTS, ...PRIMITIVES, 'NONE', 'BYTES', 'KEY_VALUE', 'PROTOBUF_NATIVE'];

const upload = z.object({
  type: z.string(),
  schema: z.string().default(''),
  properties: z.record(z.string(), z.string()).default({}),
});

/** What makes two Avro records the same schema: not their layout, and not their `doc`. */
const record = z.object({
  type: z.literal('record'),
  name: z.string(),
  namespace: z.string().optional(),
  fields: z.array(z.object({ name: z.string(), type: z.unknown(), default: z.unknown().optional() })),
});

function meaningOf(call: Call, { type, data }: Pick<SchemaVersion, 'type' | 'data'>) {
  if (!STRUCTS.includes(type)) return undefined;
  try {
    return record.parse(JSON.parse(data));
  } catch {
    return refuseInContainer(call.request, 422, `Invalid schema definition data for ${type} schema`);
  }
}

const keyOf = (call: Call): string => `${namespaceName(call)}/${call.param('topic')}`;
const versionsOf = (call: Call): SchemaVersion[] => call.state.schemas.get(keyOf(call)) ?? [];

/** The default strategy, FULL, as far as flat records go: no field changes type, or comes or goes without a default. */
function checkCompatible(call: Call, latest: SchemaVersion, next: SchemaVersion): void {
  const strategy =
    call.state.topics.get(`persistent://${keyOf(call)}`)?.policies.schemaCompatibilityStrategy ??
    namespaceOf(call).policies.schemaCompatibilityStrategy;
  if (strategy === 'ALWAYS_COMPATIBLE') return;
  if (latest.type !== next.type) {
    refuseInContainer(
      call.request,
      409,
      `Incompatible schema: exists schema type ${latest.type}, new schema type ${next.type}`,
    );
  }
  const [before = [], after = []] = [latest, next].map((version) => meaningOf(call, version)?.fields);
  const reads = (reader: typeof before, writer: typeof before) =>
    reader.every((field) => {
      const written = writer.find(({ name }) => name === field.name);
      return written ? isDeepStrictEqual(written.type, field.type) : field.default !== undefined;
    });
  if (!reads(before, after) || !reads(after, before)) {
    refuseInContainer(call.request, 409, 'Error during schema compatibility check with strategy FULL');
  }
}

/** A schema that equals an earlier version, whatever its properties, makes no new one. The topic need not exist. */
function add(call: Call) {
  const { type, schema: data, properties } = bodyOf(call, upload);
  if (!TYPES.includes(type)) refuse(500, `No enum constant org.apache.pulsar.common.schema.SchemaType.${type}`);
  const versions = versionsOf(call);
  const next = { version: versions.length, type: type === 'BYTES' ? 'NONE' : type, data, properties };
  const meaning = meaningOf(call, next) ?? data;
  const same = versions.find(
    (old) => old.type === next.type && isDeepStrictEqual(meaningOf(call, old) ?? old.data, meaning),
  );
  if (same) return found({ version: { version: same.version } });
  const latest = versions.at(-1);
  if (latest) checkCompatible(call, latest, next);
  call.state.schemas.set(keyOf(call), [...versions, next]);
  return found({ version: { version: next.version } });
}

const BASE = '/schemas/{tenant}/{namespace}/{topic}';

export const schemaRoutes: AdminRoute[] = [
  tenantRoute('GET', `${BASE}/schema`, (call) => found(versionsOf(call).at(-1) ?? refuse(404, 'Schema not found'))),
  tenantRoute('GET', `${BASE}/schemas`, (call) => found({ getSchemaResponses: versionsOf(call) })),
  tenantRoute('POST', `${BASE}/schema`, add),
  tenantRoute('DELETE', `${BASE}/schema`, (call) => {
    const version = versionsOf(call).length;
    call.state.schemas.delete(keyOf(call));
    return found({ version });
  }),
];
