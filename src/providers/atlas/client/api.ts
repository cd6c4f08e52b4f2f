import { z } from 'zod';
import { Failure, type Http, type HttpReply, type HttpRequest, parseBounded } from '../../../index.ts';
import { atMost, LIMITS, MIB } from '../limits.ts';
import type { Authenticator } from './authenticator.ts';
import type { Credentials } from './credentials.ts';
import { AtlasError } from './errors.ts';

/** Each operation has its own newest version of the media type. */
export type Version = '2023-01-01' | '2023-02-01' | '2024-08-05' | '2024-10-23' | '2024-11-13';

export interface Route {
  /** Below `/api/atlas/v2`, built with `path`. */
  readonly path: string;
  /** 2023-01-01 when left out. */
  readonly version?: Version;
}

const PAGE_SIZE = 500;

/** The Admin API v2, as one set of credentials sees it. Any reply but a 2xx throws an `AtlasError`. */
export interface Api {
  readonly get: <Body>(route: Route, schema: z.ZodType<Body>) => Promise<Body>;
  /** Every page. */
  readonly list: <Item>(route: Route, item: z.ZodType<Item>) => Promise<Item[]>;
  /** Returns the reply's body unparsed, since a change has happened whatever that holds. */
  readonly send: (method: Exclude<HttpRequest['method'], 'GET'>, route: Route, json?: unknown) => Promise<unknown>;
}

function bodyOf<Body>(route: Route, reply: HttpReply, schema: z.ZodType<Body>): Body {
  const parsed = parseBounded(schema, reply.json);
  if (parsed.valid) return parsed.value;
  throw Failure.retry(`The answer to GET ${route.path} was not understood (${parsed.problem}).`);
}

export function createApi(
  { endpoint, authenticator }: { readonly endpoint: string; readonly authenticator: Authenticator },
  http: Http,
  credentials: Credentials,
): Api {
  async function call(method: HttpRequest['method'], route: Route, json?: unknown): Promise<HttpReply> {
    const mediaType = `application/vnd.atlas.${route.version ?? '2023-01-01'}+json`;
    const reply = await authenticator.send(http, credentials, {
      method,
      url: `${endpoint}/api/atlas/v2${route.path}`,
      headers: { accept: mediaType, ...(json !== undefined && { 'content-type': mediaType }) },
      json,
    });
    // Atlas answers in JSON or with no body. A 200 with anything else is, say, a proxy's sign-in page.
    if (!reply.ok || (reply.json === undefined && reply.text.trim() !== ''))
      throw new AtlasError(`${method} ${route.path}`, reply, credentials);
    return reply;
  }

  const get: Api['get'] = async (route, schema) => bodyOf(route, await call('GET', route), schema);

  const list: Api['list'] = async (route, item) => {
    const pageSchema = z.object({ results: atMost(PAGE_SIZE, z.array(item)), totalCount: z.number().optional() });
    const items = [];
    let size = 0;
    for (let page = 1; page <= LIMITS.pages && size <= LIMITS.listMiB * MIB; page += 1) {
      const paged = { ...route, path: `${route.path}?itemsPerPage=${PAGE_SIZE}&pageNum=${page}` };
      const reply = await call('GET', paged);
      size += reply.text.length;
      const { results, totalCount } = bodyOf(paged, reply, pageSchema);
      items.push(...results);
      const isLast = totalCount === undefined ? results.length < PAGE_SIZE : items.length >= totalCount;
      if (isLast || results.length === 0) return items;
    }
    throw Failure.retry(`Atlas lists more than ${LIMITS.pages} pages or ${LIMITS.listMiB} MiB under ${route.path}.`);
  };

  return { get, list, send: async (method, route, json) => (await call(method, route, json)).json };
}

/** Atlas writes "nothing" as null or by leaving the field out. */
export function maybe<Value>(schema: z.ZodType<Value>): z.ZodOptional<z.ZodType<Value | undefined>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

export function many<Item>(item: z.ZodType<Item>, limit = Infinity): z.ZodType<Item[]> {
  return atMost(limit, z.array(item))
    .nullish()
    .transform((items) => items ?? []);
}
