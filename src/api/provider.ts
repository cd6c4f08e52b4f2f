import type { Logger } from 'pino';
import type { z } from 'zod';
import type { Http } from './http.ts';

/** What happens when a resource exists that the object never managed. */
export type Adoption = 'existing' | 'matching' | 'explicit';

/** How one setting is given on the command line. Its `STATEWARD_` environment name follows from the flag. */
export interface Flag {
  /** Without the dashes. A credential has none, since other users of the machine can read a command line. */
  readonly flag?: string;
  /** Further environment names, the first of which wins. */
  readonly env?: readonly string[];
  readonly description: string;
  /** `switch` takes `true` or `false`, or no value; `list` is repeated or split at commas. Text otherwise. */
  readonly takes?: 'switch' | 'list';
}

/** What the operator lends to a provider for as long as it runs. */
export interface Host<Settings> {
  readonly settings: Settings;
  /** Tells this installation from others that use the same provider. */
  readonly installation: string;
  /** For calls that objects share, such as a login or a cached list. It cannot mutate. */
  readonly http: Http;
  /** Keeps a credential that was obtained at run time, such as a session token, out of every message. */
  readonly conceal: (credential: string) => void;
  readonly log: Logger;
  /** Aborts when the operator stops. */
  readonly signal: AbortSignal;
}

/** An external system, and what its kinds share. */
export interface Provider<Settings = unknown, Session = unknown> {
  /** As given to `--providers`. */
  readonly name: string;
  /** Fields marked `sensitive` are kept out of every message. */
  readonly settings: z.ZodType<Settings>;
  /** By setting name. */
  readonly flags?: Readonly<Record<string, Flag>>;
  /** The default of `--adoption`; `existing` when left out. */
  readonly adoption?: Adoption;
  /** For each gate. By default 32 calls at once, at any rate. */
  readonly limits?: { readonly concurrency?: number; readonly perSecond?: number };
  /** Makes what the kinds share: logins, caches. Called once per operator, and calls nothing yet. */
  open(host: Host<Settings>): Session;
}

/** Describes an external system. Its kinds name it as their `provider`. */
export function defineProvider<Settings, Session>(provider: Provider<Settings, Session>): Provider<Settings, Session> {
  return provider;
}
