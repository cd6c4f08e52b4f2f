/** What the lifecycle does about a failure. */
export type Remedy = 'retry' | 'wait' | 'stall';

/** What a `Failure` can say beside its message. */
export interface FailureOptions {
  /** A CamelCase word for the condition. The lifecycle picks one when it is left out. */
  readonly reason?: string | undefined;
  /** The kind's own condition that this failure belongs on. It is passed to `Conventions.status`. */
  readonly condition?: string | undefined;
  /** The provider asked not to be called again sooner. */
  readonly retryAfterMs?: number | undefined;
  /**
   * The reply to the last mutating call said that it had no effect, although its HTTP status does not show that.
   * Never set it for a login or a read that fails, or an earlier call's effect is forgotten.
   * A 3xx or 4xx reply, and a connection that never opened, count as refusals without it.
   */
  readonly refused?: boolean | undefined;
}

/** A failure that says what to do about it. Any other error thrown by a kind is retried. */
export class Failure extends Error {
  override readonly name = 'Failure';
  readonly remedy: Remedy;
  readonly options: FailureOptions;

  constructor(remedy: Remedy, message: string, options: FailureOptions = {}) {
    super(message);
    this.remedy = remedy;
    this.options = options;
  }

  /** It may pass by itself: try again, with backoff. */
  static retry(message: string, options?: FailureOptions): Failure {
    return new Failure('retry', message, options);
  }

  /** Something it needs is missing. It is woken when an object or Secret that it looked up changes, and also polls. */
  static wait(message: string, options?: FailureOptions): Failure {
    return new Failure('wait', message, options);
  }

  /** It needs an edit. It looks again on a change and on resync. */
  static stall(message: string, options?: FailureOptions): Failure {
    return new Failure('stall', message, options);
  }
}
