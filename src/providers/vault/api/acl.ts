import { z } from 'zod';
import { path } from '../../../api/index.ts';
import type { Vault } from './client.ts';
import { bodyOf, expectSuccess, says } from './reply.ts';

const policyReply = z.object({ data: z.object({ policy: z.string() }) });

const policyPath = (name: string): string => path`sys/policies/acl/${name}`;

/** The policy's text, as it was written. */
export async function readPolicy(vault: Vault, name: string): Promise<string | undefined> {
  const answer = await vault.send('GET', policyPath(name));
  if (says(answer, 404, /^$/)) return undefined;
  return bodyOf(answer, policyReply).data.policy;
}

export async function writePolicy(vault: Vault, name: string, policy: string): Promise<void> {
  expectSuccess(await vault.send('POST', policyPath(name), { policy }));
}

export async function deletePolicy(vault: Vault, name: string): Promise<void> {
  expectSuccess(await vault.send('DELETE', policyPath(name)));
}
