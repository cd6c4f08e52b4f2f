import { z } from 'zod';
import { percentile } from './statistics.ts';

const sample = z.record(z.string(), z.number());

const result = z.object({
  id: z.string(),
  title: z.string(),
  command: z.string(),
  date: z.string(),
  machine: z.string(),
  /** The one-minute load average after each trial. */
  loads: z.array(z.number()),
  ratios: z.array(z.tuple([z.string(), z.string()]).readonly()).readonly(),
  /** One sample for each round. */
  columns: z.array(z.object({ name: z.string(), samples: z.array(sample) })),
});

export const resultsSchema = z.array(result);

/** What one trial measured, by the name and unit of each measure. */
export type Sample = z.output<typeof sample>;
/** One table. All of it comes from one run. */
export type Result = z.output<typeof result>;

export function medianOf({ columns }: Result, column: string, measure: string): number | undefined {
  const values = columns.find(({ name }) => name === column)?.samples.flatMap((each) => each[measure] ?? []) ?? [];
  return values.length === 0 ? undefined : percentile(values, 50);
}

/** A table is replaced as a whole, so that no ratio compares two runs. */
export function withResult(results: readonly Result[], fresh: Result): Result[] {
  const others = results.filter(({ id }) => id !== fresh.id);
  return [...others, fresh].toSorted((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
}
