import { z } from 'zod';
import { parseBounded, path } from '../../../api/index.ts';
import type { Vault } from './client.ts';
import { type EngineName, mountPath } from './mounts.ts';
import { type Answer, bodyOf, expectSuccess, says } from './reply.ts';

export interface KeyName {
  readonly engine: EngineName;
  readonly name: string;
}

const keySchema = z.object({
  type: z.string(),
  exportable: z.boolean(),
  allow_plaintext_backup: z.boolean(),
  deletion_allowed: z.boolean(),
  latest_version: z.number(),
  /** Above 0 once older versions have been trimmed. */
  min_available_version: z.number().default(0),
  min_decryption_version: z.number(),
  min_encryption_version: z.number(),
});
const keyReply = z.object({ data: keySchema });

export type TransitKey = z.infer<typeof keySchema>;
export type KeyConfig = Partial<Omit<TransitKey, 'type' | 'latest_version' | 'min_available_version'>>;

/** How a version 2 KV engine answers on a path that it does not have. */
const kvRefusal = z.object({ data: z.null(), warnings: z.array(z.string()) });

const cacheReply = z.object({ data: z.object({ size: z.number() }) });
const listReply = z.object({ data: z.object({ keys: z.array(z.string()) }) });

const keyPath = ({ engine, name }: KeyName): string => mountPath(engine) + path`/keys/${name}`;

/** The mount has nothing stored at this path, or no such path. */
function isNotInMount(answer: Answer): boolean {
  return (
    says(answer, 404, /^$|^unsupported path/) || (answer.status === 404 && parseBounded(kvRefusal, answer.json).valid)
  );
}

/** Vault also has "no handler" for a mount that is being moved or whose plugin did not load. Its keys are still there. */
function isNotFound(answer: Answer): boolean {
  return isNotInMount(answer) || says(answer, 404, /^no handler for route .* route entry not found/);
}

/** The size of an engine's cache. It is `disabled` in a Vault that runs with `disable_cache`. */
export type CacheSize = number | 'disabled';

/** For a path that has a mount. `undefined` when that is not a transit engine at exactly this path. */
export async function readCacheSize(vault: Vault, engine: EngineName): Promise<CacheSize | undefined> {
  const answer = await vault.send('GET', `${mountPath(engine)}/cache-config`);
  if (says(answer, 500, /^caching is disabled for this transit mount/)) return 'disabled';
  return isNotInMount(answer) ? undefined : bodyOf(answer, cacheReply).data.size;
}

export async function writeCacheSize(vault: Vault, engine: EngineName, size: number): Promise<void> {
  expectSuccess(await vault.send('POST', `${mountPath(engine)}/cache-config`, { size }));
}

export async function listKeys(vault: Vault, engine: EngineName): Promise<string[]> {
  const answer = await vault.send('GET', `${mountPath(engine)}/keys?list=true`);
  if (isNotFound(answer)) return [];
  return bodyOf(answer, listReply).data.keys;
}

export async function readKey(vault: Vault, key: KeyName): Promise<TransitKey | undefined> {
  const answer = await vault.send('GET', keyPath(key));
  return isNotFound(answer) ? undefined : bodyOf(answer, keyReply).data;
}

/** If the key exists, Vault changes nothing and returns it, whatever its type. */
export async function createKey(vault: Vault, key: KeyName, type: string): Promise<TransitKey | undefined> {
  const answer = await vault.send('POST', keyPath(key), { type });
  // Older versions of Vault reply with no body.
  return answer.status === 204 ? readKey(vault, key) : bodyOf(answer, keyReply).data;
}

export async function configureKey(vault: Vault, key: KeyName, config: KeyConfig): Promise<void> {
  expectSuccess(await vault.send('POST', `${keyPath(key)}/config`, config));
}

export async function deleteKey(vault: Vault, key: KeyName): Promise<void> {
  const answer = await vault.send('DELETE', keyPath(key));
  if (!says(answer, 400, /could not delete key; not found/) && !isNotFound(answer)) expectSuccess(answer);
}
