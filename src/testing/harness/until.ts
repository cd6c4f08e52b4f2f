import { setTimeout as sleep } from 'node:timers/promises';

export interface UntilOptions {
  /** The default is `STATEWARD_TEST_PATIENCE_MS`, or else 60 s. */
  readonly timeoutMs?: number | undefined;
  /** Adds to the message of a timeout. */
  readonly explain?: (() => string | Promise<string>) | undefined;
}

export class TimedOut extends Error {
  override readonly name = 'TimedOut';
}

const FIRST_PAUSE_MS = 5;
const LONGEST_PAUSE_MS = 100;

/** Reads a whole number from the environment. */
export function numberFromEnvironment(variable: string, fallback: number): number {
  const text = process.env[variable];
  if (text === undefined || text === '') return fallback;
  if (!/^-?\d+$/.test(text)) throw new Error(`${variable} must be a whole number, and is ${JSON.stringify(text)}`);
  return Number(text);
}

/** Asks `probe` until its answer is truthy, and returns that. An error from `probe` ends the wait. */
export async function until<Result>(
  what: string,
  probe: () => Result | Promise<Result>,
  { timeoutMs = numberFromEnvironment('STATEWARD_TEST_PATIENCE_MS', 60_000), explain }: UntilOptions = {},
): Promise<NonNullable<Result>> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    const isLast = performance.now() >= deadline;
    const result = await probe();
    if (result) return result;
    if (isLast) throw new TimedOut(`Waited ${timeoutMs} ms in vain for ${what}\n${(await explain?.()) ?? ''}`.trim());
    await sleep(pause);
  }
}
