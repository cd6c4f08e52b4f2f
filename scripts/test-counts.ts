/** Counts what the generated suites cover, and writes the tables into docs/testing.md. */
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { packageFile } from '../src/package-files.ts';
import { FAMILIES } from '../src/testing/lifecycle/scenario.ts';
import { createScratchFolder, runChild } from '../src/local-servers/index.ts';

const PAGE = packageFile('docs/testing.md');
const REGION = /(<!-- counts -->\n)[^]*(<!-- \/counts -->)/;

const count = z.number();
const metaSchema = z.object({
  chart: z
    .object({ name: z.string(), states: count, transitions: count, rules: count, situations: count, paths: count })
    .optional(),
  lifecycle: z.object({ kind: z.string(), sizes: z.partialRecord(z.enum(FAMILIES), count), run: count }).optional(),
  mutant: z.object({ defect: z.string(), caughtBy: z.array(z.string()) }).optional(),
});
const reportSchema = z.object({
  testResults: z.array(z.object({ assertionResults: z.array(z.object({ meta: metaSchema })) })),
});

type Meta = z.infer<typeof metaSchema>;
type Row = readonly (string | number)[];

async function lifecycleFiles(): Promise<string[]> {
  const root = packageFile('test/cluster');
  const files = (await readdir(root, { recursive: true })).filter((file) => file.endsWith('.test.ts'));
  const texts = await Promise.all(files.map((file) => readFile(join(root, file), 'utf8')));
  return files.filter((_, index) => texts[index]?.includes('describeLifecycle(')).map((file) => join(root, file));
}

/** What the tests say of themselves. Rejects if one fails. */
async function metaOf(args: readonly string[], variables: Readonly<Record<string, string>> = {}): Promise<Meta[]> {
  const folder = await createScratchFolder('counts');
  try {
    const report = join(folder.path, 'report.json');
    const vitest = [packageFile('node_modules/vitest/vitest.mjs'), 'run', ...args];
    const reporting = ['--reporter', 'dot', '--reporter', 'json', '--outputFile', report];
    await runChild(process.execPath, [...vitest, ...reporting], { env: { ...process.env, ...variables } });
    const { testResults } = reportSchema.parse(JSON.parse(await readFile(report, 'utf8')));
    return testResults.flatMap(({ assertionResults }) => assertionResults.map(({ meta }) => meta));
  } finally {
    await folder.remove();
  }
}

function table(head: Row, rows: readonly Row[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

function withTotal(rows: readonly Row[]): Row[] {
  const totals = (rows[0] ?? []).slice(1).map((_, column) => sum(rows.map((row) => Number(row[column + 1]))));
  return [...rows, ['**Total**', ...totals]];
}

function chartTable(metas: readonly Meta[]): string {
  const rows = metas.flatMap(({ chart }) =>
    chart ? [[chart.name, chart.states, chart.transitions, chart.rules, chart.situations, chart.paths]] : [],
  );
  return table(['Chart', 'States', 'Transitions', 'Rules', 'Situations', 'Paths replayed'], withTotal(rows));
}

function kindTable(metas: readonly Meta[]): string {
  const families = metas.flatMap(({ lifecycle }) => lifecycle ?? []);
  const rows = [...new Set(families.map(({ kind }) => kind))].toSorted().map((kind) => {
    const own = families.filter((each) => each.kind === kind);
    const sizes = FAMILIES.map((family) => sum(own.map((each) => each.sizes[family] ?? 0)));
    return [kind, ...sizes, sum(sizes), sum(own.map(({ run }) => run))];
  });
  return table(['Kind', ...FAMILIES, 'All', 'In `npm test`'], withTotal(rows));
}

function mutantTable(metas: readonly Meta[]): string {
  const rows = metas.flatMap(({ mutant }) => (mutant ? [[mutant.defect, mutant.caughtBy.join(', ')]] : []));
  return table([`Mutant (${rows.length})`, 'Caught by'], rows);
}

console.log('Traversing the charts');
const units = await metaOf(['--project', 'unit', 'test/unit/machines', 'test/unit/testing/mutants']);
console.log('Recording a fault-free run of each kind');
// No scenario has this name, so they are all generated and none is run.
const kinds = await metaOf(['--project', 'cluster', '-t', 'lifecycle of', ...(await lifecycleFiles())], {
  STATEWARD_TEST_ONLY: '(none)',
  STATEWARD_TEST_DEPTH: '',
});
const tables = [chartTable(units), kindTable(kinds), mutantTable(units)].join('\n');
const page = await readFile(PAGE, 'utf8');
if (!REGION.test(page)) throw new Error(`${PAGE} has no <!-- counts --> region`);
await writeFile(
  PAGE,
  page.replace(REGION, (_, start: string, end: string) => start + tables + end),
);
console.log(`\n${tables}`);
