import { refuse } from './errors.ts';
import type { Call, Link } from './operation.ts';

export interface Page {
  links: Link[];
  results: unknown[];
  totalCount?: number;
}

/** The page of `items` that the query asks for. A size above the maximum is cut down to it, without an error. */
export function pageOf<T>(call: Call, items: Iterable<T>, show: (item: T) => unknown): Page {
  const all = [...items];
  const size = Math.min(wholeNumber(call, 'itemsPerPage') || 100, call.atlas.settings.maxPageSize);
  const number = wholeNumber(call, 'pageNum') || 1;
  const link = (rel: string, to: number): Link => ({
    href: `${call.base}${call.path}?pageNum=${to}&itemsPerPage=${size}`,
    rel,
  });
  return {
    links: [
      link('self', number),
      ...(number > 1 ? [link('previous', number - 1)] : []),
      ...(number * size < all.length ? [link('next', number + 1)] : []),
    ],
    results: all.slice((number - 1) * size, number * size).map(show),
    totalCount: call.query.get('includeCount') === 'false' ? undefined : all.length,
  };
}

function wholeNumber({ query }: Call, name: string): number {
  const text = query.get(name) ?? '0';
  if (!/^\d+$/.test(text)) refuse(400, 'INVALID_QUERY_PARAMETER', `Invalid query parameter ${name} specified.`, [name]);
  return Number(text);
}
