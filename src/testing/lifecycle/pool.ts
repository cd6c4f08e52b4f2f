import type { Scenario } from './scenario.ts';

const CONCURRENCY = 8;
/** Further failures mostly repeat the first, and each may take a whole timeout. */
const MAX_FAILURES = 3;

let running = 0;
const waiting: (() => void)[] = [];

/** Limits how many scenarios run at once in this process, however many suites it has. */
async function withLimit(work: () => Promise<void>): Promise<void> {
  if (running >= CONCURRENCY) await new Promise<void>((resolve) => waiting.push(resolve));
  else running += 1;
  try {
    await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running -= 1;
  }
}

export interface Failed {
  readonly scenario: Scenario;
  readonly error: unknown;
}

/** Runs scenarios side by side, and starts no more once a few have failed. Resolves with the failures. */
export async function runScenarios(scenarios: readonly Scenario[], maxFailures = MAX_FAILURES): Promise<Failed[]> {
  const failures: Failed[] = [];
  const run = async (scenario: Scenario): Promise<void> => {
    if (failures.length < maxFailures)
      await scenario.run().catch((error: unknown) => failures.push({ scenario, error }));
  };
  await Promise.all(scenarios.map((scenario) => withLimit(() => run(scenario))));
  return failures;
}
