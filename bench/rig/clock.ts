import { setTimeout as sleep } from 'node:timers/promises';

/** Milliseconds on the system's monotonic clock, which every process reads alike. */
export const now = (): number => Number(process.hrtime.bigint()) / 1e6;

/** Asks until the answer is yes, and returns when that was. It throws the signal's reason on giving up. */
export async function when(
  isDone: () => boolean | Promise<boolean>,
  signal: AbortSignal,
  everyMs = 10,
): Promise<number> {
  while (!(await isDone())) {
    signal.throwIfAborted();
    await sleep(everyMs);
  }
  return now();
}
