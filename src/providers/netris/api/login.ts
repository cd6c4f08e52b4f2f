import { Failure, type Host, type Http, type HttpReply, type HttpRequest } from '../../../index.ts';
import { isInconclusive, type Outcome, outcomeOf, type Rejected } from './reply.ts';

/** A refused login answers for everyone this long, so that many objects do not get the account locked. */
const refusalLastsMs = 1000;

export interface Account {
  /** Without a trailing slash. */
  readonly url: string;
  readonly login: string;
  readonly password: string;
  readonly insecure: boolean;
}

export interface Call extends Pick<HttpRequest, 'method' | 'json' | 'maxReplyBytes' | 'readOnly'> {
  readonly path: string;
}

interface Ticket {
  readonly cookie: Promise<string>;
  refusedAt?: number;
  check?: Promise<boolean> | undefined;
}

/** The one Netris session that all objects share. */
export class Login {
  readonly #account: Account;
  readonly #host: Pick<Host<unknown>, 'http' | 'conceal'>;
  #ticket: Ticket | undefined;

  constructor(account: Account, host: Pick<Host<unknown>, 'http' | 'conceal'>) {
    this.#account = account;
    this.#host = host;
  }

  /** Makes a call in the session. If that had expired, it is renewed, and a call that had no effect is repeated once. */
  async send(http: Http, call: Call): Promise<Outcome> {
    const ticket = this.#currentTicket();
    const outcome = await this.#sendWith(ticket, http, call);
    if (outcome.ok || !(await this.#hasExpired(ticket, outcome))) return outcome;
    if (this.#ticket === ticket) this.#ticket = undefined;
    return outcome.refused || call.method === 'GET' ? this.#sendWith(this.#currentTicket(), http, call) : outcome;
  }

  async #sendWith(ticket: Ticket, http: Http, call: Call): Promise<Outcome> {
    return outcomeOf(call.method, await this.#request(http, call, { cookie: await ticket.cookie }));
  }

  #request(http: Http, { path, ...call }: Call, headers?: Record<string, string>): Promise<HttpReply> {
    const { url, login, insecure } = this.#account;
    return http({ ...call, url: url + path, headers, account: login, tls: insecure ? { insecure } : undefined });
  }

  /** How Netris answers an expired session is unknown, so any other refusal is followed by asking it. */
  async #hasExpired(ticket: Ticket, { code }: Rejected): Promise<boolean> {
    if (code === 404 || isInconclusive(code)) return false;
    if (code === 401 || ticket !== this.#ticket) return true;
    ticket.check ??= this.#sendWith(ticket, this.#host.http, { method: 'GET', path: '/api/auth' })
      .then(
        (outcome) => !outcome.ok && outcome.code !== 404 && !isInconclusive(outcome.code),
        () => false,
      )
      .finally(() => {
        ticket.check = undefined;
      });
    return ticket.check;
  }

  #currentTicket(): Ticket {
    const refusedAt = this.#ticket?.refusedAt;
    if (refusedAt !== undefined && performance.now() - refusedAt >= refusalLastsMs) this.#ticket = undefined;
    this.#ticket ??= this.#logIn();
    return this.#ticket;
  }

  #logIn(): Ticket {
    const { login, password } = this.#account;
    const json = { user: login, password, auth_scheme_id: 1 };
    const ticket: Ticket = {
      cookie: this.#request(this.#host.http, { method: 'POST', path: '/api/auth', json, readOnly: true }).then(
        (reply) => this.#cookieFrom(reply, ticket),
        (error: unknown) => {
          this.#ticket = undefined;
          throw error;
        },
      ),
    };
    return ticket;
  }

  #cookieFrom(reply: HttpReply, ticket: Ticket): string {
    const cookies = reply.headers.getSetCookie().map((line) => line.replace(/;.*/s, '').trim());
    const sessionId = cookies.find((cookie) => cookie.startsWith('connect.sid='))?.replace('connect.sid=', '');
    if (sessionId) this.#host.conceal(sessionId);
    // A login is judged as a read is: by its status, unless the envelope says no.
    const outcome = outcomeOf('GET', reply);
    if (sessionId && (outcome.ok || (reply.ok && !outcome.refused))) return cookies.join('; ');

    ticket.refusedAt = performance.now();
    const problem = outcome.ok ? 'no session cookie' : outcome.problem;
    const isProxyFailure = !outcome.ok && !outcome.saysNo && isInconclusive(outcome.code);
    const advice = isProxyFailure ? '' : ' Check CONTROLLER_LOGIN and CONTROLLER_PASSWORD.';
    throw Failure.retry(`Netris answered the login of "${this.#account.login}" with ${problem}.${advice}`, {
      reason: 'LoginFailed',
    });
  }
}
