/**
 * The five operations on a collection of resources, for any simulator. A simulator says where the resources are stored
 * and how it refuses, and lists the operations in its own route table, with its own statuses and envelopes.
 */
export interface CollectionRules<Call, Stored> {
  /** The stored resources that the call may see, such as those of its project. It refuses a missing parent. */
  readonly store: (call: Call) => Map<string, Stored>;
  /** The key in the call's path. */
  readonly keyIn: (call: Call) => string;
  /** Refuses a call for a resource that does not exist. */
  readonly missing: (key: string, call: Call) => never;
  /** Parses a create strictly, and gives the new resource with its key and its server-side defaults. */
  readonly parse: (call: Call) => readonly [key: string, resource: Stored];
  /** Refuses a create for a key that is in use, or gives what to store instead. */
  readonly taken: (key: string, existing: Stored, given: Stored) => Stored;
  /** Parses an update strictly, and gives the resource as it then is. By default, what `parse` gives replaces it. */
  readonly change?: (call: Call, existing: Stored) => Stored;
  /** Refuses a deletion, or deletes what goes with the resource. */
  readonly beforeRemove?: (call: Call, existing: Stored) => void;
}

/** Each operation gives the stored resource, for the route to show. A refused call stores nothing. */
export interface Collection<Call, Stored> {
  readonly list: (call: Call) => Stored[];
  readonly read: (call: Call) => Stored;
  readonly create: (call: Call) => Stored;
  readonly update: (call: Call) => Stored;
  readonly remove: (call: Call) => Stored;
}

export function collection<Call, Stored>(rules: CollectionRules<Call, Stored>): Collection<Call, Stored> {
  const { store, keyIn, missing, parse, taken, change = (call) => parse(call)[1], beforeRemove } = rules;
  const read = (call: Call): Stored => store(call).get(keyIn(call)) ?? missing(keyIn(call), call);
  return {
    list: (call) => [...store(call).values()],
    read,
    create(call) {
      const resources = store(call);
      const [key, given] = parse(call);
      const existing = resources.get(key);
      const created = existing === undefined ? given : taken(key, existing, given);
      resources.set(key, created);
      return created;
    },
    update(call) {
      const changed = change(call, read(call));
      store(call).set(keyIn(call), changed);
      return changed;
    },
    remove(call) {
      const existing = read(call);
      beforeRemove?.(call, existing);
      store(call).delete(keyIn(call));
      return existing;
    },
  };
}

/** An operation as a route's handler, which answers with this status and what `show` makes of the result. */
export function answering<Call, Result>(
  status: number,
  operation: (call: Call) => Result,
  show: (result: Result, call: Call) => unknown = (result) => (status === 204 ? undefined : result),
): (call: Call) => { status: number; body: unknown } {
  return (call) => ({ status, body: show(operation(call), call) });
}
