import { cpus, loadavg, totalmem } from 'node:os';
import type { Result, Sample } from './report/results.ts';
import type { Comparison } from './scenarios/scenario.ts';

function machine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${cpus().length} cores of ${cpus()[0]?.model.trim()}, ${memory}, Node ${process.versions.node}`;
}

export interface RunOptions {
  readonly rounds: number;
  readonly command: string;
  readonly progress: (line: string) => void;
}

/** Interleaves the trials. Each round starts one further on, so that a drift of the machine favours none. */
export async function compare({ trials, ...about }: Comparison, options: RunOptions): Promise<Result> {
  const { rounds, command, progress } = options;
  const columns = trials.map(({ column, run }) => ({ name: column, run, samples: new Array<Sample>() }));
  const loads: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const first = round % columns.length;
    for (const { name, run, samples } of [...columns.slice(first), ...columns.slice(0, first)]) {
      progress(`${about.title}: ${name}, round ${round + 1} of ${rounds}`);
      const measured = Object.entries(await run());
      samples.push(Object.fromEntries(measured.map(([measure, value]) => [measure, Number(value.toPrecision(5))])));
      loads.push(loadavg()[0] ?? 0);
    }
  }
  const date = new Date().toISOString().slice(0, 10);
  const measured = columns.map(({ name, samples }) => ({ name, samples }));
  return { ...about, command, date, machine: machine(), loads, columns: measured };
}
