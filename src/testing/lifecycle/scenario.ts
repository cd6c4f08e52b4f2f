export const FAMILIES = ['world', 'company', 'crash', 'failure', 'doubt', 'watch'] as const;

export type Family = (typeof FAMILIES)[number];

/** One run against the real servers, in a namespace of its own. */
export interface Scenario {
  readonly name: string;
  /** For a world path, its length. */
  readonly steps?: number;
  /** Rejects with a `Violation` when a guarantee is broken. */
  readonly run: () => Promise<void>;
}
