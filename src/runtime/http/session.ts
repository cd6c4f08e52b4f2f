import type { Logger } from 'pino';
import type { Activity } from '../activity.ts';
import type { Provider } from '../../api/provider.ts';
import { parse, survey } from '../schema.ts';
import type { Exchange } from './exchange.ts';
import { type Caller, ProviderLine } from './line.ts';

/** Session tokens are replaced as they expire, so only the latest are worth hiding. */
const MAX_OBTAINED_CREDENTIALS = 1000;

interface Surroundings {
  readonly exchange: Exchange;
  readonly tell: (activity: Activity) => void;
  readonly log: Logger;
  readonly signal: AbortSignal;
  readonly installation: () => string;
}

/** One provider, as one operator runs it. */
export class ProviderSession {
  readonly settings: unknown;
  readonly line: ProviderLine;
  readonly #provider: Provider;
  readonly #surroundings: Surroundings;
  readonly #configured: readonly string[];
  readonly #obtained = new Set<string>();
  #opened: { readonly shared: unknown } | undefined;

  /** Throws when the settings are invalid. */
  constructor(provider: Provider, settings: unknown, surroundings: Surroundings) {
    const parsed = parse(provider.settings, settings ?? {}, provider.name);
    if (!parsed.valid) throw new Error(`Invalid settings: ${parsed.problem}`);
    this.settings = parsed.value;
    this.line = new ProviderLine(provider, surroundings.exchange, surroundings.tell);
    this.#provider = provider;
    this.#surroundings = surroundings;
    this.#configured = survey(provider.settings, settings).credentials;
  }

  /** What the provider's `open` returned. */
  get shared(): unknown {
    this.#opened ??= { shared: this.#open() };
    return this.#opened.shared;
  }

  get credentials(): readonly string[] {
    return [...this.#configured, ...this.#obtained];
  }

  #open(): unknown {
    const { signal, log, installation } = this.#surroundings;
    const { name } = this.#provider;
    const caller: Caller = {
      signal,
      urgent: true,
      permit(mutating) {
        if (mutating) throw new Error(`The ${name} session made a mutating call. Only a kind's own steps may.`);
      },
    };
    return this.#provider.open({
      settings: this.settings,
      installation: installation(),
      http: (request) => this.line.call(caller, request),
      conceal: (credential) => {
        this.#obtained.delete(credential);
        this.#obtained.add(credential);
        const [oldest = ''] = this.#obtained;
        if (this.#obtained.size > MAX_OBTAINED_CREDENTIALS) this.#obtained.delete(oldest);
      },
      log: log.child({ provider: name }),
      signal,
    });
  }
}
