/** How to trust the server and identify to it. Certificates and keys are PEM text. */
export interface Tls {
  readonly ca?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
  readonly insecure?: boolean | undefined;
}

/** One call to a provider, for `Http`. */
export interface HttpRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Build it with `path`, so that users' text stays inside its segment. */
  readonly url: string | URL;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** Sent as JSON. The content type is `application/json` unless `headers` names another. */
  readonly json?: unknown;
  readonly body?: string | undefined;
  /** Names the credential, without being it. Calls with the same origin and account share one gate. */
  readonly account?: string | undefined;
  /** The call changes no resource although it is not a GET: a login, say. */
  readonly readOnly?: boolean | undefined;
  readonly tls?: Tls | undefined;
  /** Covers the reply's body too. 30 s by default. */
  readonly timeoutMs?: number | undefined;
  /** 16 MiB by default. */
  readonly maxReplyBytes?: number | undefined;
}

/** A reply of any status, read in full. */
export interface HttpReply {
  readonly status: number;
  readonly ok: boolean;
  readonly headers: Headers;
  readonly text: string;
  /** The body as JSON, or `undefined` when it is empty or something else. */
  readonly json: unknown;
  /** The `Retry-After` header, parsed and capped. */
  readonly retryAfterMs: number | undefined;
}

/**
 * Sends one request through the provider's gate: once, with a deadline, following no redirect.
 * Every status is a reply, but for 429, which fails as a retry and pauses the gate. So does a network error.
 * A mutating request is refused outside `create`, `update` and `delete`, and after the lease has run out.
 */
export type Http = (request: HttpRequest) => Promise<HttpReply>;
