import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Change } from '../../../api/index.ts';
import { asSet } from '../names.ts';
import type { PolicyFields } from './fields.ts';
import type { Place, Policy, Surroundings } from './policy.ts';
import { POLICIES, property, PROPERTY, replication } from './table.ts';

/** A policy that is ours to decide. Its value is null when it should be unset. */
export interface Goal {
  readonly policy: Policy;
  readonly place: Place;
  readonly value: unknown;
  /** The spec names it. Otherwise it did once. */
  readonly declared: boolean;
}

/** What the broker reported, by policy key. Undefined is unset. */
export type Found = ReadonlyMap<string, unknown>;

/** The policies that the spec sets, and those it no longer sets. Any other is someone else's. */
export function goalsOf(
  spec: PolicyFields,
  applied: readonly string[],
  around: Surroundings & { readonly localCluster: string | undefined },
): Goal[] {
  const wasApplied = new Set(applied);
  const formerNames = applied.filter((key) => key.startsWith(PROPERTY)).map((key) => key.slice(PROPERTY.length));
  const properties = asSet([...Object.keys(spec.properties ?? {}), ...formerNames]).map(property);
  const goals = [...POLICIES, replication(around.localCluster), ...properties].flatMap((policy): Goal[] => {
    const [place, value] = [policy[around.level], policy.value(spec, around)];
    if (place === undefined || (value === undefined && !wasApplied.has(policy.key))) return [];
    return [{ policy, place, value: value ?? null, declared: value !== undefined }];
  });
  const isDeclared = (key: string): boolean => goals.some(({ policy, declared }) => declared && policy.key === key);
  return goals.filter(({ policy: { partOf } }) => partOf === undefined || !isDeclared(partOf));
}

export function memberOf(value: unknown, name: string): unknown {
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, name)) return undefined;
  return Reflect.get(value, name) ?? undefined;
}

function same(a: unknown, b: unknown): boolean {
  return Array.isArray(a) && Array.isArray(b)
    ? isDeepStrictEqual(asSet(a.map(String)), asSet(b.map(String)))
    : isDeepStrictEqual(a, b);
}

/** Whether what the broker reports is what the goal asks for. Members that no spec can set are not looked at. */
export function isMet({ policy, place, value }: Goal, found: unknown): boolean {
  if (value === null) {
    if (policy.setIfItHas) return memberOf(found, policy.setIfItHas) === undefined;
    return found === undefined || same(found, place.resetTo);
  }
  if (typeof value !== 'object' || Array.isArray(value)) return same(found, value);
  if (found === undefined) return false;
  const { blanks = {}, unreported = [] } = policy;
  return [...Object.keys(value), ...Object.keys(blanks)].every((name) => {
    const [wanted, reported] = [memberOf(value, name), memberOf(found, name)];
    if (reported === undefined) return wanted === undefined || unreported.includes(name);
    return wanted === undefined ? (blanks[name] ?? []).some((blank) => same(blank, reported)) : same(wanted, reported);
  });
}

const retention = z.object({ retentionTimeInMinutes: z.number(), retentionSizeInMB: z.number() });
const quota = z.object({ limitSize: z.number(), limitTime: z.number() });

/** The broker's rule: each limit of retention that is in force must be above the backlog quota's. */
function covers(kept: unknown, backlog: unknown): boolean {
  const [outer, inner] = [retention.safeParse(kept).data, quota.safeParse(backlog).data];
  if (!outer || !inner) return true;
  return (
    (outer.retentionSizeInMB <= 0 || inner.limitSize < outer.retentionSizeInMB * 2 ** 20) &&
    (outer.retentionTimeInMinutes <= 0 || inner.limitTime < outer.retentionTimeInMinutes * 60)
  );
}

const isQuota = ({ policy }: Goal): boolean => policy.key.startsWith('backlogQuota/');

/**
 * The goals that are not met, in an order that the broker accepts. It checks retention against the backlog quota at
 * each write of either, so a dropped quota goes first, and retention waits for a quota that it would not cover.
 */
export function stepsTowards(goals: readonly Goal[], found: Found): Goal[] {
  const steps = goals.filter((goal) => !isMet(goal, found.get(goal.policy.key)));
  const kept = steps.find(({ policy }) => policy.key === 'retention')?.value;
  const goesFirst = (step: Goal): boolean =>
    isQuota(step) && (step.value === null || !covers(kept, found.get(step.policy.key)));
  return [...steps.filter(goesFirst), ...steps.filter((step) => !goesFirst(step))];
}

export const fieldOf = ({ policy }: Goal): string => policy.field ?? policy.key;

export function changesOf(goals: readonly Goal[], found: Found): Change[] {
  return stepsTowards(goals, found).map((step) => ({
    field: fieldOf(step),
    from: found.get(step.policy.key),
    to: step.value ?? step.place.resetTo ?? undefined,
    sensitive: step.policy.sensitive,
  }));
}

/**
 * The declared policies, but for those that have someone else's value: should the broker refuse ours, dropping the
 * field again must not unset theirs. Such a policy becomes ours once it reads back as ours.
 */
export function entriesOf(goals: readonly Goal[], found: Found): string[] {
  const isFree = (goal: Goal): boolean =>
    [goal, { ...goal, value: null }].some((each) => isMet(each, found.get(goal.policy.key)));
  return goals.filter((goal) => goal.declared && isFree(goal)).map(({ policy }) => policy.key);
}
