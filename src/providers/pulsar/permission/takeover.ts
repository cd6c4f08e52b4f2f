import { z } from 'zod';
import { type KubeObject, parseBounded } from '../../../api/index.ts';
import { managedState } from '../conventions.ts';
import { asSet } from '../names.ts';
import { grantKeys } from './shares.ts';
import { checkName, permissions, place, resourceOf, roleNames } from './spec.ts';

const MANAGED_STATE = 'pulsarpermissions.resource.streamnative.io/managed-state';

const upstreamState = z
  .object({ ...place, roles: roleNames.nullish(), actions: z.array(z.string()).nullish() })
  .superRefine(checkName);

/** Upstream has granted what its annotation says, and may have granted what the spec says since. */
export function inheritedEntries(object: KubeObject): string[] {
  const states = [managedState(object, MANAGED_STATE, upstreamState), parseBounded(upstreamState, object.spec).value];
  return asSet(
    states.flatMap((state) => state?.roles?.map((name) => grantKeys.encode([resourceOf(state), name])) ?? []),
  );
}

/** Upstream's annotation is kept true, so that it revokes the right roles if it takes over again. */
export function annotations(object: KubeObject, { converged }: { converged: boolean }): Record<string, string> {
  const applied =
    converged && object.metadata.annotations?.[MANAGED_STATE]
      ? parseBounded(permissions.spec, object.spec).value
      : undefined;
  if (!applied) return {};
  const { resourceType, resourceName, roles, actions } = applied;
  return { [MANAGED_STATE]: JSON.stringify({ resourceType, resourceName, roles, actions }) };
}
