/**
 * Decides what an object may use in isolation mode. It may always use what is in its own namespace. An object or a
 * Secret in another namespace must name the object's namespace in a grant, and the operator's own credentials serve
 * only the namespaces that the operator's settings list. A cluster-scoped object has the empty namespace. It is not
 * restricted, since creating one takes rights over the whole cluster, and it needs a grant to be used by others.
 */
import type { Cause, Fault } from './facts.ts';

/** The reason of every refusal. */
export const NOT_GRANTED = 'NotGranted';

/** The annotation with which an object or a Secret lets other namespaces use it. */
export const GRANT = 'stateward.dev/allow-namespaces';

/** The settings of isolation mode. */
export interface Isolation {
  /** Who may use the operator's own credentials: `NAMESPACE` or `PROVIDER:NAMESPACE`, where `*` is every namespace. */
  readonly operatorCredentialsFor?: readonly string[] | undefined;
}

/** An object or a Secret that a reconcile asks for. */
export interface ReferenceUse {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** The value of its grant annotation. A target that does not exist has none, and so gets the same refusal. */
  readonly grant: string | undefined;
  /** No spec names it, so the refusal must not name it either. */
  readonly discovered?: boolean | undefined;
}

/** Credentials that the operator holds for a provider. */
export interface CredentialsUse {
  readonly provider: string;
  /** Completes "This object needs …". */
  readonly credentials: string;
  /** Objects of this provider can name credentials of their own instead. */
  readonly hasAlternative: boolean;
}

export type Refusal = Pick<Fault, 'reason' | 'message'> & { readonly remedy: 'wait' | 'stall' };

/** Whether the text is the name of a namespace, or `*`. */
export const isNamespacePattern = (text: string): boolean => /^(\*|[a-z\d]([a-z\d-]{0,61}[a-z\d])?)$/.test(text);

const entriesOf = (grant: string | undefined): string[] => grant?.split(/[\s,]+/).filter(Boolean) ?? [];

/** Whether objects in the namespace `from` may use the target. Without `isolation`, they may use anything. */
export function mayRefer(
  isolation: Isolation | undefined,
  from: string,
  target: Pick<ReferenceUse, 'namespace' | 'grant'>,
): boolean {
  if (!isolation || from === '' || target.namespace === from) return true;
  return entriesOf(target.grant).some((entry) => entry === from || entry === '*');
}

/** Whether objects in the namespace `from` may use the credentials that the operator holds for the provider. */
export function mayUseOperatorCredentials(isolation: Isolation | undefined, from: string, provider: string): boolean {
  if (!isolation || from === '') return true;
  const matching = new Set([from, '*', `${provider}:${from}`, `${provider}:*`]);
  return isolation.operatorCredentialsFor?.some((entry) => matching.has(entry)) === true;
}

function missingGrant(from: string, { kind, namespace, name, discovered }: ReferenceUse): Refusal {
  const problem = discovered
    ? `This object depends on a ${kind} of another namespace, which is not granted to namespace ${from}.`
    : `${kind} ${namespace && `${namespace}/`}${name} is not granted to namespace ${from}, or does not exist.`;
  const message = `${problem} Ask its owner to add ${from} to its annotation ${GRANT}, a list split at commas.`;
  return { remedy: 'wait', reason: NOT_GRANTED, message };
}

function notListed(from: string, { provider, credentials, hasAlternative }: CredentialsUse): Refusal {
  const message =
    `This object needs ${credentials}, which namespace ${from} may not use. ` +
    `${hasAlternative ? 'Name a Secret with credentials of your own, or ask' : 'Ask'} the operator's administrator ` +
    `to add ${provider}:${from} to --operator-credentials-for (the Helm value isolation.operatorCredentialsFor).`;
  return { remedy: 'stall', reason: NOT_GRANTED, message };
}

/** Returns why an object in the namespace `from` may not go on, or `undefined` if it may. */
export function decideUse(
  isolation: Isolation | undefined,
  from: string,
  use: ReferenceUse | CredentialsUse,
): Refusal | undefined {
  if ('provider' in use)
    return mayUseOperatorCredentials(isolation, from, use.provider) ? undefined : notListed(from, use);
  return mayRefer(isolation, from, use) ? undefined : missingGrant(from, use);
}

/** Tells the owner of an object about an entry in its grant that can match no namespace. */
export function mistypedGrant(grant: string | undefined): Cause | undefined {
  const entry = entriesOf(grant).find((it) => !isNamespacePattern(it));
  if (entry === undefined) return undefined;
  const message = `The annotation ${GRANT} has the entry ${JSON.stringify(entry)}. List names of namespaces, split at commas, or "*".`;
  return { reason: 'UnknownPolicy', message };
}
