/** The annotation that says which object an output belongs to. A name survives a restore, where a uid would not. */
import type { ObjectMeta } from '../../kubernetes/types.ts';

/** Its value is `Kind/name` for an owner in the output's namespace, and `Kind/namespace/name` for any other. */
export const OWNER = 'stateward.dev/owner';

/** The annotation's value for the owner with the key `Kind/namespace/name`, on an output in a namespace. */
export function ownerText(ownerKey: string, outputNamespace: string): string {
  const [kind, namespace, name] = ownerKey.split('/');
  return namespace === outputNamespace ? `${kind}/${name}` : ownerKey;
}

/** The key `Kind/namespace/name` of an output's owner, if it has one. */
export function ownerKeyOf({ namespace = '', annotations }: ObjectMeta): string | undefined {
  const text = annotations?.[OWNER];
  return text?.split('/').length === 2 ? text.replace('/', `/${namespace}/`) : text;
}
