import type { TestContext } from 'vitest';
import type { TestCluster } from '../../src/testing/index.ts';
import { noTimers } from './widgets.ts';

export const GRANT = 'stateward.dev/allow-namespaces';

/**
 * Two namespaces, and a way to start one operator for both in isolation mode. It has no timers, so an object that goes
 * on was woken.
 */
export async function twoTeams(cluster: TestCluster, { onTestFinished }: TestContext) {
  const [owner, guest] = await Promise.all([cluster.namespace(), cluster.namespace()]);
  onTestFinished(() => guest.close());
  return {
    owner,
    guest,
    start: (options = {}, operatorCredentialsFor: string[] = []) =>
      guest.startOperator({
        namespaces: [owner.name, guest.name],
        isolation: { operatorCredentialsFor },
        timing: { ...noTimers.timing },
        ...options,
      }),
    grant: (kind, name) => owner.annotate(kind, name, { [GRANT]: `somebody, ${guest.name}` }),
    withdraw: (kind, name) => owner.annotate(kind, name, { [GRANT]: 'somebody' }),
    /** Waits until the guest's object shows a refusal that matches. Pulsar has its own word for it on `Ready`. */
    refused: (kind, name, message: RegExp) =>
      guest.untilCondition(
        kind,
        name,
        kind.provider.name === 'pulsar'
          ? { type: 'Stalled', reason: 'NotGranted', message }
          : { status: 'False', reason: 'NotGranted', message },
      ),
  };
}
