import type { Change, Context, Referent } from '../../../index.ts';
import { isSame } from '../changes.ts';
import type { AtlasClient } from '../connect.ts';
import { hasPassed, untilNext } from '../expiry.ts';
import type { Project } from '../project/api.ts';
import { projectObjects } from '../project/spec.ts';
import type { Session } from '../provider.ts';
import { othersInProject, standsFor } from '../sharing.ts';
import { entryStatus, listEntries, type LiveEntry, putEntries, removeEntry } from './api.ts';
import { byKey, type Entry, type EntrySpec, toEntry } from './entry.ts';
import { accessListObjects } from './spec.ts';

/** A project has one access list, which its AtlasProject, any AtlasIPAccessLists and people all write to. */
type Sharer = Context<unknown, unknown, Session, AtlasClient>;
type ProjectName = Pick<Project, 'id' | 'name'>;

/** One object's part of the list. */
export interface Share {
  /** What its spec asks for, without what has expired. */
  readonly wanted: readonly Entry[];
  readonly live: ReadonlyMap<string, LiveEntry>;
  /** Wanted entries that are missing or differ. */
  readonly toPut: readonly Entry[];
  /** Entries that it applied and that no object wants any more. */
  readonly toRemove: readonly LiveEntry[];
  readonly recheckMs: number | undefined;
}

interface Claim {
  readonly by: Pick<Referent, 'metadata'>;
  readonly entries: readonly Entry[];
}

export function unexpired(specs: readonly EntrySpec[] | undefined, now: number = Date.now()): Entry[] {
  return [...byKey((specs ?? []).map(toEntry)).values()].filter((entry) => !hasPassed(entry.deleteAfterDate, now));
}

/** An object whose spec is invalid keeps what it had applied. */
function claimOf(by: Referent, specs: readonly EntrySpec[] | undefined, live: Share['live']): Claim {
  const kept = (by.held?.applied ?? []).flatMap((key) => live.get(key) ?? []);
  return { by, entries: by.spec === undefined ? kept : unexpired(specs) };
}

export function otherClaims(context: Sharer, project: ProjectName, live: Share['live']): Claim[] {
  const projects = context
    .peers(projectObjects)
    .filter((other) => other.metadata.uid !== context.metadata.uid && standsFor(other, project));
  return [
    ...projects.map((other) => claimOf(other, other.spec?.projectIpAccessList, live)),
    ...othersInProject(context, accessListObjects, project).map((other) => claimOf(other, other.spec?.entries, live)),
  ];
}

function seniority({ by: { metadata } }: Claim): string {
  return `${metadata.creationTimestamp}/${metadata.uid}`;
}

function matches(entry: Entry, live: Entry | undefined): boolean {
  return live !== undefined && isSame([entry.comment, entry.deleteAfterDate], [live.comment, live.deleteAfterDate]);
}

function divide(context: Sharer, project: ProjectName, wanted: readonly Entry[], live: Share['live']): Share {
  const keys = new Set(wanted.map(({ key }) => key));
  const dropped = context.applied.flatMap((key) => (keys.has(key) ? [] : (live.get(key) ?? [])));
  const differing = wanted.filter((entry) => !matches(entry, live.get(entry.key)));
  // Looking at other objects subscribes to them, which an object with nothing to do has no need of.
  const others = dropped.length + differing.length === 0 ? [] : otherClaims(context, project, live);
  const claims = [...others, { by: context, entries: wanted }].sort((a, b) => (seniority(a) < seniority(b) ? -1 : 1));
  const agreed = byKey(claims.flatMap(({ entries }) => entries));
  return {
    wanted,
    live,
    toPut: differing
      .map((entry) => agreed.get(entry.key) ?? entry)
      .filter((entry) => !matches(entry, live.get(entry.key))),
    toRemove: dropped.filter(({ key }) => !agreed.has(key)),
    recheckMs: untilNext(
      wanted.map((entry) => entry.deleteAfterDate),
      Date.now(),
    ),
  };
}

/** Atlas takes one write at a time. Reads queue too, so none relies on an entry that is about to be removed. */
function inTurn<Result>(context: Sharer, project: ProjectName, work: () => Promise<Result>): Promise<Result> {
  return context.exclusively(`atlas/${project.id}/accessList`, work);
}

export async function observeShare(
  context: Sharer,
  project: ProjectName,
  specs: readonly EntrySpec[] | undefined,
): Promise<Share> {
  const live = await inTurn(context, project, () => listEntries(context.client.api, project.id));
  return divide(context, project, unexpired(specs), live);
}

/** Adds before it removes, so that a client whose entry is being widened stays connected. */
export function applyShare(context: Sharer, project: ProjectName, { wanted, live }: Share): Promise<void> {
  return inTurn(context, project, async () => {
    const { api } = context.client;
    const { toPut, toRemove } = divide(context, project, wanted, live);
    if (toPut.length > 0) await putEntries(api, project.id, toPut);
    for (const entry of toRemove) await removeEntry(api, project.id, entry);
  });
}

export function shareChanges(field: string, { live, toPut, toRemove }: Share): Change[] {
  const shown = (entry: Entry | undefined): unknown =>
    entry && { comment: entry.comment, deleteAfterDate: entry.deleteAfterDate };
  return [
    ...toPut.map((entry) => ({ field: `${field}[${entry.key}]`, from: shown(live.get(entry.key)), to: shown(entry) })),
    ...toRemove.map((entry) => ({ field: `${field}[${entry.key}]`, from: shown(entry), to: undefined })),
  ];
}

/** The note that spares an object at rest one call for each of its entries. */
export const ACTIVATING = { accessList: 'activating' };
export const ACTIVE = { accessList: 'active' };

/** The wanted entries that Atlas has not yet put into effect, with their status. */
export async function inactiveEntries(
  context: Sharer,
  project: ProjectName,
  share: Share,
): Promise<Map<string, string>> {
  if (context.held?.notes['accessList'] === ACTIVE.accessList) return new Map();
  const statuses = await Promise.all(
    share.wanted
      .flatMap(({ key }) => share.live.get(key) ?? [])
      .map(async (entry) => [entry.key, await entryStatus(context.client.api, project.id, entry)] as const),
  );
  return new Map(statuses.filter(([, status]) => status !== 'ACTIVE'));
}

export function describeInactive(inactive: ReadonlyMap<string, string>): string {
  const entries = [...inactive].map(([key, status]) => `${key} is ${status}`);
  return `Atlas has not activated every access list entry: ${entries.slice(0, 10).join(', ')}.`;
}
