/**
 * A credential that the provider returns only once, such as an API key or a certificate's private key, kept in a Secret
 * that is one of the kind's outputs. It stays in memory from the call that issued it until that Secret is seen to hold
 * it. The record has a digest of it, so a Secret that was edited, or that a crash left out of date, counts as lost.
 */
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { canonicalJson, type Change, type Context, type Output, parseBounded } from '../../api/index.ts';
import { untilDue } from './renewal.ts';

type Data = Readonly<Record<string, string>>;

/** As much of a kind's context as an issued secret needs. The kind's `outputs.type` must be `secrets`. */
export type IssuedContext = Pick<Context<unknown, unknown, unknown, unknown>, 'http' | 'held' | 'readOutput' | 'name'>;

/** How a credential is kept and replaced. */
export interface IssuedSecretOptions {
  /** Names it in a plan and in the record. */
  readonly field: string;
  /** `reissue` makes the loss a change for `update` to make. `stall` is for what cannot be issued again. */
  readonly whenLost: 'reissue' | 'stall';
  /** When to issue the next one, from the credential's own dates. Never, by default. */
  readonly renewAt?: (data: Data) => Date | undefined;
}

/** What is known about the credential in this pass. */
export interface IssuedState {
  /** The name of its Secret. */
  readonly name: string;
  /** A function, so that printing the state cannot show the credential. It gives `undefined` when that is lost. */
  readonly reveal: () => Data | undefined;
  readonly need: 'lost' | 'due' | undefined;
  /** For the observation, so that the object is looked at when the renewal is due. */
  readonly recheckMs: number | undefined;
  /** For the observation too, so that the record has the digest of a Secret that was taken over. */
  readonly notes: Readonly<Record<string, string>>;
}

const secretSchema = z.object({ data: z.record(z.string(), z.string()) });

const mapValues = (data: Data, convert: (value: string) => string): Data =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, convert(value)]));

/**
 * The resource's name salts the digest, because the record keeps its notes through a restore or a handover, where the
 * object's uid changes. The digest is fit only for what the provider generates, and not for a password.
 */
const digestOf = ({ name }: IssuedContext, data: Data): string =>
  createHash('sha256')
    .update(canonicalJson([name, data]))
    .digest('hex')
    .slice(0, 32);

/** The calls of a kind that issues a credential. Define one beside the kind. */
export class IssuedSecret {
  readonly #options: IssuedSecretOptions;
  /** By the object's `http`, which is the same for its whole life. */
  readonly #unsaved = new WeakMap<object, Data>();

  constructor(options: IssuedSecretOptions) {
    this.#options = options;
  }

  /** Call it in `create` or `update`, as soon as the provider has answered. Return the result as the receipt's notes. */
  keep(context: IssuedContext, data: Data): Record<string, string> {
    this.#unsaved.set(context.http, data);
    return { [this.#options.field]: digestOf(context, data) };
  }

  /** For `observe`. An object without a record, as after a takeover, accepts the Secret that it finds. */
  async observe(context: IssuedContext, name: string): Promise<IssuedState> {
    const encoded = parseBounded(secretSchema, await context.readOutput(name)).value?.data;
    const stored = encoded && mapValues(encoded, (value) => Buffer.from(value, 'base64').toString());
    const storedDigest = stored && digestOf(context, stored);
    const recorded = context.held?.notes[this.#options.field];
    const unsaved = this.#unsaved.get(context.http);
    if (unsaved && storedDigest === digestOf(context, unsaved) && storedDigest === recorded) {
      this.#unsaved.delete(context.http);
    }
    const data = unsaved ?? (!context.held || recorded === storedDigest ? stored : undefined);
    if (!data) return { name, reveal: () => undefined, need: 'lost', recheckMs: undefined, notes: {} };
    const renewAt = this.#options.renewAt?.(data);
    // One that has not reached its Secret is saved first, however short its life.
    const isDue = !this.#unsaved.has(context.http) && renewAt !== undefined && renewAt.getTime() <= Date.now();
    const notes = { [this.#options.field]: digestOf(context, data) };
    return { name, reveal: () => data, need: isDue ? 'due' : undefined, recheckMs: untilDue(renewAt), notes };
  }

  /** For `diff`: a change if the credential is lost or due. */
  diff({ name, need }: IssuedState): Change[] {
    if (need === undefined) return [];
    const { field, whenLost } = this.#options;
    const change = { field, from: need === 'lost' ? 'lost' : 'due for renewal', to: 'issued' };
    if (need === 'due' || whenLost === 'reissue') return [change];
    const refused = `Secret ${name} does not hold what was issued, which the provider returns only once. Restore it`;
    return [{ ...change, refused }];
  }

  /** For `outputs.wanted`. */
  output({ name, reveal }: IssuedState, type = 'Opaque'): Output {
    const data = reveal();
    if (!data) throw new TypeError(`${this.#options.field} is lost, so diff must not be empty`);
    return { name, body: { type, data: mapValues(data, (value) => Buffer.from(value).toString('base64')) } };
  }
}
