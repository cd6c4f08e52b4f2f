import type { Context } from '../../index.ts';

/**
 * A spec names its tenant, namespace or topic only by the name in Pulsar, which no object need stand for. Each of those
 * kinds has its own name as its scope, so that a child is woken by just the object that it may be waiting for.
 */
export function wakeWhenMade(
  { neighbours }: Pick<Context<unknown, unknown, unknown, unknown>, 'neighbours'>,
  kind: 'PulsarTenant' | 'PulsarNamespace' | 'PulsarTopic',
  name: string,
): void {
  neighbours(kind, { scope: name, wake: true });
}
