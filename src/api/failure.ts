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
   * Set this when the reply to the last mutating call said that the call had no effect, although its HTTP status does
   * not show that. Never set it for a failed login or read, or the lifecycle would forget that an earlier call may have
   * had an effect. A 3xx or 4xx reply, and a connection that never opened, need no such flag.
   * Set it to false when such a reply was not the provider's own, so that the call may have had an effect.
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

  /** For a failure that may go away by itself. The lifecycle tries again, with backoff. */
  static retry(message: string, options?: FailureOptions): Failure {
    return new Failure('retry', message, options);
  }

  /**
   * For a missing dependency. The lifecycle tries again when an object or Secret that was looked up changes, and also
   * at intervals.
   */
  static wait(message: string, options?: FailureOptions): Failure {
    return new Failure('wait', message, options);
  }

  /** For a failure that needs an edit. The lifecycle tries again when the object changes, and at each resync. */
  static stall(message: string, options?: FailureOptions): Failure {
    return new Failure('stall', message, options);
  }
}
