import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Admin } from './connection/admin.ts';
import { parseTopic, topicListPath, type TopicName } from './names.ts';
import type { Session } from './provider.ts';

const metadata = z.object({ partitions: z.int() });
const names = z.array(z.string());

const domainOf = ({ persistent }: TopicName): string => (persistent ? 'persistent' : 'non-persistent');

/**
 * Whether the broker answers 404 for a topic that does not exist. Pulsar before 2.8 reports 0 partitions instead, and
 * some later versions do so for non-persistent topics. One question about an unused name serves all topics.
 */
function tellsAbsence(admin: Admin, { absenceProbes }: Session, topic: TopicName): Promise<boolean> {
  return absenceProbes.read(`${admin.endpoint} ${domainOf(topic)}`, async () => {
    const unused = parseTopic(`${topic.namespace}/stateward-probe-${randomUUID()}`, topic.persistent);
    const found = await admin.read(`find out whether ${topic.full} exists`, `${unused.path}/partitions`, metadata);
    return found === undefined;
  });
}

/** How many partitions a topic has: 0 if it is not partitioned, and undefined if it does not exist. */
export async function readPartitions(admin: Admin, session: Session, topic: TopicName): Promise<number | undefined> {
  const stored = await admin.read(`read topic ${topic.full}`, `${topic.path}/partitions`, metadata);
  if (stored?.partitions !== 0 || (await tellsAbsence(admin, session, topic))) return stored?.partitions;
  const at = topicListPath(domainOf(topic), topic.namespace);
  const listed = await admin.read(`list the topics of ${topic.namespace}`, at, names);
  return listed?.includes(topic.full) ? 0 : undefined;
}
