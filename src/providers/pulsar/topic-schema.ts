import { createHash } from 'node:crypto';
import { z } from 'zod';
import { Failure, type Change, parseBounded } from '../../api/index.ts';
import type { Admin } from './connection/admin.ts';
import { isFromBroker } from './connection/replies.ts';
import { respelled } from './json-text.ts';
import type { TopicName } from './names.ts';

const TYPES = [
  ['AVRO', 'JSON', 'PROTOBUF', 'PROTOBUF_NATIVE', 'KEY_VALUE'],
  ['NONE', 'BYTES', 'STRING', 'BOOLEAN', 'INT8', 'INT16', 'INT32', 'INT64', 'FLOAT', 'DOUBLE'],
  ['DATE', 'TIME', 'TIMESTAMP', 'INSTANT', 'LOCAL_DATE', 'LOCAL_TIME', 'LOCAL_DATE_TIME'],
].flat();

export const schemaInfo = z.object({
  // The broker answers a type that it does not know with a 500.
  type: z
    .string()
    .default('')
    .refine((type) => TYPES.includes(type), `must be one of ${TYPES.join(', ')}`),
  schema: z.string().default('').describe('The definition. Empty for the primitive types.'),
  properties: z.record(z.string(), z.string()).default({}).describe('Stored with a new version, and never changed.'),
});

type SchemaInfo = z.output<typeof schemaInfo>;

/** A version that the broker has. */
export interface SchemaVersion {
  readonly version: number;
  readonly type: string;
  readonly digest: string;
}

/** The broker stores BYTES as NONE. */
function digestOf(type: string, definition: string): string {
  const text = `${type === 'BYTES' ? 'NONE' : type} ${respelled(definition)}`;
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

const versions = z.object({
  getSchemaResponses: z.array(z.object({ version: z.number(), type: z.string(), data: z.string().nullish() })),
});

export async function readSchemas(admin: Admin, topic: TopicName): Promise<SchemaVersion[]> {
  const reply = await admin.read(`read the schemas of ${topic.full}`, `${topic.schemaPath}/schemas`, versions);
  return (reply?.getSchemaResponses ?? []).map(({ version, type, data }) => ({
    version,
    type,
    digest: digestOf(type, data ?? ''),
  }));
}

/**
 * A schema is in place if it is any of the topic's versions: to the broker, uploading an earlier one changes nothing.
 * It also takes some different texts for one schema, so `acknowledged` says which version it last gave for which text.
 */
export function schemaChanges(
  wanted: SchemaInfo | undefined,
  stored: readonly SchemaVersion[],
  acknowledged: string | undefined,
): Change[] {
  if (wanted === undefined) return [];
  const ours = digestOf(wanted.type, wanted.schema);
  if (stored.some(({ version, digest }) => digest === ours || acknowledged === `${ours}@${version}`)) return [];
  const latest = stored.at(-1);
  return [{ field: 'schemaInfo', from: latest && `${latest.type} ${latest.digest}`, to: `${wanted.type} ${ours}` }];
}

const receipt = z.object({ version: z.object({ version: z.number() }) });

/** Returns the acknowledgement for `schemaChanges`. */
export async function uploadSchema(admin: Admin, topic: TopicName, wanted: SchemaInfo): Promise<string> {
  const action = `upload spec.schemaInfo to ${topic.full}`;
  const reply = await admin.send({ method: 'POST', path: `${topic.schemaPath}/schema`, json: wanted });
  if (reply.status === 409 && isFromBroker(reply)) {
    throw Failure.stall(admin.failure(action, reply, 'Change the schema, or schemaCompatibilityStrategy.').message);
  }
  if (reply.status === 422 && isFromBroker(reply)) throw Failure.stall(admin.failure(action, reply).message);
  if (!reply.ok) throw admin.failure(action, reply);
  return `${digestOf(wanted.type, wanted.schema)}@${parseBounded(receipt, reply.json).value?.version.version}`;
}
