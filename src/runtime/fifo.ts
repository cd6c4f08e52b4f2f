/** First in, first out, without the cost of shifting a long array. */
export class Fifo<Item> {
  #incoming: Item[] = [];
  /** The oldest is last. */
  #outgoing: Item[] = [];

  get isEmpty(): boolean {
    return this.#incoming.length + this.#outgoing.length === 0;
  }

  push(item: Item): void {
    this.#incoming.push(item);
  }

  shift(): Item | undefined {
    if (this.#outgoing.length === 0) [this.#outgoing, this.#incoming] = [this.#incoming.toReversed(), []];
    return this.#outgoing.pop();
  }

  clear(): void {
    [this.#outgoing, this.#incoming] = [[], []];
  }
}
