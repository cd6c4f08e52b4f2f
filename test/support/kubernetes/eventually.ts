import { vi } from 'vitest';

/** Waits until the assertions pass. Unlike the global `expect.poll`, it works in concurrent tests and shared code. */
export const eventually = <Result>(assertions: () => Result | Promise<Result>, timeout = 60_000, interval = 50) =>
  vi.waitFor(assertions, { timeout, interval });
