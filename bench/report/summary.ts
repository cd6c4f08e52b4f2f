/** The one table of docs/performance.md: which of the saved figures it shows, and what each is held against. */
import { medianOf, type Result } from './results.ts';
import { figure, line } from './table.ts';

/** Where a figure is: the id of a result, a column and a measure. */
type Source = readonly [id: string, column: string, measure: string];

export interface Row {
  readonly label: string;
  readonly value: Source;
  readonly beside?: { readonly name: string; readonly value: Source };
  /** The most that the ratio to `beside` should be, or without `ratio`, the value itself. */
  readonly target?: { readonly ratio?: true; readonly most: number };
}

const CONTENDERS = { tuned: 'tuned Go', floor: 'the floor' } as const;

function against(contender: keyof typeof CONTENDERS, label: string, id: string, measure: string, most?: number): Row {
  const beside = { name: CONTENDERS[contender], value: [id, contender, measure] } as const;
  return { label, value: [id, 'stateward', measure], beside, target: most ? { ratio: true, most } : undefined };
}

const [WAITING, APPLIED, APPLIED_SLOW] = ['waiting-10000', 'throughput-10000-0', 'throughput-10000-50'];
const [REST, CHURN] = ['rest-10000', 'churn-500'];
const [TO_READY, CPU, PEAK] = ['To Ready, s', 'CPU per object to Ready, ms', 'Resident at the peak, MB'];

function tenfold(label: string, measure: string, most?: number): Row {
  const beside = { name: '2,000', value: ['installation', '2,000', measure] } as const;
  const value = ['installation', '20,000', measure] as const;
  return { label, value, beside, target: most ? { ratio: true, most } : undefined };
}

export const ROWS: readonly Row[] = [
  against('floor', '**10,000 waiting objects to Ready**, from the start of the process, s', WAITING, TO_READY, 1.25),
  against('tuned', 'The same, s', WAITING, TO_READY, 1),
  against('tuned', 'CPU per waiting object, ms', WAITING, CPU, 1.5),
  against('tuned', '10,000 applied while it runs, to Ready, s', APPLIED, TO_READY, 1),
  against('tuned', 'The same, when the provider takes 50 ms, s', APPLIED_SLOW, TO_READY, 1),
  against('floor', '10,000 deleted, s', APPLIED, 'To deleted, s', 1.1),
  against('tuned', 'CPU per applied object, ms', APPLIED, CPU, 1.5),
  against('tuned', 'CPU per object and resync, ms', REST, 'CPU per object per resync, ms', 2),
  against('tuned', 'Restart with 10,000, until the caches are synced, s', REST, 'Restart to ready, s', 2.5),
  against('tuned', 'An edit reaches the provider during a resync, p99, ms', REST, 'Edit during a resync, p99, ms'),
  { ...against('tuned', 'Peak memory while 10,000 are applied and deleted, MB', APPLIED, PEAK), target: { most: 230 } },
  { ...against('tuned', 'Memory with no objects and one provider, MB', 'start', 'Resident, MB'), target: { most: 80 } },
  { label: 'The same with all kinds, MB', value: ['start', 'all kinds', 'Resident, MB'], target: { most: 110 } },
  {
    label: 'Longest gap of a 100 ms timer at 50,000, ms',
    value: ['growth', '50,000', 'Longest gap of a 100 ms timer, ms'],
    target: { most: 250 },
  },
  // A leader stops leading after 10 s without a renewal.
  {
    label: 'Longest time between renewals of the Lease at 50,000, s',
    value: ['growth', '50,000', 'Longest time between renewals of the Lease, s'],
    target: { most: 5 },
  },
  {
    label: 'Heap after 20 rounds of creating and deleting 500, MB',
    value: [CHURN, 'stateward', 'Heap after cycle 20, MB'],
    beside: { name: '10 rounds', value: [CHURN, 'stateward', 'Heap after cycle 10, MB'] },
    target: { ratio: true, most: 1.05 },
  },
  // The Helm chart requests 384 MiB.
  { label: 'Peak memory with 2,000 of mixed kinds, MB', value: ['installation', '2,000', PEAK], target: { most: 402 } },
  tenfold('Peak memory with 20,000 of mixed kinds, MB', PEAK),
  tenfold('20,000 of mixed kinds to Ready, s', TO_READY, 10),
  tenfold('Provider calls for them', 'Provider calls', 10),
  {
    label: 'An answer of the dashboard at 10,000, with ten pages open, p50, ms',
    value: ['dashboard-10000', '10 pages', 'Answer, p50, ms'],
  },
  { label: 'Rise of memory for a 500 MB package, MB', value: ['package', '500 MB', 'Rise, MB'], target: { most: 50 } },
];

function valueAt(results: readonly Result[], [id, column, measure]: Source): number | undefined {
  const result = results.find((each) => each.id === id);
  return result && medianOf(result, column, measure);
}

function cellsOf(results: readonly Result[], { label, value, beside, target }: Row): string[] {
  const own = valueAt(results, value);
  if (own === undefined) return [label, 'not measured', '', '', ''];
  const other = beside && valueAt(results, beside.value);
  const ratio = other === undefined ? undefined : own / other;
  const judged = target?.ratio ? ratio : own;
  const verdict = target && judged !== undefined ? (judged <= target.most ? ', met' : ', **missed**') : '';
  return [
    label,
    figure(own),
    other === undefined ? '' : `${figure(other)} for ${beside?.name}`,
    ratio === undefined ? '' : figure(ratio),
    target ? `${target.ratio ? 'ratio ' : ''}${figure(target.most)}${verdict}` : '',
  ];
}

export function summaryOf(results: readonly Result[], rows: readonly Row[] = ROWS): string {
  const shown = results.filter(({ id }) => rows.some(({ value }) => value[0] === id));
  const runs = new Set(shown.map(({ command, date, machine }) => `- \`${command}\`, on ${date}, with ${machine}`));
  const head = [line(['Measure', 'Stateward', 'Beside', 'Ratio', 'Target']), '|---|--:|---|--:|---|'];
  const table = [...head, ...rows.map((row) => line(cellsOf(results, row)))];
  return [table.join('\n'), 'The figures are from:', [...runs].join('\n')].join('\n\n');
}
