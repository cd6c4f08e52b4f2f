import type { z } from 'zod';
import { Failure } from '../../api/index.ts';

type PageQuery = Readonly<Record<string, string | number>>;

/** One page of a list. Besides the items, give what the provider says about the rest. */
export interface Page<Item> {
  readonly items: readonly Item[];
  /** The number of items on all pages. */
  readonly total?: number | undefined;
  /** The cursor of the next page. */
  readonly next?: string | undefined;
}

/** How a provider pages its lists: by number or by cursor. */
export interface Paging {
  /** The query for a page. Pages count from 1, and `cursor` is the `next` of the page before. */
  query(page: number, cursor: string | undefined): PageQuery;
  /** The schema of one page of such items. */
  page<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>>;
  /** For pages by number: the size that `query` asks for. Without a `total`, the first shorter page is the last. */
  readonly size?: number;
  /** A list with more pages fails. 1,000 by default. */
  readonly maxPages?: number;
  /** A list whose replies are larger together fails. 256 by default. */
  readonly maxMiB?: number;
}

function isLast({ size }: Paging, { items, total, next }: Page<unknown>, count: number): boolean {
  if (next) return false;
  if (size === undefined || items.length === 0) return true;
  return total === undefined ? items.length < size : count >= total;
}

/** Reads pages until the last. A list that never ends is a failure, because part of a list proves nothing absent. */
export async function allPages<Item>(
  paging: Paging,
  path: string,
  read: (query: PageQuery) => Promise<{ readonly body: Page<Item>; readonly size: number }>,
): Promise<Item[]> {
  const { maxPages = 1000, maxMiB = 256 } = paging;
  const items: Item[] = [];
  let bytes = 0;
  let cursor: string | undefined;
  for (let page = 1; page <= maxPages && bytes <= maxMiB * 1024 * 1024; page += 1) {
    const { body, size } = await read(paging.query(page, cursor));
    for (const item of body.items) items.push(item);
    if (isLast(paging, body, items.length)) return items;
    bytes += size;
    cursor = body.next;
  }
  throw Failure.retry(`The provider lists more than ${maxPages} pages or ${maxMiB} MiB under ${path}.`);
}
