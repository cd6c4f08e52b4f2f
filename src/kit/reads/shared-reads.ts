import type { BaseContext } from '../../api/index.ts';

/** One object, as far as sharing needs to know it. Its `http` stays the same for life, and so stands for it. */
export type Reader = Pick<BaseContext<unknown, unknown>, 'http' | 'metadata'>;

/** A sort of read, such as "the clusters of a project". Define it once, beside the code that asks it. */
export class SharedQuery<Value> {
  readonly maxAgeMs: number;
  /** Whether one object may be given the same answer twice. */
  readonly repeats: boolean;
  readonly #bySession = new WeakMap<SharedReads, Map<string, Answer<Value>>>();

  constructor({ maxAgeMs = 5000, repeats = false } = {}) {
    this.maxAgeMs = maxAgeMs;
    this.repeats = repeats;
  }

  answersIn(session: SharedReads): Map<string, Answer<Value>> {
    const answers = this.#bySession.get(session) ?? new Map<string, Answer<Value>>();
    this.#bySession.set(session, answers);
    return answers;
  }
}

interface Answer<Value> {
  readonly value: Promise<Value>;
  readonly startedAt: number;
  readonly version: string;
  readonly readers: WeakSet<object>;
}

/**
 * Lets objects that look at the same thing at about the same time make one call. An object is never given an answer
 * that it has had before, or one asked for before its own last write or edit, so sharing cannot hide a change from it
 * for longer than one look. Make one in a provider's `open`.
 */
export class SharedReads {
  /** Counts reads and writes, which orders them without a clock. */
  #now = 0;
  readonly #readers = new WeakMap<object, { request: string; notBefore: number }>();

  /**
   * `key` names the subject and must cover the credentials. `version` stands for what the caller knows of the subject:
   * an answer from another version is not used. `ask` should use the host's `http`, which outlives the caller.
   */
  read<Value>(
    reader: Reader,
    query: SharedQuery<Value>,
    { key, version = '' }: { readonly key: string; readonly version?: string | undefined },
    ask: () => Promise<Value>,
  ): Promise<Value> {
    const answers = query.answersIn(this);
    const { notBefore } = this.#stateOf(reader);
    const known = answers.get(key);
    const isNews = known !== undefined && known.startedAt > notBefore && !known.readers.has(reader.http);
    if (known?.version === version && (isNews || query.repeats)) {
      known.readers.add(reader.http);
      return known.value;
    }

    const answer = { value: ask(), startedAt: ++this.#now, version, readers: new WeakSet([reader.http]) };
    const forget = (): void => {
      if (answers.get(key) === answer) answers.delete(key);
    };
    answers.set(key, answer);
    answer.value.then((value) => (value === undefined ? forget() : setTimeout(forget, query.maxAgeMs).unref()), forget);
    return answer.value;
  }

  /** Runs a write, after which the object gets only answers that can show it. */
  async writing<Result>(reader: Reader, write: Promise<Result>): Promise<Result> {
    try {
      return await write;
    } finally {
      this.#stateOf(reader).notBefore = ++this.#now;
    }
  }

  #stateOf({ http, metadata }: Reader): { request: string; notBefore: number } {
    const request = `${metadata.generation}/${metadata.annotations?.['stateward.dev/reconcile-at']}`;
    const known = this.#readers.get(http);
    if (known?.request === request) return known;
    const state = { request, notBefore: known === undefined ? 0 : ++this.#now };
    this.#readers.set(http, state);
    return state;
  }
}
