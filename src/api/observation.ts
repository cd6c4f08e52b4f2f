/** The provider is in the middle of a change. Nothing is applied until it has finished. */
export interface Busy {
  readonly activity: 'creating' | 'updating' | 'deleting';
  readonly message: string;
  readonly reason?: string | undefined;
}

/** The resource exists. `state` is what `diff`, `update`, `delete` and `status` are given. */
export interface Present<State> {
  readonly exists: true;
  readonly state: State;
  /** The id that the provider assigned. It is saved in the record. */
  readonly id?: string | undefined;
  /** Saved in the record, as `Receipt.notes` are. */
  readonly notes?: Readonly<Record<string, string>> | undefined;
  /**
   * What a mark on the resource says. `us` needs no adoption. `other` is a sentence that names the holder: such a
   * resource is never deleted, and is changed only under `stateward.dev/adopt`, or never if `final`.
   */
  readonly owner?: 'us' | { readonly other: string; readonly final?: boolean } | undefined;
  readonly busy?: Busy | undefined;
  /** Look again within this time, for something that is due before the next resync. */
  readonly recheckMs?: number | undefined;
}

/** Only for the provider's own not-found answer. A failed read throws. */
export interface Absent {
  readonly exists: false;
  /** Why it cannot be made yet, as a sentence: its parent is not at the provider, say. The object waits. */
  readonly blocked?: string | undefined;
  /** It ended as the spec asked, by expiry say: it is not made again, and outputs and the finalizer are removed. */
  readonly lapsed?: { readonly reason: string; readonly message: string } | undefined;
}

/** What `observe` found. A failed read is neither: it throws. */
export type Observation<State> = Present<State> | Absent;

/** One field that differs. */
export interface Change {
  /** The path in the spec, with dots: `retention.size`, `roles[0].name`. */
  readonly field: string;
  readonly from: unknown;
  readonly to: unknown;
  /** Why this change cannot be made, as a sentence. It stalls the object. */
  readonly refused?: string | undefined;
  /** Hides `from` and `to`. Fields marked `sensitive` need not say so. */
  readonly sensitive?: boolean | undefined;
}

/** What a create or an update leaves for the record. */
export interface Receipt {
  readonly id?: string | undefined;
  /** Small facts that cannot be read back, such as which version of a password was sent. Never a credential. */
  readonly notes?: Readonly<Record<string, string>> | undefined;
  /**
   * The update made only some of the changes, so the next follows at once. Without it, a change that still shows
   * is taken for a lagging read until the settle time has passed.
   */
  readonly partial?: boolean | undefined;
}

/** Why a resource that is due for deletion is not deleted. `hold` keeps the finalizer; `keep` releases it. */
export interface Objection {
  readonly verdict: 'hold' | 'keep';
  readonly reason: string;
  readonly message: string;
}
