/** Describes one call that a client of the kind's own makes, such as a SQL driver, a gRPC stub or a cloud SDK. */
export interface CallRequest {
  /** What the call does, such as `CREATE ROLE`. It is a label of the metrics, so it must hold no user's text. */
  readonly name: string;
  /** Whether the call can change anything at the provider. */
  readonly mutating: boolean;
  /** The provider's address, without credentials. Calls with the same endpoint and account share one rate limit. */
  readonly endpoint: string;
  /** Identifies the account, and must not be a secret. */
  readonly account?: string | undefined;
  /**
   * What the call is about, such as the resource's name. It must not be a secret. To test reads that lag, the test kit
   * answers a read with the result of an earlier one that had the same endpoint, name and subject.
   */
  readonly subject?: string | undefined;
  /** The deadline for the whole call. The default is 30 s. */
  readonly timeoutMs?: number | undefined;
}

/**
 * Runs `work` once, as `Http` sends a request: within the provider's rate limits, with a deadline, and counted in the
 * metrics. A mutating call is refused outside `create`, `update` and `delete`, under `plan`, and after the replica's
 * Lease has expired.
 *
 * `signal` aborts at the deadline and when the operator stops, and `work` should then end what it started. Its errors
 * are passed on. A mutating call that fails counts as one that may have had an effect, unless it throws a `Failure`
 * with `refused`. A `Failure` with `retryAfterMs` pauses all calls of that account. `work` must not make another call,
 * which could wait for ever behind the first.
 */
export type Invoke = <Result>(request: CallRequest, work: (signal: AbortSignal) => Promise<Result>) => Promise<Result>;
