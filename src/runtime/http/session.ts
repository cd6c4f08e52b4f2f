import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Activity } from '../activity.ts';
import type { Provider } from '../../api/provider.ts';
import { parse, scanFields } from '../schema.ts';
import type { HttpTransport } from './transport.ts';
import { type Caller, ProviderClient } from './provider-client.ts';

/** Session tokens are replaced as they expire, so only the latest ones are kept for redaction. */
const MAX_OBTAINED_CREDENTIALS = 1000;

interface SessionDependencies {
  readonly transport: HttpTransport;
  readonly onActivity: (activity: Activity) => void;
  readonly log: Logger;
  readonly signal: AbortSignal;
  readonly installation: () => string;
}

/** What one operator keeps for one provider: its settings, its HTTP client and the state that its kinds share. */
export class ProviderSession {
  readonly settings: unknown;
  readonly client: ProviderClient;
  readonly #provider: Provider;
  readonly #dependencies: SessionDependencies;
  readonly #configured: readonly string[];
  readonly #obtained = new LRUCache<string, true>({ max: MAX_OBTAINED_CREDENTIALS });
  #opened: { readonly shared: unknown } | undefined;

  /** Throws when the settings are invalid. */
  constructor(provider: Provider, settings: unknown, dependencies: SessionDependencies) {
    const parsed = parse(provider.settings, settings ?? {}, provider.name);
    if (!parsed.valid) throw new Error(`Invalid settings: ${parsed.problem}`);
    this.settings = parsed.value;
    this.client = new ProviderClient(provider, dependencies.transport, dependencies.onActivity);
    this.#provider = provider;
    this.#dependencies = dependencies;
    this.#configured = scanFields(provider.settings, settings).credentials;
  }

  /** What the provider's `open` returned. */
  get shared(): unknown {
    this.#opened ??= { shared: this.#open() };
    return this.#opened.shared;
  }

  get credentials(): readonly string[] {
    return [...this.#configured, ...this.#obtained.rkeys()];
  }

  #open(): unknown {
    const { signal, log, installation } = this.#dependencies;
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
      http: (request) => this.client.call(caller, request),
      call: (request, work) => this.client.invoke(caller, request, work),
      conceal: (credential) => void this.#obtained.set(credential, true),
      log: log.child({ provider: name }),
      signal,
    });
  }
}
