import http from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import type { Credentials, Lane } from './credentials.ts';
import { MAX_CONCURRENT_CALLS, openCredentials } from './credentials.ts';
import type { Call } from './errors.ts';
import { describeCall, isKubeError, KubeError, messageOf, refusalOf } from './errors.ts';
import { Turns } from './turns.ts';

/** Far above a page of the largest objects that users keep; Node cannot hold a string of twice this length. */
const MAX_REPLY_LENGTH = 256 * 2 ** 20;
const CREDENTIALS_DEADLINE_MS = 60_000;

export interface Exchange {
  readonly call: Call;
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly accept?: string | undefined;
  readonly body?: { readonly type: string; readonly value: unknown };
  readonly lane: Lane;
  /** Counted from the moment the call gets a connection, so that a long queue does not fail by itself. */
  readonly deadlineMs: number;
  readonly signal?: AbortSignal | undefined;
  /** Makes the reply a stream of JSON lines. What it throws ends the exchange. */
  readonly onLine?: (value: unknown) => void;
}

export interface Transport {
  /** Resolves with the parsed reply. */
  readonly send: (exchange: Exchange) => Promise<unknown>;
  readonly close: () => void;
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** JSON over kept-alive `node:https` connections, which costs a seventh of the generated client's CPU. */
export function openTransport(kubeconfig: string | undefined): Transport {
  const source = openCredentials(kubeconfig);
  const { protocol, hostname, port } = urlToHttpOptions(source.server);
  const prefix = source.server.pathname.replace(/\/$/, '');
  const { request } = protocol === 'https:' ? https : http;
  const cancellations = new Set<() => void>();
  // The agent has a queue too, but there each waiting call is a whole request, with a copy of the TLS settings.
  const turns = { queued: new Turns(MAX_CONCURRENT_CALLS), direct: new Turns(Infinity) };
  let isClosed = false;

  function attempt(exchange: Exchange, getCredentials: () => Promise<Credentials>): Promise<unknown> {
    const { call, method, signal, onLine, deadlineMs } = exchange;
    return new Promise((resolve, reject) => {
      let outgoing: http.ClientRequest | undefined;
      let isSettled = false;
      let timer: NodeJS.Timeout | undefined;
      let leave: (() => void) | undefined;

      function settle(): void {
        isSettled = true;
        clearTimeout(timer);
        leave?.();
        cancellations.delete(cancel);
        signal?.removeEventListener('abort', cancel);
      }
      function abandon(error: unknown): void {
        if (isSettled) return;
        settle();
        outgoing?.destroy();
        reject(error);
      }
      function fail(reason: string, cause: string): void {
        if (!isSettled) abandon(new KubeError(0, reason, `Cannot ${describeCall(call)}: ${cause}`));
      }
      function cancel(): void {
        fail('Aborted', 'the call was cancelled');
      }
      function cut(error: unknown): void {
        fail('Unreachable', `the connection to the API server at ${source.server.origin} failed (${messageOf(error)})`);
      }

      function receive(reply: http.IncomingMessage): void {
        const status = reply.statusCode ?? 0;
        const isSuccess = status >= 200 && status < 300;
        let text = '';
        reply.setEncoding('utf8').on('error', cut);
        reply.on('data', (chunk: string) => {
          let start = 0;
          if (isSuccess && onLine) {
            for (let end = chunk.indexOf('\n'); end >= 0 && !isSettled; end = chunk.indexOf('\n', start)) {
              const line = text + chunk.slice(start, end);
              text = '';
              start = end + 1;
              try {
                if (line !== '') onLine(jsonOrText(line));
              } catch (error) {
                abandon(error);
              }
            }
          }
          text += chunk.slice(start);
          if (text.length > MAX_REPLY_LENGTH) fail('BadResponse', 'the reply is larger than 256 MiB');
        });
        reply.on('end', () => {
          settle();
          if (isSuccess) resolve(jsonOrText(text));
          else reject(refusalOf(call, status, jsonOrText(text)));
        });
      }

      function start({ headers, agents }: Credentials): void {
        if (isSettled) return;
        clearTimeout(timer);
        const body = exchange.body && JSON.stringify(exchange.body.value);
        outgoing = request({
          hostname,
          port,
          method,
          path: prefix + exchange.path,
          agent: agents[exchange.lane],
          headers: {
            ...headers,
            Accept: exchange.accept ?? 'application/json',
            'User-Agent': 'stateward',
            ...(body && { 'Content-Type': exchange.body?.type, 'Content-Length': Buffer.byteLength(body) }),
          },
        });
        outgoing.once('socket', () => {
          if (isSettled) return;
          const cause = `the API server at ${source.server.origin} did not answer within ${deadlineMs / 1000} s`;
          timer = setTimeout(() => fail('DeadlineExceeded', cause), deadlineMs);
        });
        outgoing.on('error', cut).on('response', receive).end(body);
      }

      if (isClosed || signal?.aborted) return cancel();
      cancellations.add(cancel);
      signal?.addEventListener('abort', cancel);
      leave = turns[exchange.lane].take(() => {
        if (isClosed) return;
        timer = setTimeout(() => fail('BadCredentials', 'the credential plugin hangs'), CREDENTIALS_DEADLINE_MS);
        getCredentials()
          .then(start)
          .catch((error: unknown) => (isKubeError(error) ? abandon(error) : fail('BadCredentials', messageOf(error))));
      });
    });
  }

  return {
    async send(exchange) {
      let used: Credentials | undefined;
      try {
        return await attempt(exchange, async () => (used = await source.current()));
      } catch (error) {
        const rejected = used;
        if (!isKubeError(error, 'Unauthorized') || rejected === undefined) throw error;
        // The server did nothing with a call it could not authenticate, so it may go again with rotated credentials.
        return attempt(exchange, async () => {
          const renewed = await source.renew(rejected);
          const isSame = renewed.headers['Authorization'] === rejected.headers['Authorization'];
          if (isSame && renewed.agents === rejected.agents) throw error;
          return renewed;
        });
      }
    },
    close() {
      isClosed = true;
      for (const cancel of cancellations) cancel();
      source.close();
    },
  };
}
