import { z } from 'zod';
import { Failure, path } from '../../../api/index.ts';
import type { Vault } from './client.ts';
import { bodyOf, expectSuccess, says } from './reply.ts';

/** A transit engine, by the object that stands for it. */
export interface EngineName {
  readonly namespace: string;
  readonly name: string;
}

/** A mount's URL would end in Vault's own route `sys/mounts/<path>/tune`. */
export const UNMOUNTABLE_NAME = 'tune';

const mountSchema = z.object({ type: z.string(), description: z.string() });
export type Mount = z.infer<typeof mountSchema>;

const mountReply = z.object({ data: mountSchema });
const tableReply = z.object({ data: z.record(z.string(), mountSchema) });

export function mountPath({ namespace, name }: EngineName): string {
  return path`managed/transit_engine/${namespace}/${name}`;
}

/** The inverse of `mountPath`, for paths that Vault reports. */
export function engineAt(mounted: string): EngineName | undefined {
  const [, namespace, name] = /^managed\/transit_engine\/([a-z\d-]+)\/([a-z\d.-]+)\/?$/.exec(mounted) ?? [];
  return namespace === undefined || name === undefined ? undefined : { namespace, name };
}

/** The mount at the engine's path, or one above it: the reply does not say which. */
export async function readMount(vault: Vault, engine: EngineName): Promise<Mount | undefined> {
  if (engine.name === UNMOUNTABLE_NAME) return undefined;
  const answer = await vault.send('GET', `sys/mounts/${mountPath(engine)}`);
  if (says(answer, 400, /^No secret engine mount at/)) return undefined;
  if (says(answer, 405, /unsupported operation/)) {
    throw Failure.stall('This Vault cannot read a single mount, which needs Vault 1.10 or later. Upgrade Vault.');
  }
  return bodyOf(answer, mountReply).data;
}

/** The whole table, by path. Its cost grows with the number of mounts. */
export async function listMounts(vault: Vault): Promise<Record<string, Mount>> {
  return bodyOf(await vault.send('GET', 'sys/mounts'), tableReply).data;
}

export async function mount(vault: Vault, engine: EngineName, wanted: Mount): Promise<void> {
  const at = mountPath(engine);
  const answer = await vault.send('POST', `sys/mounts/${at}`, wanted);
  if (says(answer, 400, /plugin not found in the catalog|failed to retrieve plugin/)) {
    throw Failure.stall(
      `spec.plugin: Vault has no plugin ${JSON.stringify(wanted.type)}. Correct the name, or register the plugin.`,
      { reason: 'InvalidSpec' },
    );
  }
  if (says(answer, 400, /^path is already in use at/) && !answer.complaint?.endsWith(`${at}/`)) {
    throw Failure.stall(`Vault cannot nest mounts, and for ${at} the ${answer.complaint}. Move that mount.`, {
      reason: 'Conflict',
    });
  }
  expectSuccess(answer);
}

export async function describeMount(vault: Vault, engine: EngineName, description: string): Promise<void> {
  expectSuccess(await vault.send('POST', `sys/mounts/${mountPath(engine)}/tune`, { description }));
}

/** Destroys every key in the engine. */
export async function unmount(vault: Vault, engine: EngineName): Promise<void> {
  expectSuccess(await vault.send('DELETE', `sys/mounts/${mountPath(engine)}`));
}
