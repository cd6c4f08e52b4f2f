import { qualifiedName } from './resources.ts';
import type { ResourceType } from './types.ts';

const SHRINK_FACTOR = 8;

/**
 * How many objects of each type to ask for in one page. The API server limits a page only by its number of objects,
 * so a page of large objects can be too large to read. The size drops after such a page, and doubles after a good one.
 */
export class PageSizes {
  readonly #sizes = new Map<string, number>();

  /** Returns the page size to ask for, which is never more than `wanted`. */
  limitFor(type: ResourceType, wanted: number): number {
    return Math.min(wanted, this.#sizes.get(qualifiedName(type)) ?? wanted);
  }

  shrink(type: ResourceType, failedLimit: number): void {
    this.#sizes.set(qualifiedName(type), Math.ceil(failedLimit / SHRINK_FACTOR));
  }

  grow(type: ResourceType, goodLimit: number): void {
    const name = qualifiedName(type);
    if (this.#sizes.get(name) === goodLimit) this.#sizes.set(name, goodLimit * 2);
  }
}
