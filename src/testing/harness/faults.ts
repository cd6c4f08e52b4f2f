import { type Call, type Match, matches } from './calls.ts';
import { until } from './until.ts';

/** What a failed call is answered with. Without `status`, the connection is cut. */
export interface FailureReply {
  readonly status?: number | undefined;
  /** This is sent as JSON. */
  readonly body?: unknown;
  /** This is sent in place of `body`, for example as a gateway's HTML page. Only a provider call gets it. */
  readonly text?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

/** Which of the matching calls a fault applies to. */
export interface Repeats {
  /** How many matching calls the fault applies to. */
  readonly times?: number | undefined;
  /** How many matching calls pass before the fault applies. */
  readonly skip?: number | undefined;
}

/** A fault that is in force. */
export interface Injection {
  /** The calls that it has applied to. */
  readonly hits: readonly Call[];
  /** Waits until it has applied to this many calls. */
  readonly hit: (count?: number) => Promise<void>;
  /** Ends the fault, and lets held calls go on. */
  readonly clear: () => void;
}

/** Thrown by a step to make the call fail. Each transport turns it into its own kind of failure. */
export class InjectedFailure extends Error {
  readonly reply: FailureReply;

  constructor(reply: FailureReply) {
    super('The test injected this failure');
    this.reply = reply;
  }
}

/** Runs around a call. Either step may wait, or throw an `InjectedFailure`. */
export interface Steps {
  readonly before?: (call: Call) => void | Promise<void>;
  readonly after?: (call: Call) => void | Promise<void>;
}

interface Rule extends Steps {
  readonly take: (call: Call) => boolean;
  readonly clear: () => void;
}

/** Injects faults into the operator's calls. They stay in force when the operator restarts. */
export class Faults {
  readonly #rules = new Set<Rule>();
  readonly #explain: () => string;

  constructor(explain: () => string) {
    this.#explain = explain;
  }

  /** Answers calls with a failure, 500 by default, and never passes them on. It lasts until cleared, or for `times` calls. */
  fail(match: Match, { times, skip, ...reply }: FailureReply & Repeats = {}): Injection {
    return this.around(match, { before: refuse({ status: 500, ...reply }) }, { times, skip });
  }

  /** Cuts the connection before the server gets the call. It lasts until cleared, or for `times` calls. */
  disconnect(match: Match, repeats: Repeats = {}): Injection {
    return this.around(match, { before: refuse({}) }, repeats);
  }

  /** Answers 429, by default to one call. */
  throttle(match: Match, options: Repeats & { readonly retryAfterSeconds?: number } = {}): Injection {
    const { retryAfterSeconds = 0, times = 1, skip } = options;
    return this.fail(match, { status: 429, headers: { 'retry-after': String(retryAfterSeconds) }, times, skip });
  }

  /** Lets the call take effect, then cuts the connection or answers `status`. By default it applies once. */
  loseReply(match: Match, { times = 1, skip, ...reply }: FailureReply & Repeats = {}): Injection {
    return this.around(match, { after: refuse(reply) }, { times, skip });
  }

  /** Holds a call until `clear`, before the server gets it or after it took effect. By default it applies once. */
  hold(match: Match, options: Repeats & { readonly when?: 'before' | 'after' } = {}): Injection {
    const { when = 'before', times = 1, skip } = options;
    const held: Call[] = [];
    const waiting: (() => void)[] = [];
    let isCleared = false;
    const wait = (call: Call): Promise<void> | undefined => {
      held.push(call);
      return isCleared ? undefined : new Promise((resolve) => waiting.push(resolve));
    };
    const { clear } = this.#add(match, { [when]: wait }, { times, skip }, () => {
      isCleared = true;
      for (const resume of waiting) resume();
    });
    return this.#injection(held, clear);
  }

  /** Runs any steps around matching calls. */
  around(match: Match, steps: Steps, repeats: Repeats = {}): Injection {
    return this.#add(match, steps, repeats, () => {});
  }

  /** Ends every fault. */
  clear(): void {
    for (const rule of this.#rules) rule.clear();
  }

  /** Returns the steps that apply to a call, and adds the call to the `hits` of each. */
  take(call: Call): readonly Steps[] {
    return [...this.#rules].filter((rule) => rule.take(call));
  }

  #add(match: Match, steps: Steps, { times = Infinity, skip = 0 }: Repeats, onClear: () => void): Injection {
    const hits: Call[] = [];
    let seen = 0;
    const rule: Rule = {
      ...steps,
      take(call) {
        if (hits.length >= times || !matches(match, call) || seen++ < skip) return false;
        hits.push(call);
        return true;
      },
      clear: () => {
        this.#rules.delete(rule);
        onClear();
      },
    };
    this.#rules.add(rule);
    return this.#injection(hits, rule.clear);
  }

  #injection(hits: readonly Call[], clear: () => void): Injection {
    const hit = async (count = 1): Promise<void> => {
      await until(`${count} call(s) to meet the fault`, () => hits.length >= count, { explain: this.#explain });
    };
    return { hits, hit, clear };
  }
}

function refuse(reply: FailureReply): () => never {
  return () => {
    throw new InjectedFailure(reply);
  };
}
