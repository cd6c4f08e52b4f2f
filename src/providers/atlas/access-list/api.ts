import { z } from 'zod';
import { path } from '../../../api/index.ts';
import { type Api, maybe } from '../client/api.ts';
import { type Entry, spelledOut, toEntry } from './entry.ts';

const text = maybe(z.string());

const liveEntry = z
  .object({ ipAddress: text, cidrBlock: text, awsSecurityGroup: text, comment: text, deleteAfterDate: text })
  .transform((entry) => ({
    ...toEntry(entry),
    stored: entry.awsSecurityGroup || entry.cidrBlock || entry.ipAddress || '',
  }));

/** `stored` is the entry as Atlas spells it, which is how its URL must. */
export type LiveEntry = z.output<typeof liveEntry>;

const ENTRY_NOT_FOUND = ['ATLAS_NETWORK_PERMISSION_ENTRY_NOT_FOUND', 'RESOURCE_NOT_FOUND'];

export async function listEntries(api: Api, projectId: string): Promise<Map<string, LiveEntry>> {
  const entries = await api.list({ path: path`/groups/${projectId}/accessList` }, liveEntry);
  return new Map(entries.map((entry) => [entry.key, entry]));
}

/** Adds entries, and changes those that exist. */
export async function putEntries(api: Api, projectId: string, entries: readonly Entry[]): Promise<void> {
  const body = entries.map(({ key, ...details }) => ({
    ...(key.includes('sg-') ? { awsSecurityGroup: key } : { cidrBlock: spelledOut(key) }),
    ...details,
  }));
  await api.send('POST', { path: path`/groups/${projectId}/accessList` }, body);
}

export async function removeEntry(api: Api, projectId: string, { stored }: LiveEntry): Promise<void> {
  await api.send('DELETE', { path: path`/groups/${projectId}/accessList/${stored}`, absent: ENTRY_NOT_FOUND });
}

/** PENDING, FAILED or ACTIVE. */
export async function entryStatus(api: Api, projectId: string, { stored }: LiveEntry): Promise<string> {
  const route = { path: path`/groups/${projectId}/accessList/${stored}/status` };
  return (await api.get(route, z.object({ STATUS: z.string() }))).STATUS;
}
