import { z } from 'zod';
import { apiVersionOf, isClusterScoped, qualifiedName } from './resources.ts';
import type { ResourceType } from './types.ts';

/**
 * A call to the API server that failed.
 *
 * `reason` is the server's own (`NotFound`, `Conflict`, `AlreadyExists`, `Invalid`, `Forbidden`, `Expired`...) or one of:
 * - `MissingResourceType`: the server does not serve this type, so its CRD is not installed
 * - `NamespaceTerminating`, `WebhookFailed`, `WebhookDenied`
 * - `ResourceVersionTooLarge`: the server has not reached the version that was asked for, as after an etcd restore
 * - with status 0, because no answer came: `Unreachable`, `DeadlineExceeded`, `Aborted`, `BadResponse`, `InvalidName`,
 *   `ReplyTooLarge`, `BadCredentials`, `BadKubeconfig`
 */
export class KubeError extends Error {
  override readonly name = 'KubeError';
  readonly status: number;
  readonly reason: string;
  /** The admission webhook that failed or refused. */
  readonly webhook: string | undefined;
  /** How long the server asked us to wait, in its `Retry-After` header. */
  readonly retryAfterMs: number | undefined;

  constructor(status: number, reason: string, message: string, webhook?: string, retryAfterMs?: number) {
    super(message);
    this.status = status;
    this.reason = reason;
    this.webhook = webhook;
    this.retryAfterMs = retryAfterMs;
  }
}

export function isKubeError(error: unknown, ...reasons: readonly string[]): error is KubeError {
  return error instanceof KubeError && (reasons.length === 0 || reasons.includes(error.reason));
}

export function messageOf(error: unknown): string {
  // Node reports a name with several unreachable addresses as an AggregateError with no message of its own.
  if (error instanceof AggregateError && error.message === '') return error.errors.map(messageOf).join(', ');
  return error instanceof Error ? error.message : String(error);
}

/** The verb and the resource of a call, as RBAC names them. */
export interface Call {
  readonly verb: 'get' | 'list' | 'watch' | 'create' | 'patch' | 'delete';
  readonly type: ResourceType;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  readonly subresource?: string | undefined;
}

export function describeCall({ verb, type, namespace, name, subresource }: Call): string {
  const resource = qualifiedName(type) + (subresource === undefined ? '' : `/${subresource}`);
  const object = name === undefined ? '' : ` ${JSON.stringify(name)}`;
  return `${verb} ${resource}${object}${!namespace || isClusterScoped(type) ? '' : ` in namespace ${JSON.stringify(namespace)}`}`;
}

const MAX_MESSAGE_LENGTH = 1000;
/** Only this much of a refusal is searched. It is more than the largest object that a refusal can quote. */
const MAX_SEARCHED_LENGTH = 4 * 2 ** 20;

const statusSchema = z.object({
  kind: z.literal('Status'),
  code: z.number().optional(),
  reason: z.string().optional(),
  message: z.string().default(''),
  details: z.object({ name: z.string().optional(), causes: z.array(z.unknown()).optional() }).optional(),
});

/** The API server quotes the whole object when it rejects a patch. This removes it, since it may hold credentials. */
function withoutQuotedObjects(message: string, type: ResourceType): string {
  return message.replaceAll(/Invalid value: "[^"\\]*(?:\\.[^"\\]*)*"?/gs, (quoted) =>
    type.kind === 'Secret' || quoted.includes('{') ? 'Invalid value' : quoted,
  );
}

/** Cuts between words, because `redact` would not recognise half a credential. */
const shorten = (text: string): string =>
  text.length > MAX_MESSAGE_LENGTH ? text.slice(0, MAX_MESSAGE_LENGTH).replace(/\S*$/, '...') : text;

/** Turns a refusal into an error that names its cause. `body` is the parsed reply, or its text if it is not JSON. */
export function refusalOf(call: Call, httpStatus: number, body: unknown, retryAfterMs?: number): KubeError {
  const answer = statusSchema.safeParse(body).data;
  const status = answer?.code ?? httpStatus;
  const text = answer?.message ?? (typeof body === 'string' ? body.trim() : '');
  const detail = shorten(withoutQuotedObjects(text.slice(0, MAX_SEARCHED_LENGTH), call.type));
  const fail = (reason: string, cause: string, webhook?: string): KubeError =>
    new KubeError(status, reason, `Cannot ${describeCall(call)}: ${cause}`, webhook, retryAfterMs);
  const hasCause = (reason: string): boolean =>
    answer?.details?.causes?.some(
      (cause) => typeof cause === 'object' && cause && 'reason' in cause && cause.reason === reason,
    ) ?? false;

  const failed = /failed calling webhook "([^"]+)"/.exec(detail)?.[1];
  if (failed !== undefined) {
    const remedy =
      'If its operator was scaled down, set failurePolicy: Ignore on this webhook alone, since others may protect other kinds ' +
      '(kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations)';
    return fail('WebhookFailed', `the admission webhook "${failed}" does not answer. ${remedy}. ${detail}`, failed);
  }
  const denied = /admission webhook "([^"]+)" denied/.exec(detail)?.[1];
  if (denied !== undefined) return fail('WebhookDenied', detail, denied);

  if (status === 404 && !answer?.details?.name) {
    const served = `${call.type.kind} in ${apiVersionOf(call.type)}`;
    return fail(
      'MissingResourceType',
      `the API server does not serve ${served}. Install the CRD ${qualifiedName(call.type)} (stateward crds | kubectl apply --server-side -f -)`,
    );
  }
  if (hasCause('NamespaceTerminating')) {
    return fail('NamespaceTerminating', 'the namespace is being deleted');
  }
  if (hasCause('ResourceVersionTooLarge')) return fail('ResourceVersionTooLarge', detail);
  const user = /User "(.+?)" cannot \w+ resource/.exec(detail)?.[1];
  if (status === 403 && user !== undefined) {
    const resource = call.type.plural + (call.subresource === undefined ? '' : `/${call.subresource}`);
    const role = call.namespace === undefined ? 'ClusterRole' : 'Role or ClusterRole';
    return fail(
      'Forbidden',
      `RBAC forbids it. Bind "${user}" to a ${role} with the verb "${call.verb}" on the resource "${resource}" in API group "${call.type.group}"`,
    );
  }
  if (status === 401) return fail('Unauthorized', 'the API server does not accept our credentials');
  return fail(answer?.reason || 'Unknown', `${detail || 'no explanation given'} (HTTP ${status})`);
}
