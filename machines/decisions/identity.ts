/** Decides when two descriptions mean the same resource, and what an edit of the spec means for a claim. */
import type { Location, ResourceIdentity } from './facts.ts';

export const sameLocation = (a: Location, b: Location): boolean => a.endpoint === b.endpoint && a.scope === b.scope;

/** Whether a claim is for exactly this address and name. */
export const sameAddress = (a: ResourceIdentity | undefined, b: ResourceIdentity): boolean =>
  a?.name === b.name && sameLocation(a, b);

/** A text that is equal for two resources exactly if `sameAddress` holds. */
export const addressOf = ({ endpoint, scope, name }: ResourceIdentity): string =>
  JSON.stringify([endpoint, scope, name]);

/** Like `sameAddress`, but two addresses of one server count as equal, and so do two names with one id. */
export function sameResource(a: ResourceIdentity, b: ResourceIdentity): boolean {
  const sameServer = a.endpoint === b.endpoint || (a.serverId !== undefined && a.serverId === b.serverId);
  return sameServer && a.scope === b.scope && (a.name === b.name || (a.id !== undefined && a.id === b.id));
}

/**
 * How a claim relates to the resource that the spec names now.
 * - `replaced`: the spec names another resource, and the kind allows that
 * - `renamed`: the spec names another resource, and the kind does not allow that
 * - `moved`: the name is the same, but the endpoint or the scope is not
 * - `scopeGone`: the claim's scope was deleted, and the resource with it
 */
export type Relation = 'same' | 'replaced' | 'renamed' | 'moved' | 'scopeGone';

export function relationOf(
  claim: ResourceIdentity,
  wanted: ResourceIdentity & { readonly formerScopeGone?: boolean | undefined },
  replaceable: boolean,
): Relation {
  if (claim.name !== wanted.name) return replaceable ? 'replaced' : 'renamed';
  if (sameLocation(claim, wanted)) return 'same';
  if (claim.endpoint !== wanted.endpoint) return 'moved';
  if (wanted.formerScopeGone) return 'scopeGone';
  return replaceable ? 'replaced' : 'moved';
}

export const describeLocation = ({ endpoint, scope }: Location): string =>
  scope === undefined ? endpoint : `${endpoint} (${scope})`;

/** Turns the key `Kind/namespace/name` into `Kind namespace/name`, or `Kind name` if it is cluster-scoped. */
export const describeObject = (key: string): string => key.replace(/\/\/?/, ' ');

export const namespaceIn = (key: string): string => key.split('/')[1] ?? '';
