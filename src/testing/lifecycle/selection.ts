import { createHash } from 'node:crypto';
import { numberFromEnvironment } from '../harness/until.ts';
import type { Scenario } from './scenario.ts';

export const seed = (): number => numberFromEnvironment('STATEWARD_TEST_SEED', 1);

/** `STATEWARD_TEST_DEPTH`, if it is set. */
export function requestedDepth(): 'full' | 'sample' | undefined {
  const depth = process.env['STATEWARD_TEST_DEPTH'] || undefined;
  if (depth === undefined || depth === 'full' || depth === 'sample') return depth;
  throw new Error(`STATEWARD_TEST_DEPTH must be full or sample, and is ${JSON.stringify(depth)}`);
}

/** Picks `size` items. The same seed and salt always pick the same positions in the list. */
export function sample<Item>(items: readonly Item[], size: number, salt: string): Item[] {
  const ranked = items.map((item, index) => ({
    item,
    rank: createHash('sha256').update(`${seed()} ${salt} ${index}`).digest().readUInt32BE(),
  }));
  return ranked
    .toSorted((a, b) => a.rank - b.rank)
    .slice(0, size)
    .map(({ item }) => item);
}

/** The scenarios whose names contain `STATEWARD_TEST_ONLY`, if that is set. */
export function selectedByName(scenarios: readonly Scenario[]): Scenario[] | undefined {
  const text = process.env['STATEWARD_TEST_ONLY'];
  return text ? scenarios.filter(({ name }) => name.includes(text)) : undefined;
}
