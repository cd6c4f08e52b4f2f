/** The one place where a kind's `connect` is called, so that isolation mode covers every kind. */
import type { Handle } from '../../../machines/lifecycle.types.ts';
import type { Connection } from '../../api/context.ts';
import type { ResourceClaim } from '../record/record.ts';
import { handles } from './handles.ts';
import { assertMayConnect } from './isolation.ts';
import { baseContext } from './kind-context.ts';
import type { ObjectRuntime } from './object-runtime.ts';

export interface Connected {
  readonly client: Connection;
  /**
   * The same client, for a deletion that can no longer connect. It is absent if the client was made under a grant,
   * because the grant may have been withdrawn by then.
   */
  readonly remembered: Handle | undefined;
}

export async function connectKind(
  runtime: ObjectRuntime,
  target: unknown,
  claim: ResourceClaim | undefined,
  deleting: boolean,
): Promise<Connected> {
  assertMayConnect(runtime);
  let usedGrant = false;
  const reader = runtime.manager.options.isolation
    ? { ...runtime, onGrantUsed: () => void (usedGrant = true) }
    : runtime;
  const client = await runtime.kind.connect(baseContext(reader, target, claim, deleting));
  return { client, remembered: usedGrant ? undefined : handles.client.wrap(client) };
}
