import type { Dispatcher } from 'undici';
import { throughProxy } from '../network/proxy.ts';
import { parseRetryAfter } from '../network/retry-after.ts';
import { type PoolName, MAX_CONCURRENT_CALLS } from './connections.ts';
import { type Credentials, openCredentials } from './credentials.ts';
import type { Call } from './errors.ts';
import { PLUGIN_DEADLINE_MS } from './exec-plugin.ts';
import type { ClusterChoice } from './kubeconfig.ts';
import { describeCall, isKubeError, KubeError, messageOf, refusalOf } from './errors.ts';
import { LineBuffer } from './lines.ts';
import { Semaphore } from './semaphore.ts';

/** A read that is told to come back later is sent again this many times, as in client-go. */
const MAX_RETRIES = 10;
const RETRY_WAIT_MS = { default: 1000, max: 60_000 };
const abandoned = new Error('The call was given up');

export interface ApiRequest {
  readonly call: Call;
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly accept?: string | undefined;
  readonly body?: { readonly type: string; readonly value: unknown };
  readonly pool: PoolName;
  /** The deadline starts when the call leaves the queue, so that waiting in a long queue does not make it fail. */
  readonly deadlineMs: number;
  /** For a stream, the limit applies to each line. */
  readonly maxReplyBytes: number;
  readonly signal?: AbortSignal | undefined;
  /** If given, the reply is read as a stream of JSON lines. An error that it throws ends the request. */
  readonly onLine?: (value: unknown) => void;
}

