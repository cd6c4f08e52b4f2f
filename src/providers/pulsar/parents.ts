import { path, type Absent, type Context } from '../../api/index.ts';
import type { Admin } from './connection/admin.ts';
import { isNotFound } from './connection/replies.ts';
import { namespacePath, parseTopic } from './names.ts';

/** For each kind of parent, a small read that answers 404 without it. */
const PARENTS = {
  tenant: { kind: 'PulsarTenant', probe: (name: string) => path`/tenants/${name}` },
  namespace: { kind: 'PulsarNamespace', probe: (name: string) => `${namespacePath(name)}/replication` },
  topic: { kind: 'PulsarTopic', probe: (name: string) => `${parseTopic(name).path}/partitions` },
};

/**
 * The observation of a resource that is absent, which says whether its parent is too. A spec names its parent only by
 * the name in Pulsar, which no object need stand for. Each kind has its own name as its scope, so that the child is
 * woken by just the object that it may be waiting for.
 */
export async function absentFrom(
  {
    client,
    deleting,
    neighbours,
  }: Pick<Context<unknown, unknown, unknown, Admin>, 'client' | 'deleting' | 'neighbours'>,
  parent: keyof typeof PARENTS,
  name: string,
): Promise<Absent> {
  if (deleting) return { exists: false };
  neighbours(PARENTS[parent].kind, { scope: name, wake: true });
  // Any other answer, a refusal to tell included, leaves it to the create.
  const isMissing = isNotFound(await client.send({ method: 'GET', path: PARENTS[parent].probe(name) }));
  return {
    exists: false,
    blocked: isMissing ? `The ${parent} ${name} does not exist in Pulsar. Create it.` : undefined,
  };
}
