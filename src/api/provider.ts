import type { Logger } from 'pino';
import type { z } from 'zod';
import type { Invoke } from './call.ts';
import type { Http } from './http.ts';

/** What happens when a resource exists that the object never managed. */
export type Adoption = 'existing' | 'matching' | 'explicit';

/** How one setting is given on the command line. Its `STATEWARD_` environment name follows from the flag. */
export interface Flag {
  /** The flag's name, without dashes. Leave it out for a credential, since other users can read a command line. */
  readonly flag?: string;
  /** Further environment names, the first of which wins. */
  readonly env?: readonly string[];
  readonly description: string;
  /** `switch` takes `true` or `false`, or no value; `list` is repeated or split at commas. Text otherwise. */
  readonly takes?: 'switch' | 'list';
}

/** What the operator gives a provider's `open`. It stays valid for as long as the operator runs. */
export interface Host<Settings> {
  readonly settings: Settings;
  /** Distinguishes this installation from others that use the same provider. */
  readonly installation: string;
  /** Sends the requests that objects share, such as a login or a cached list. It refuses mutating requests. */
  readonly http: Http;
  /** The same for a client that is not HTTP. */
  readonly call: Invoke;
  /** Keeps a credential that was obtained at run time, such as a session token, out of every message. */
  readonly conceal: (credential: string) => void;
  readonly log: Logger;
  /** Aborts when the operator stops. */
  readonly signal: AbortSignal;
}

/** An external system, and what its kinds share. */
export interface Provider<Settings = unknown, Session = unknown> {
  /** The name by which `--providers` selects it. */
  readonly name: string;
  /** Fields marked `sensitive` are kept out of every message. */
  readonly settings: z.ZodType<Settings>;
  /** The flags and environment variables of the settings, keyed by the setting's name. */
  readonly flags?: Readonly<Record<string, Flag>>;
  /** The default of `--adoption`; `existing` when left out. */
  readonly adoption?: Adoption;
  /** The limits on calls to one address with one account. By default 32 run at once, at any rate. */
  readonly limits?: { readonly concurrency?: number; readonly perSecond?: number };
  /** Creates the state that the kinds share, such as logins and caches. It is called once, and must send no request. */
  open(host: Host<Settings>): Session;
}

/** Describes an external system. Its kinds name it as their `provider`. */
export function defineProvider<Settings, Session>(provider: Provider<Settings, Session>): Provider<Settings, Session> {
  return provider;
}
