import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { refuse } from './errors.ts';

const WEEK_MS = 7 * 24 * 3_600_000;

export const objectId = z.string().regex(/^[a-f0-9]{24}$/);
export const cloud = z.enum(['AWS', 'AZURE', 'GCP']);
export const deploymentName = z
  .string()
  .max(64)
  .regex(/^[a-zA-Z0-9][a-zA-Z0-9-]*$/);
export const regionName = z.string().regex(/^[A-Z][A-Z0-9_]*$/);
export const instant = z.iso.datetime({ offset: true });

const tagText = z.string().min(1).max(255);
export const tagList = z
  .array(z.strictObject({ key: tagText, value: tagText }))
  .refine((tags) => new Set(tags.map(({ key }) => key)).size === tags.length, 'keys must be unique');
export const labelList = z.array(z.strictObject({ key: tagText, value: tagText }));
export type Tag = z.infer<typeof tagList>[number];

export function newId(): string {
  return randomBytes(12).toString('hex');
}

/** The random part of a host name. */
export function newHostLabel(): string {
  return randomBytes(3).toString('hex');
}

/** Atlas writes every time in UTC, in whole seconds. */
export function timestamp(milliseconds: number): string {
  return `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;
}

/** Checks a `deleteAfterDate` and returns it as Atlas will report it. */
export function expiry(date: string, now: number): string {
  const time = Date.parse(date);
  if (time <= now) refuse(400, 'EXPIRATION_DATE_IN_PAST', `The expiration date ${date} is in the past.`, [date]);
  if (time > now + WEEK_MS) {
    refuse(400, 'EXPIRATION_DATE_EXCEEDS_MAX', `The expiration date ${date} is more than one week away.`, [date]);
  }
  return timestamp(time);
}
