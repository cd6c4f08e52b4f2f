import type { Activity } from '../activity.ts';
import { Failure } from '../../api/failure.ts';
import type { HttpReply, HttpRequest } from '../../api/http.ts';
import type { Provider } from '../../api/provider.ts';
import { type Exchange, headersOf, NoReply, urlOf } from './exchange.ts';
import { Gate, type Ticket } from './gate.ts';

const DEFAULT_CONCURRENCY = 32;
const GATES_KEPT_WHEN_IDLE = 256;

/** Whoever makes a call: an object, or a provider's session. */
export interface Caller {
  readonly signal: AbortSignal;
  readonly urgent: boolean;
  /** Its calls at the gates, so that an edit can move them ahead. */
  readonly tickets?: Set<Ticket> | undefined;
  /** Told when one of its calls must wait for its turn. */
  queued?(turn: Promise<void>): void;
  /** Asked at the last moment before a request is sent. It throws to refuse. */
  permit(mutating: boolean): void;
  /** Told of each mutating request that was permitted: whether the provider may have acted on it. */
  mutated?(mayHaveActed: boolean): void;
}

/** The way to one provider: its gates, and the rules that every call passes. */
export class ProviderLine {
  readonly #provider: Provider;
  readonly #exchange: Exchange;
  readonly #tell: (activity: Activity) => void;
  readonly #gates = new Map<string, Gate>();

  constructor(provider: Provider, exchange: Exchange, tell: (activity: Activity) => void) {
    this.#provider = provider;
    this.#exchange = exchange;
    this.#tell = tell;
  }

  get depth(): number {
    return [...this.#gates.values()].reduce((sum, gate) => sum + gate.depth, 0);
  }

  async call(caller: Caller, request: HttpRequest): Promise<HttpReply> {
    const url = urlOf(request);
    const headers = headersOf(request);
    const mutating = request.method !== 'GET' && request.readOnly !== true;
    caller.signal.throwIfAborted();
    const gate = this.#gateFor(`${url.origin} ${request.account ?? ''}`);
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
      caller.permit(mutating);
      const startedAt = performance.now();
      const outcome = await this.#exchange.send(url, headers, request, control).catch((error: unknown) => {
        return error instanceof NoReply ? error : new NoReply(String(error), false);
      });
      const status = outcome instanceof NoReply ? undefined : outcome.status;
      const ms = performance.now() - startedAt;
      this.#tell({ type: 'call', provider: this.#provider.name, method: request.method, status, ms });
      if (mutating) caller.mutated?.(outcome instanceof NoReply ? !outcome.neverSent : !isRefusal(outcome.status));
      if (outcome instanceof NoReply) throw Failure.retry(outcome.message);
      if (outcome.status !== 429) return outcome;
      const { retryAfterMs } = outcome;
      if (retryAfterMs !== undefined) gate.pause(retryAfterMs);
      throw Failure.retry(`${url.origin} is limiting our rate of calls (HTTP 429).`, { retryAfterMs });
    } finally {
      caller.signal.removeEventListener('abort', abort);
      caller.tickets?.delete(ticket);
      ticket.leave();
    }
  }

  #gateFor(key: string): Gate {
    let gate = this.#gates.get(key);
    if (gate) return gate;
    if (this.#gates.size >= GATES_KEPT_WHEN_IDLE) {
      for (const [name, other] of this.#gates) if (other.idle) this.#gates.delete(name);
    }
    const { concurrency = DEFAULT_CONCURRENCY, perSecond = Infinity } = this.#provider.limits ?? {};
    gate = new Gate({ concurrency, perSecond });
    this.#gates.set(key, gate);
    return gate;
  }
}

/** 303 says "done, see there", and 408 and 499 come from proxies that gave up waiting. */
function isRefusal(status: number): boolean {
  return status >= 300 && status < 500 && status !== 303 && status !== 408 && status !== 499;
}
