/** Applies the rules of machines/decisions/isolation.ts to what a reconcile reads and uses. */
import {
  type CredentialsUse,
  decideUse,
  GRANT,
  mayRefer,
  mayUseOperatorCredentials,
  type ReferenceUse,
} from '../../../machines/decisions/isolation.ts';
import type { KubeObject, ObjectKey } from '../../kubernetes/types.ts';
import type { CachedObject } from '../cache/cached-object.ts';
import { RuntimeFailure } from './faults.ts';
import type { ObjectRuntime } from './object-runtime.ts';

type Asker = Pick<ObjectRuntime, 'manager' | 'cached'>;

export const grantOn = (object: KubeObject | undefined): string | undefined => object?.metadata.annotations?.[GRANT];

/** Whether objects in the namespace `from` may use the target. */
export const isGranted = ({ manager }: Asker, from: string, target: KubeObject): boolean =>
  mayRefer(manager.options.isolation, from, { namespace: target.metadata.namespace ?? '', grant: grantOn(target) });

/** Whether objects in the namespace `from` can use what is in `namespace` only with a grant. */
export const needsGrant = ({ manager }: Asker, from: string, namespace: string): boolean =>
  !mayRefer(manager.options.isolation, from, { namespace, grant: undefined });

/** Throws the refusal, if isolation mode does not allow this use. */
export function assertAllowed(
  { manager, cached }: Asker,
  use: ReferenceUse | CredentialsUse,
  from: string = cached.metadata.namespace,
): void {
  const refusal = decideUse(manager.options.isolation, from, use);
  if (refusal) throw new RuntimeFailure(refusal.remedy, refusal.message, { reason: refusal.reason });
}

/** A provider that declares nothing is taken to act with the operator's credentials for every object. */
const alwaysUsesOperatorCredentials = ({ kind }: CachedObject): boolean =>
  kind.provider.operatorCredentials?.use !== 'onRequest';

/** Whether isolation mode allows any call to the provider on behalf of `other`. */
export const mayConnect = ({ manager }: Asker, other: CachedObject): boolean =>
  !alwaysUsesOperatorCredentials(other) ||
  mayUseOperatorCredentials(manager.options.isolation, other.metadata.namespace, other.kind.provider.name);

export function assertOperatorCredentials(asker: Asker): void {
  const { name, operatorCredentials } = asker.cached.kind.provider;
  assertAllowed(asker, {
    provider: name,
    credentials: operatorCredentials?.description ?? `the operator's credentials for ${name}`,
    hasAlternative: !alwaysUsesOperatorCredentials(asker.cached),
  });
}

export function assertMayConnect(asker: Asker): void {
  if (!mayConnect(asker, asker.cached)) assertOperatorCredentials(asker);
}

/** Whether the object's provider has declared this Secret as the operator's own. */
export function isOperatorSecret({ manager, cached: { kind } }: Asker, { namespace, name }: ObjectKey): boolean {
  const declared = kind.provider.operatorCredentials?.secrets?.(manager.runtimeOf(kind).session.settings) ?? [];
  return declared.some((key) => key.namespace === namespace && key.name === name);
}
