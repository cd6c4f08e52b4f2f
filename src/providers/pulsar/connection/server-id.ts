/**
 * Tells whether two admin URLs lead to one cluster. Pulsar has no id of its own: cluster names, broker addresses and
 * metadata URLs are the same in any two default installations. But the metadata store knows to the millisecond when a
 * topic was created, every broker gives the same answer, and only a role with rights in its namespace may ask.
 */
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { parseBounded } from '../../../api/index.ts';
import type { Session } from '../provider.ts';
import type { Admin } from './admin.ts';

/** The broker creates this topic when the namespace is first used, and keeps it for as long as the namespace. */
const SYSTEM_TOPIC_INFO = '/persistent/public/default/__change_events/internal-info';

/** Each broker writes the time in its own zone. */
const topicInfo = z.object({ creationDate: z.iso.datetime({ offset: true }).transform(Date.parse) });

/** Each connection must learn the id with its own credentials. */
const keyOf = ({ connection: { metadata }, endpoint }: Admin): string =>
  `${metadata.namespace}/${metadata.name} ${endpoint}`;

async function read(admin: Admin, before?: Promise<string | undefined>): Promise<string | undefined> {
  const reply = await admin.send({ method: 'GET', path: SYSTEM_TOPIC_INFO });
  // A broker that fails says nothing about which cluster it is in.
  if (reply.status >= 500 || reply.status === 429) return before?.catch(() => undefined);
  const createdAt = reply.ok ? parseBounded(topicInfo, reply.json).value?.creationDate : undefined;
  // A metadata store that keeps no times reports 0.
  return createdAt ? createHash('sha256').update(String(createdAt)).digest('hex').slice(0, 20) : undefined;
}

/** Asks the broker. Resolves to `undefined` if the topic does not exist, or if the role may not read it. */
export function refreshServerId(admin: Admin, { serverIds }: Session): Promise<string | undefined> {
  return serverIds.refresh(keyOf(admin), (before) => read(admin, before));
}

/** What the connection's probe found. After a restart, whichever object connects first asks for all. */
export function serverIdOf(admin: Admin, { serverIds }: Session): Promise<string | undefined> {
  return serverIds.read(keyOf(admin), () => read(admin));
}
