import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { parseBody, refuse, refuseAttribute } from './errors.ts';
import { expiry, instant } from './fields.ts';
import { type Call, linksTo, type Operation, projectOf } from './operation.ts';
import { pageOf } from './paging.ts';
import type { AccessListEntry, Project } from './state.ts';

const MAX_ENTRIES = 200;
const SECURITY_GROUP = /^(\d+\/)?sg-[\da-f]+$/;

const entryBody = z.strictObject({
  ipAddress: z
    .string()
    .refine((text) => isIP(text) !== 0, 'not an IP address')
    .optional(),
  cidrBlock: z.string().optional(),
  awsSecurityGroup: z.string().regex(SECURITY_GROUP).optional(),
  comment: z.string().max(80).optional(),
  deleteAfterDate: instant.optional(),
});

/** A single address is known both by itself and as a block of one. */
function network(text: string): { cidrBlock: string; ipAddress?: string } {
  const [address = '', prefix, ...extra] = text.split('/');
  const family = isIP(address);
  const width = family === 4 ? 32 : 128;
  const bits = Number(prefix ?? width);
  if (family === 0 || extra.length > 0 || !/^\d+$/.test(prefix ?? '0') || bits > width) {
    refuse(400, 'INVALID_IP_ADDRESS_OR_CIDR_NOTATION', `The address ${text} is not an IP address or CIDR.`, [text]);
  }
  const first = (family === 4 ? ipaddr.IPv4 : ipaddr.IPv6)
    .networkAddressFromCIDR(`${address}/${bits}`)
    .toNormalizedString();
  return { cidrBlock: `${first}/${bits}`, ...(bits === width && { ipAddress: first }) };
}

function toEntry(given: z.infer<typeof entryBody>, now: number): [string, AccessListEntry] {
  const { ipAddress, cidrBlock, awsSecurityGroup, comment, deleteAfterDate } = given;
  const [value, ...others] = [ipAddress, cidrBlock, awsSecurityGroup].filter((text) => text !== undefined);
  if (value === undefined || others.length > 0) {
    refuseAttribute('cidrBlock', 'an entry has exactly one of ipAddress, cidrBlock and awsSecurityGroup');
  }
  const entry: AccessListEntry = { status: 'PENDING', ...(comment && { comment }) };
  if (awsSecurityGroup !== undefined) {
    if (deleteAfterDate) refuseAttribute('deleteAfterDate', 'a security group cannot be temporary');
    return [awsSecurityGroup, { ...entry, awsSecurityGroup }];
  }
  const block = network(value);
  if (deleteAfterDate) entry.deleteAfterDate = expiry(deleteAfterDate, now);
  return [block.cidrBlock, { ...entry, ...block }];
}

function add(call: Call, project: Project): void {
  const { timeline, settings } = call.atlas;
  const entries = parseBody(z.array(entryBody).min(1), call.body).map((given) => toEntry(given, timeline.now()));
  if (new Map([...project.accessList, ...entries]).size > MAX_ENTRIES) {
    refuse(403, 'ATLAS_NETWORK_PERMISSIONS_LIMIT_EXCEEDED', `An access list has at most ${MAX_ENTRIES} entries.`);
  }
  if (new Map(entries).size < entries.length) {
    refuse(400, 'DUPLICATE_ADDRESSES_IN_INPUT', 'The request lists the same address more than once.');
  }
  for (const [key, entry] of entries) {
    project.accessList.set(key, entry);
    timeline.begin(entry, key, settings.rolloutMs, () => {
      if (entry.status === 'PENDING') entry.status = 'ACTIVE';
    });
  }
}

function entryOf(call: Call, project: Project): [string, AccessListEntry] {
  const value = call.param('entryValue');
  const key = SECURITY_GROUP.test(value) ? value : network(value).cidrBlock;
  const entry = project.accessList.get(key);
  if (!entry) {
    const detail = `IP Address ${value} not on Atlas access list for group ${project.id}.`;
    refuse(404, 'ATLAS_NETWORK_PERMISSION_ENTRY_NOT_FOUND', detail, [value, project.id]);
  }
  return [key, entry];
}

function show(call: Call, { id }: Project, [key, { status: _status, ...entry }]: [string, AccessListEntry]) {
  return { ...entry, groupId: id, links: linksTo(call, `/groups/${id}/accessList/${encodeURIComponent(key)}`) };
}

function list(call: Call, project: Project) {
  return pageOf(call, project.accessList, (entry) => show(call, project, entry));
}

export const accessListOperations: Operation[] = [
  {
    method: 'GET',
    path: '/groups/{groupId}/accessList',
    handle: (call) => ({ status: 200, body: list(call, projectOf(call)) }),
  },
  {
    method: 'POST',
    path: '/groups/{groupId}/accessList',
    handle(call) {
      const project = projectOf(call);
      add(call, project);
      return { status: 201, body: list(call, project) };
    },
  },
  {
    method: 'GET',
    path: '/groups/{groupId}/accessList/{entryValue}',
    handle(call) {
      const project = projectOf(call);
      return { status: 200, body: show(call, project, entryOf(call, project)) };
    },
  },
  {
    method: 'GET',
    path: '/groups/{groupId}/accessList/{entryValue}/status',
    handle: (call) => ({ status: 200, body: { STATUS: entryOf(call, projectOf(call))[1].status } }),
  },
  {
    method: 'DELETE',
    path: '/groups/{groupId}/accessList/{entryValue}',
    handle(call) {
      const project = projectOf(call);
      project.accessList.delete(entryOf(call, project)[0]);
      return { status: 204 };
    },
  },
];