export interface Transport {
  /** Resolves with the parsed reply. */
  readonly send: (request: ApiRequest) => Promise<unknown>;
  readonly close: () => void;
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** How long to wait before a failed read is sent again, or `undefined` if the server did not ask for that. */
function retryWaitMs(error: unknown): number | undefined {
  if (!isKubeError(error)) return undefined;
  const { status, retryAfterMs } = error;
  const isAsked = status === 429 || (status === 503 && retryAfterMs !== undefined);
  return isAsked ? Math.min(retryAfterMs ?? RETRY_WAIT_MS.default, RETRY_WAIT_MS.max) : undefined;
}

/** Sends JSON requests over kept-alive connections. This takes far less CPU than client-node's generated client. */
export function openTransport(choice: ClusterChoice): Transport {
  const source = openCredentials(choice);
  const { origin } = source.server;
  const server = origin + throughProxy(source.proxy);
  const prefix = source.server.pathname.replace(/\/$/, '');
  const cancellations = new Set<() => void>();
  const semaphores = { queued: new Semaphore(MAX_CONCURRENT_CALLS), direct: new Semaphore(Infinity) };
  let isClosed = false;

  function attempt(request: ApiRequest, getCredentials: () => Promise<Credentials>): Promise<unknown> {
    const { call, method, signal, onLine, deadlineMs, maxReplyBytes } = request;
    return new Promise((resolve, reject) => {
      let inFlight: Dispatcher.DispatchController | undefined;
      let isSettled = false;
      let timer: NodeJS.Timeout | undefined;
      let releaseSlot: (() => void) | undefined;

      function settle(): void {
        isSettled = true;
        clearTimeout(timer);
        releaseSlot?.();
        cancellations.delete(cancel);
        signal?.removeEventListener('abort', cancel);
      }
      function abandon(error: unknown): void {
        if (isSettled) return;
        settle();
        inFlight?.abort(abandoned);
        reject(error);
      }
      function fail(reason: string, cause: string): void {
        if (!isSettled) abandon(new KubeError(0, reason, `Cannot ${describeCall(call)}: ${cause}`));
      }
      function cancel(): void {
        fail('Aborted', 'the call was cancelled');
      }
      function failUnreachable(error: unknown): void {
        fail('Unreachable', `the connection to the API server at ${server} failed (${messageOf(error)})`);
      }

      function receiver(): Dispatcher.DispatchHandler {
        const reply = new LineBuffer();
        let status = 0;
        let retryAfterMs: number | undefined;
        const isSuccess = (): boolean => status >= 200 && status < 300;
        return {
          onRequestStart(controller) {
            inFlight = controller;
            // A request that was cancelled while it waited for a connection must not be sent now.
            if (isSettled) controller.abort(abandoned);
          },
          onResponseStart(_controller, received, headers) {
            status = received;
            retryAfterMs = parseRetryAfter(headers['retry-after']?.toString() ?? null);
          },
          onResponseData(_controller, chunk) {
            if (!onLine || !isSuccess()) reply.keep(chunk);
            else {
              try {
                for (const line of reply.split(chunk)) if (!isSettled) onLine(jsonOrText(line));
              } catch (error) {
                abandon(error);
              }
            }
            if (reply.size > maxReplyBytes)
              fail('ReplyTooLarge', `the reply is larger than ${maxReplyBytes / 2 ** 20} MiB`);
          },
          onResponseEnd() {
            settle();
            const value = jsonOrText(reply.take());
            if (isSuccess()) resolve(value);
            else reject(refusalOf(call, status, value, retryAfterMs));
          },
          onResponseError: (_controller, error) => failUnreachable(error),
        };
      }

      function start({ headers, pools }: Credentials): void {
        if (isSettled) return;
        clearTimeout(timer);
        const onDeadline = (): void =>
          fail('DeadlineExceeded', `the API server at ${server} did not answer within ${deadlineMs / 1000} s`);
        timer = setTimeout(onDeadline, deadlineMs);
        const { accept = 'application/json', body, pool, path } = request;
        const all = { Accept: accept, 'User-Agent': 'stateward', 'Content-Type': body?.type, ...headers };
        const options = { origin, method, path: prefix + path, headers: all, body: body && JSON.stringify(body.value) };
        // undici would close the connection after a DELETE that has a body.
        pools[pool].dispatch({ ...options, reset: false }, receiver());
      }

      if (isClosed || signal?.aborted) return cancel();
      cancellations.add(cancel);
      signal?.addEventListener('abort', cancel);
      releaseSlot = semaphores[request.pool].acquire(() => {
        if (isClosed) return;
        timer = setTimeout(() => fail('BadCredentials', 'the credential plugin hangs'), PLUGIN_DEADLINE_MS);
        getCredentials()
          .then(start)
          .catch((error: unknown) => (isKubeError(error) ? abandon(error) : fail('BadCredentials', messageOf(error))));
      });
    });
  }

  async function sendAuthenticated(request: ApiRequest): Promise<unknown> {
    let used: Credentials | undefined;
    try {
      return await attempt(request, async () => (used = await source.current()));
    } catch (error) {
      const rejected = used;
      if (!isKubeError(error, 'Unauthorized') || rejected === undefined) throw error;
      // The server did not act on a call that it could not authenticate, so the call can be repeated with new
      // credentials.
      return attempt(request, async () => {
        const renewed = await source.renew(rejected);
        const isSame = renewed.headers['Authorization'] === rejected.headers['Authorization'];
        if (isSame && renewed.pools === rejected.pools) throw error;
        return renewed;
      });
    }
  }

  /** Ends early when the call is cancelled or the transport is closed. The next attempt then fails as `Aborted`. */
  function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(end, ms);
      function end(): void {
        clearTimeout(timer);
        cancellations.delete(end);
        signal?.removeEventListener('abort', end);
        resolve();
      }
      cancellations.add(end);
      signal?.addEventListener('abort', end);
      if (isClosed || signal?.aborted) end();
    });
  }

  return {
    async send(request) {
      for (let retries = 0; ; retries += 1) {
        try {
          return await sendAuthenticated(request);
        } catch (error) {
          // Only the caller may repeat a write, because the replica may lose its Lease during the wait.
          const waitMs = request.method === 'GET' && retries < MAX_RETRIES ? retryWaitMs(error) : undefined;
          if (waitMs === undefined) throw error;
          await pause(waitMs, request.signal);
        }
      }
    },
    close() {
      isClosed = true;
      for (const cancel of cancellations) cancel();
      source.close();
    },
  };
}
