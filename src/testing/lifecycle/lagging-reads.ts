/**
 * The harness makes a read lag by replaying the reply that the same URL gave before a write. These functions tell
 * whether that can hide a kind's write, and whether it did.
 */
import type { ProviderCall } from '../harness/calls.ts';
import type { TestOperator } from '../harness/operator.ts';

export interface LagPlan {
  readonly lagMs: number;
  /** The operator's settle time. It is longer than the lag, as the guarantees require. */
  readonly settleMs: number;
  /** Whether to call `dropNextWrite` first. */
  readonly dropsFirstWrite: boolean;
}

/**
 * The lag for a run, given how many earlier runs saw no read lag. Either the operator read a URL for the first time,
 * which `dropNextWrite` prevents, or the machine was so busy that the lag was over before the next read.
 */
export function lagPlan(earlier: number): LagPlan {
  const lagMs = 300 * 4 ** Math.max(0, earlier - 1);
  return { lagMs, settleMs: lagMs * 1.2, dropsFirstWrite: earlier > 0 };
}

/**
 * Cuts the connection of the next provider write before the provider gets it. The operator then makes the reads that
 * follow a write of unknown outcome, so their replies can be replayed once the repeated write has taken effect.
 */
export function dropNextWrite({ faults }: TestOperator): void {
  faults.disconnect({ to: 'provider', write: true }, { times: 1 });
}

export const isAcceptedWrite = ({ write, status }: ProviderCall): boolean =>
  write && status !== undefined && status < 300;

function isAnsweredDifferently(read: ProviderCall, later: readonly ProviderCall[]): boolean {
  if (read.replyDigest === undefined) return false;
  return later.some(({ url, replyDigest = read.replyDigest }) => url === read.url && replyDigest !== read.replyDigest);
}

/** Whether a URL was read before and after the first accepted write of these calls, with different replies. */
export function canHideWrite(calls: readonly ProviderCall[]): boolean {
  const index = calls.findIndex(isAcceptedWrite);
  return index !== -1 && calls.slice(0, index).some((read) => isAnsweredDifferently(read, calls.slice(index)));
}

/** Whether a replayed reply was out of date. One that equals the provider's later replies has hidden nothing. */
export function hidWrite(calls: readonly ProviderCall[]): boolean {
  return calls.some((call, index) => call.outcome === 'stale' && isAnsweredDifferently(call, calls.slice(index)));
}
