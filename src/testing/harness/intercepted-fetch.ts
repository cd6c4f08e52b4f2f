import { createHash } from 'node:crypto';
import { matches, type Match, type ProviderCall } from './calls.ts';
import { InjectedFailure } from './faults.ts';
import type { ReadLag, StoredReply } from './read-lag.ts';
import type { Interceptor } from './interceptor.ts';

export interface FetchInterception {
  readonly interceptor: Interceptor;
  readonly lag: ReadLag;
  readonly fetch: typeof fetch;
  readonly readOnly: Match | undefined;
}

/** Longer replies are only streamed, so that size limits can be tested. */
const LONGEST_STORED_REPLY = 1 << 20;

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const replay = ({ status, headers, body }: StoredReply): Response =>
  new Response(body.byteLength === 0 ? null : body, { status, headers });

const digestOf = ({ status, body }: StoredReply): string =>
  createHash('sha256').update(`${status} `).update(new Uint8Array(body)).digest('hex');

/** Streams a body to the caller, and also keeps a copy if it is no longer than the limit. */
function copying(response: Response, keep: (reply: StoredReply) => void): Response {
  const { status, headers, body } = response;
  if (body === null) return response;
  const chunks: Uint8Array[] = [];
  let length = 0;
  const copier = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      length += chunk.byteLength;
      if (length <= LONGEST_STORED_REPLY) chunks.push(chunk);
      controller.enqueue(chunk);
    },
    flush() {
      if (length <= LONGEST_STORED_REPLY) keep({ status, headers, body: new Uint8Array(Buffer.concat(chunks)).buffer });
    },
  });
  return new Response(body.pipeThrough(copier), { status, headers });
}

/** Returns a `fetch` that logs each call and injects faults into it. */
export function interceptFetch({ interceptor, lag, fetch: send, readOnly }: FetchInterception): typeof fetch {
  return async (input, init) => {
    const request = input instanceof Request && init?.body === undefined ? input : new Request(input, init);
    const { url } = request;
    const { method = request.method, headers = request.headers, redirect = request.redirect } = init ?? {};
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const bytes = Buffer.from(request.body === null ? new ArrayBuffer(0) : await request.arrayBuffer());
    const text = bytes.toString();
    const path = new URL(url).pathname;
    const seen = { to: 'provider', method, url, path, text, body: parse(text), label: `${method} ${path}` } as const;
    const read: ProviderCall = { ...seen, index: interceptor.calls.length, write: false, outcome: 'sent' };
    const isRead = method === 'GET' || method === 'HEAD' || (readOnly !== undefined && matches(readOnly, read));
    const call: ProviderCall = { ...read, write: !isRead };
    const remember = (reply: StoredReply): void => {
      if (lag.remember(url, reply)) call.replyDigest = digestOf(reply);
    };
    try {
      return await interceptor.intercept(call, signal, async (sending) => {
        const stale = method === 'GET' ? lag.recall(url) : undefined;
        if (stale) {
          Object.assign(call, { outcome: 'stale', status: stale.status, replyDigest: digestOf(stale) });
          return replay(stale);
        }
        if (call.write) lag.noteWrite();
        const response = await send(url, {
          ...init,
          method,
          headers,
          redirect,
          body: bytes.length === 0 ? null : bytes,
          // The caller's signal also covers the body, which is read after the interceptor has finished with the call.
          signal: isRead && signal ? AbortSignal.any([sending, signal]) : sending,
        });
        call.status = response.status;
        const isShort = Number(response.headers.get('content-length') ?? Infinity) <= LONGEST_STORED_REPLY;
        if (method === 'GET' && !isShort) return copying(response, remember);
        const reply = { status: response.status, headers: response.headers, body: await response.arrayBuffer() };
        if (method === 'GET') remember(reply);
        return replay(reply);
      });
    } catch (error) {
      if (!(error instanceof InjectedFailure)) throw error;
      const { status, headers: given, body = { message: error.message, errors: [error.message] } } = error.reply;
      if (status !== undefined) {
        const head = { status, headers: given ?? {} };
        return error.reply.text === undefined ? Response.json(body, head) : new Response(error.reply.text, head);
      }
      throw new TypeError('fetch failed', { cause: Object.assign(new Error(error.message), { code: 'ECONNRESET' }) });
    }
  };
}
