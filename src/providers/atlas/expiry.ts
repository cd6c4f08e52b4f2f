import { z } from 'zod';

const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:\.\d+)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** A date as Atlas returns it: UTC, in whole seconds. One without a time or a zone is taken as UTC. */
export function toInstant(text: string | undefined): string | undefined {
  const [, day, minute = '00:00', second = ':00', zone = 'Z'] = INSTANT.exec(text ?? '') ?? [];
  if (day === undefined || !z.iso.date().safeParse(day).success) return undefined;
  const offset = zone.length === 1 ? 'Z' : `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`;
  const time = Date.parse(`${day}T${minute}${second}${offset}`);
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().replace('.000Z', 'Z');
}

export const deleteAfterDate = z
  .string()
  .refine((text) => text === '' || toInstant(text) !== undefined, 'must be a date such as 2030-01-31T18:00:00Z')
  .optional()
  .describe('When Atlas removes it, at most a week ahead.');

export function hasPassed(instant: string | undefined, now: number): boolean {
  return instant !== undefined && Date.parse(instant) <= now;
}

/** The time until just after the first of these instants. One that has passed since the caller judged it is due now. */
export function untilNext(instants: readonly (string | undefined)[], now: number): number | undefined {
  const waits = instants.flatMap((instant) => (instant === undefined ? [] : [Math.max(0, Date.parse(instant) - now)]));
  return waits.length === 0 ? undefined : waits.reduce((least, wait) => Math.min(least, wait)) + 50;
}
