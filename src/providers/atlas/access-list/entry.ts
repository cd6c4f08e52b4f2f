import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { parseBounded } from '../../../api/index.ts';
import { deleteAfterDate, toInstant } from '../expiry.ts';
import { atMost, LIMITS } from '../limits.ts';

const addressText = atMost(LIMITS.wordLength, z.string()).optional();

/** No CIDR block is longer, and the patterns of ipaddr.js are not made for long text. */
const MAX_CIDR_LENGTH = 64;

export const entryFields = z.object({
  ipAddress: addressText,
  cidrBlock: addressText,
  awsSecurityGroup: addressText,
  comment: z.string().optional(),
  deleteAfterDate,
});
export type EntrySpec = z.output<typeof entryFields>;

/** An entry in the one form that spec and Atlas are compared in. */
export interface Entry {
  /** The canonical CIDR, or the security group's id. */
  readonly key: string;
  readonly comment: string;
  readonly deleteAfterDate?: string | undefined;
}

const SECURITY_GROUP = /^(\d+\/)?sg-\w+$/;

/** Tells the access list's keys from the other entries in an AtlasProject's record. */
export const isEntryKey = (text: string): boolean => /^[\da-f.:]+\/\d+$/.test(text) || SECURITY_GROUP.test(text);

/** ipaddr.js also reads `10.1` and `010.0.0.1`, as other addresses than their writer means. */
function networkOf(text: string): string | undefined {
  if (text.length > MAX_CIDR_LENGTH) return undefined;
  const [address = '', bits] = text.split('/');
  const family = ipaddr.IPv4.isValidFourPartDecimal(address) ? ipaddr.IPv4 : ipaddr.IPv6;
  const cidr = bits === undefined ? `${address}/${family === ipaddr.IPv4 ? 32 : 128}` : text;
  if (!family.isValidCIDR(cidr) || address.includes('%')) return undefined;
  return `${family.networkAddressFromCIDR(cidr).toString()}/${family.parseCIDR(cidr)[1]}`;
}

/** The API takes an IPv6 block only with all eight groups. */
export function spelledOut(cidr: string): string {
  const [address, bits] = ipaddr.parseCIDR(cidr);
  return `${address.toNormalizedString()}/${bits}`;
}

function keyOfEntry({ ipAddress, cidrBlock, awsSecurityGroup }: EntrySpec): string {
  const address = cidrBlock || ipAddress || '';
  return awsSecurityGroup || (networkOf(address) ?? address);
}

export function toEntry(spec: EntrySpec): Entry {
  return { key: keyOfEntry(spec), comment: spec.comment ?? '', deleteAfterDate: toInstant(spec.deleteAfterDate) };
}

export const entrySpec = entryFields.superRefine((entry, context) => {
  const problem = (message: string, ...path: string[]): void => context.addIssue({ code: 'custom', path, message });
  const { ipAddress, cidrBlock, awsSecurityGroup } = entry;
  if ([ipAddress, cidrBlock, awsSecurityGroup].filter(Boolean).length !== 1) {
    problem('set exactly one of ipAddress, cidrBlock and awsSecurityGroup');
  }
  if (ipAddress && networkOf(ipAddress) === undefined) problem(`"${ipAddress}" is not an IP address`, 'ipAddress');
  if (cidrBlock && networkOf(cidrBlock) === undefined) problem(`"${cidrBlock}" is not a CIDR block`, 'cidrBlock');
  if (awsSecurityGroup && !SECURITY_GROUP.test(awsSecurityGroup)) {
    problem(`"${awsSecurityGroup}" is not a security group id, such as sg-0a1b2c3d`, 'awsSecurityGroup');
  }
  if (awsSecurityGroup && entry.deleteAfterDate) problem('Atlas has no temporary security groups', 'deleteAfterDate');
  if ((entry.comment ?? '').length > 80) problem('Atlas takes at most 80 characters', 'comment');
});

export const entryList = atMost(LIMITS.accessListEntries, z.array(entrySpec));

/** The keys in a list that may be malformed, such as one from the last-applied annotation. */
export function keysIn(list: unknown): string[] {
  return (parseBounded(z.array(entryFields), list).value ?? []).map(keyOfEntry).filter(Boolean);
}

/** Of two wishes for one address the longer-lived wins, else the first. */
function outlasts(entry: Entry, other: Entry): boolean {
  return (
    other.deleteAfterDate !== undefined &&
    (entry.deleteAfterDate === undefined || entry.deleteAfterDate > other.deleteAfterDate)
  );
}

export function byKey(entries: readonly Entry[]): Map<string, Entry> {
  const merged = new Map<string, Entry>();
  for (const entry of entries) {
    const other = merged.get(entry.key);
    if (other === undefined || outlasts(entry, other)) merged.set(entry.key, entry);
  }
  return merged;
}
