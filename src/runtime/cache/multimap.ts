const NONE: ReadonlySet<never> = new Set();

/** Sets of values by key. Most keys have one value, which is stored without a `Set` to save 200 bytes. */
export class Multimap<Value extends object | string> {
  readonly #single = new Map<string, Value>();
  readonly #sets = new Map<string, Set<Value>>();

  get(key: string): ReadonlySet<Value> {
    const single = this.#single.get(key);
    return single === undefined ? (this.#sets.get(key) ?? NONE) : new Set([single]);
  }

  has(key: string): boolean {
    return this.#single.has(key) || this.#sets.has(key);
  }

  /** Returns whether the value is new under the key. */
  add(key: string, value: Value): boolean {
    const set = this.#sets.get(key);
    if (set) return set.size < set.add(value).size;
    const single = this.#single.get(key);
    if (single === value) return false;
    if (single === undefined) this.#single.set(key, value);
    else {
      this.#single.delete(key);
      this.#sets.set(key, new Set([single, value]));
    }
    return true;
  }

  delete(key: string, value: Value): void {
    const set = this.#sets.get(key);
    if (set?.delete(value) && set.size === 0) this.#sets.delete(key);
    if (this.#single.get(key) === value) this.#single.delete(key);
  }
}
