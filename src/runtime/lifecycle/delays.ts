import type { LifecycleContext } from '../../../machines/lifecycle.types.ts';
import type { Timing } from '../options.ts';
import type { Subject } from './subject.ts';

/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const SHORTEST_LOOK_MS = 25;
/** After a restart, the first looks at settled objects are spread out to this many milliseconds each. */
const TURN_MS = 5;

const between = (low: number, high: number): number => low + Math.random() * (high - low);

/** Within a tenth either way, in steps: Node keeps a list of timers for each distinct delay. */
const jittered = (ms: number): number => (Math.round(between(900, 1100)) * ms) / 1000;

/** Doubles with each attempt, up to the cap, and is jittered downwards. */
export function backoffMs(timing: Timing, attempts: number): number {
  const full = Math.min(timing.maxBackoffMs, timing.backoffMs * 2 ** Math.max(0, attempts - 1));
  return between(full / 2, full);
}

/** How long an object waits for its first look. One that is not known to be Ready does not wait. */
export function turnMs({ manager, cached }: Subject): number {
  const canWait = cached.looksSettled && cached.hasFinalizer && cached.record !== undefined && cached.revision === 0;
  return canWait ? between(1, Math.min(manager.timing.resyncMs, manager.cache.size * TURN_MS)) : 0;
}

type Delay = (subject: Subject, context: LifecycleContext) => number;

/** How long the lifecycle waits in each of its named delays. */
export const delays: Readonly<Record<'resync' | 'poll' | 'settle' | 'backoff', Delay>> = {
  resync: ({ manager: { timing }, recheckMs = Infinity }) =>
    Math.min(jittered(timing.resyncMs), Math.max(recheckMs, SHORTEST_LOOK_MS), LONGEST_TIMER_MS),
  poll: ({ manager }) => Math.min(jittered(manager.timing.pollMs), LONGEST_TIMER_MS),
  // As long again as the write is old, so a short lag costs little time and a long one few reads.
  settle: (subject) => {
    const since = Math.max(
      subject.startedAt,
      subject.createEndedAt ?? 0,
      subject.sentUpdate?.at ?? 0,
      subject.deleteEndedAt ?? 0,
    );
    const age = performance.now() - since;
    return Math.max(SHORTEST_LOOK_MS, Math.min(age, subject.settleMs - age, subject.manager.timing.pollMs));
  },
  backoff: ({ manager }, { attempts, fault }) =>
    Math.min(Math.max(backoffMs(manager.timing, attempts), fault?.retryAfterMs ?? 0), LONGEST_TIMER_MS),
};
