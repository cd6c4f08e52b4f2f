import type { CallRequest } from '../../api/call.ts';
import type { Activity, CallOutcome } from '../activity.ts';
import { Failure } from '../../api/failure.ts';
import type { HttpReply, HttpRequest } from '../../api/http.ts';
import type { Provider } from '../../api/provider.ts';
import { type HttpTransport, headersOf, NoReply, urlOf } from './transport.ts';
import { Gate, type Ticket } from './gate.ts';

const DEFAULT_CONCURRENCY = 32;
const GATES_KEPT_WHEN_IDLE = 256;

/** What makes a call: either the reconcile of an object or a provider's session. */
export interface Caller {
  readonly signal: AbortSignal;
  readonly urgent: boolean;
  /** The client keeps the tickets of the caller's calls here, so that the caller can promote them after an edit. */
  readonly tickets?: Set<Ticket> | undefined;
  /** Called when a call has to wait at its gate. The promise resolves when the wait is over. */
  queued?(admitted: Promise<void>): void;
  /** Called just before a request is sent. If it throws, the request is not sent. */
  permit(mutating: boolean): void | Promise<void>;
  /** Called after each mutating request, with whether the provider may have acted on it. */
  mutated?(mayHaveActed: boolean): void;
}

/** Sends every request for one provider. It applies the provider's rate limits and asks the caller for permission. */
export class ProviderClient {
  readonly #provider: Provider;
  readonly #transport: HttpTransport;
  readonly #onActivity: (activity: Activity) => void;
  readonly #gates = new Map<string, Gate>();
  /** Idle gates are dropped when there are this many gates. It doubles with the busy ones, to keep the cost linear. */
  #sweepAt = GATES_KEPT_WHEN_IDLE;

  constructor(provider: Provider, transport: HttpTransport, onActivity: (activity: Activity) => void) {
    this.#provider = provider;
    this.#transport = transport;
    this.#onActivity = onActivity;
  }

  get depth(): number {
    return [...this.#gates.values()].reduce((sum, gate) => sum + gate.depth, 0);
  }

  async call(caller: Caller, request: HttpRequest): Promise<HttpReply> {
    const url = urlOf(request);
    const headers = headersOf(request);
    const mutating = request.method !== 'GET' && request.readOnly !== true;
    const gate = this.#gateFor(`${url.origin} ${request.account ?? ''}`);
    return throughGate(gate, caller, mutating, async (control) => {
      const startedAt = performance.now();
      const outcome = await this.#transport.send(url, headers, request, control).catch((error: unknown) => {
        return error instanceof NoReply ? error : new NoReply(String(error), false);
      });
      const status = outcome instanceof NoReply ? undefined : outcome.status;
      const ms = performance.now() - startedAt;
      this.#onActivity({ type: 'call', provider: this.#provider.name, method: request.method, status, ms });
      if (mutating) caller.mutated?.(outcome instanceof NoReply ? !outcome.neverSent : !isRefusal(outcome.status));
      if (outcome instanceof NoReply) throw Failure.retry(outcome.message);
      if (outcome.status !== 429) return outcome;
      const { retryAfterMs } = outcome;
      if (retryAfterMs !== undefined) gate.pause(retryAfterMs);
      throw Failure.retry(`${url.origin} is limiting our rate of calls (HTTP 429).`, { retryAfterMs });
    });
  }

  /** Runs a call that the kind makes with a client of its own. */
  async invoke<Result>(
    caller: Caller,
    request: CallRequest,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const { name, endpoint, account = '' } = request;
    // A kind without type checks may leave the flag out, and its call then counts as mutating.
    const mutating = request.mutating !== false;
    const gate = this.#gateFor(`${endpoint} ${account}`);
    return throughGate(gate, caller, mutating, async (control) => {
      const startedAt = performance.now();
      const report = (outcome: CallOutcome): void => {
        const ms = performance.now() - startedAt;
        this.#onActivity({ type: 'call', provider: this.#provider.name, method: name, status: undefined, outcome, ms });
        if (mutating) caller.mutated?.(outcome !== 'refused');
      };
      const result = await this.#transport.run(request, work, control).catch((error: unknown) => {
        const { refused, retryAfterMs } = error instanceof Failure ? error.options : {};
        report(error instanceof NoReply ? 'no_reply' : refused ? 'refused' : 'error');
        if (retryAfterMs !== undefined) gate.pause(retryAfterMs);
        throw error instanceof NoReply ? Failure.retry(error.message) : error;
      });
      report('ok');
      return result;
    });
  }

  #gateFor(key: string): Gate {
    let gate = this.#gates.get(key);
    if (gate) return gate;
    if (this.#gates.size >= this.#sweepAt) {
      for (const [name, other] of this.#gates) if (other.idle) this.#gates.delete(name);
      this.#sweepAt = Math.max(GATES_KEPT_WHEN_IDLE, 2 * this.#gates.size);
    }
    const { concurrency = DEFAULT_CONCURRENCY, perSecond = Infinity } = this.#provider.limits ?? {};
    gate = new Gate({ concurrency, perSecond });
    this.#gates.set(key, gate);
    return gate;
  }
}

/** Waits for the caller's turn and permission, and then sends. `control` aborts when the caller's signal does. */
async function throughGate<Result>(
  gate: Gate,
  caller: Caller,
  mutating: boolean,
  send: (control: AbortController) => Promise<Result>,
): Promise<Result> {
  caller.signal.throwIfAborted();
  const ticket = gate.enter(caller.urgent);
  const control = new AbortController();
  const abort = (): void => {
    control.abort(new Error('the operator stopped'));
    ticket.leave();
  };
  caller.signal.addEventListener('abort', abort);
  caller.tickets?.add(ticket);
  if (gate.depth > 0) caller.queued?.(ticket.admitted);
  try {
    await ticket.admitted;
    caller.signal.throwIfAborted();
    await caller.permit(mutating);
    return await send(control);
  } finally {
    caller.signal.removeEventListener('abort', abort);
    caller.tickets?.delete(ticket);
    ticket.leave();
  }
}

/**
 * Whether the status shows that the provider did not act. A 303 points to the result of a request that succeeded,
 * and 408 and 499 come from proxies that stopped waiting for the provider.
 */
function isRefusal(status: number): boolean {
  return status >= 300 && status < 500 && status !== 303 && status !== 408 && status !== 499;
}
