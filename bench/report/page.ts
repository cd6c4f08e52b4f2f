import { readFile, writeFile } from 'node:fs/promises';
import { packageFile } from '../../src/package-files.ts';
import { SCENARIOS } from '../flags.ts';
import { plotOf } from './plot.ts';
import { type Result, resultsSchema, withResult } from './results.ts';
import { markdownOf } from './table.ts';

const RESULTS = packageFile('bench/results.json');
export const PAGE = packageFile('docs/performance.md');
const PLOT = packageFile('docs/performance.svg');

const START = '<!-- Written by npm run bench -- --save, from bench/results.json -->';
const END = '<!-- End of the figures -->';
const NOTHING_SAVED = 'No figures have been taken yet.';
const IMAGE = '![Time, CPU and memory of each contender](performance.svg)';

export async function savedResults(): Promise<Result[]> {
  return resultsSchema.parse(JSON.parse(await readFile(RESULTS, 'utf8')));
}

/** The page with its tables replaced. */
export function withFigures(page: string, results: readonly Result[]): string {
  const [start, end] = [page.indexOf(START), page.indexOf(END)];
  if (start < 0 || end < start) throw new Error(`docs/performance.md needs the lines ${START} and ${END}`);
  const rank = ({ id }: Result): number => SCENARIOS.findIndex((scenario) => id.startsWith(scenario));
  const tables = results.toSorted((a, b) => rank(a) - rank(b)).map(markdownOf);
  const image = results.some(({ id }) => id.startsWith('throughput-')) ? [IMAGE] : [];
  const figures = results.length === 0 ? [NOTHING_SAVED] : [...image, ...tables];
  return [page.slice(0, start) + START, ...figures, page.slice(end)].join('\n\n');
}

export async function save(fresh: Result): Promise<void> {
  const results = withResult(await savedResults(), fresh);
  await writeFile(RESULTS, `${JSON.stringify(results, undefined, 2)}\n`);
  await writeFile(PAGE, withFigures(await readFile(PAGE, 'utf8'), results));
  await writeFile(PLOT, plotOf(results));
}
