import type { KubeObject } from '../../kubernetes/types.ts';

interface Sent {
  /** The call's position among all calls of this operator, counted across restarts. */
  readonly index: number;
  /** Whether the call can change anything. */
  readonly write: boolean;
  /** One line for a message, such as `patch Widget/status a` or `POST /v1/widgets`. */
  readonly label: string;
  /** `sent` has no answer yet. `stopped` never reached the server, and `lost` did, but its reply was withheld. */
  outcome: 'sent' | 'answered' | 'failed' | 'stopped' | 'lost' | 'stale';
  /** The server's HTTP status, or the injected one. Absent for a Kubernetes call that succeeded. */
  status?: number;
}

/** A call that the operator made to the API server. */
export interface KubeCall extends Sent {
  readonly to: 'kubernetes';
  readonly verb: 'get' | 'list' | 'watch' | 'create' | 'patch' | 'delete';
  /** The kind of the object, such as `Secret`, `Event` or `VaultTransitKey`. */
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
  readonly subresource: 'status' | undefined;
  /** A list or a watch asked for the objects' metadata alone. */
  readonly metadataOnly?: boolean | undefined;
  /** The object or the patch that was sent. */
  readonly body: unknown;
  /** The object as the write left it. */
  result?: KubeObject;
}

/**
 * A request that the operator sent to a provider. For a `context.call`, `method` is the request's `name`, `path` is its
 * `subject`, and `status` is 200 once it has succeeded.
 */
export interface ProviderCall extends Sent {
  readonly to: 'provider';
  readonly method: string;
  readonly url: string;
  /** The URL's path, still encoded. */
  readonly path: string;
  readonly text: string;
  /** The parsed `text`, if it is JSON. */
  readonly body: unknown;
  /** For a GET, a digest of the reply's status and body. Absent for a reply that is too long to be replayed. */
  replyDigest?: string;
}

/** An entry in `TestOperator.calls`. `to` says whether it went to Kubernetes or to a provider. */
export type Call = KubeCall | ProviderCall;

/** Selects calls. Every given field must match, and a string in `path` may be any part of it. */
export type Match =
  | ((call: Call) => boolean)
  | {
      readonly to?: Call['to'];
      readonly write?: boolean;
      readonly method?: string;
      readonly path?: string | RegExp;
      readonly verb?: KubeCall['verb'];
      readonly kind?: string;
      readonly name?: string;
      /** Whether it writes the status subresource. */
      readonly status?: boolean;
    };

export function matches(match: Match, call: Call): boolean {
  if (typeof match === 'function') return match(call);
  const { to, write, method, path, verb, kind, name, status } = match;
  const allows = <Value>(wanted: Value | undefined, found: Value | undefined): boolean =>
    wanted === undefined || wanted === found;
  const kube = call.to === 'kubernetes' ? call : undefined;
  const provider = call.to === 'provider' ? call : undefined;
  const isOnPath =
    path === undefined ||
    (provider !== undefined && (typeof path === 'string' ? provider.path.includes(path) : path.test(provider.path)));
  return (
    isOnPath &&
    allows(to, call.to) &&
    allows(write, call.write) &&
    allows(method, provider?.method) &&
    allows(verb, kube?.verb) &&
    allows(kind, kube?.kind) &&
    allows(name, kube?.name) &&
    allows(status, kube && kube.subresource === 'status')
  );
}

export const isEvent = (call: Call): boolean => call.to === 'kubernetes' && call.kind === 'Event';

export function describeCall({ label, outcome, status }: Call): string {
  return `${label} (${outcome}${status === undefined ? '' : ` ${status}`})`;
}
