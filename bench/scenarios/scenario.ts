import type { Sample } from '../report/results.ts';
import { type Contender, isProgram, type Program } from '../rig/contenders.ts';

export interface Settings {
  readonly sizes: readonly number[];
  readonly latencies: readonly number[];
  readonly contenders: readonly Contender[];
  readonly resyncSeconds: number;
  readonly patienceMs: number;
}

/** One column of a table. Each round runs it once. */
export interface Trial {
  readonly column: string;
  readonly run: () => Promise<Sample>;
}

/** Trials that are run in turn, and shown side by side. */
export interface Comparison {
  readonly id: string;
  readonly title: string;
  readonly trials: readonly Trial[];
  /** Pairs of columns whose ratio is shown. */
  readonly ratios: readonly (readonly [string, string])[];
}

export type Scenario = (settings: Settings) => Comparison[];

export const AGAINST_BASELINE = [['stateward', 'tuned']] as const;

export const counted = (count: number): string => count.toLocaleString('en-US');

/** A trial for each contender whose readiness can be asked and whose resync can be set. */
export function trialsOf({ contenders }: Settings, run: (program: Program) => Promise<Sample>): Trial[] {
  const programs = contenders.filter(isProgram).filter(({ configurable }) => configurable);
  return programs.map((program) => ({ column: program.name, run: () => run(program) }));
}

export function statewardIn({ contenders }: Settings, scenario: string): Program {
  const program = contenders.filter(isProgram).find(({ name }) => name === 'stateward');
  if (!program) throw new Error(`The scenario ${scenario} measures only Stateward: add it to --contenders.`);
  return program;
}
