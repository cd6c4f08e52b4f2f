import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../harness/calls.ts';
import { expectEnd, matcherFor, prepare, type Recording } from '../recording.ts';
import { type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';

/** On a busy machine a short lag can be over before the next read, and the run is repeated with a longer one. */
const LAGS_MS = [300, 1500, 6000, 20_000];

/** Why the operator does not learn that its create succeeded. */
type UnseenCause = 'a crash' | 'a lost reply' | 'a lost reply and a slow read';

interface UnseenCreate {
  readonly recording: Recording;
  readonly index: number;
  readonly cause: UnseenCause;
  readonly deletes: boolean;
}

/** Resolves with whether a read fell inside the create's lag, and not just inside that of a later write. */
function attempt(suite: Suite, { recording, index, cause, deletes }: UnseenCreate, lagMs: number): Promise<boolean> {
  const settleMs = lagMs * 1.2;
  return withScenarioRun(suite, { settleMs }, async (run) => {
    const { operator } = run;
    const tested = await prepare(run, 'create');
    const { match, skip } = matcherFor(recording, index, tested);
    const held = operator.faults.hold(match, { skip });
    const fault =
      cause === 'a crash' ? operator.crashAt(match, 'after', { skip }) : operator.faults.loseReply(match, { skip });
    if (cause === 'a lost reply and a slow read') {
      // The stale reply is read within the settle time, and reaches the operator after it.
      const delay = (call: Call): Promise<void> | undefined => (call.outcome === 'stale' ? sleep(settleMs) : undefined);
      operator.faults.around({ to: 'provider', write: false }, { after: delay });
    }
    run.steps.push(...(deletes ? ['delete'] : []), `${cause} while reads lag`);
    await tested.apply();
    await run.until('G8', 'the create', () => held.hits.length > 0);
    if (deletes) {
      await tested.delete({ isIdle: false });
      await tested.untilUpToDate();
    }
    operator.lag.set(lagMs);
    held.clear();
    await fault.hit();
    if (cause === 'a crash') await operator.start();
    await expectEnd(run, tested, deletes ? { summary: 'gone' } : recording);
    const later = operator.providerCalls({}, (fault.hits[0]?.index ?? 0) + 1);
    return later.find(({ write, outcome }) => write || outcome === 'stale')?.outcome === 'stale';
  });
}

async function runUntilReadLags(suite: Suite, unseen: UnseenCreate): Promise<void> {
  for (const lagMs of LAGS_MS) if (await attempt(suite, unseen, lagMs)) return;
  throw new Error('No read lagged. Only a GET can, and only of a URL that was also read before the create.');
}

/** The hardest case for G1 and G2: a create takes effect, the operator gets no reply, and reads do not show it yet. */
export function staleReadScenarios(suite: Suite, recording: Recording): Scenario[] {
  const index = recording.writes.findIndex(({ to, status = 0 }) => to === 'provider' && status < 300);
  if (recording.operation !== 'create' || index === -1) return [];
  return (['a crash', 'a lost reply', 'a lost reply and a slow read'] as const).flatMap((cause) =>
    [false, true].map((deletes) => ({
      name: `create: ${cause} while reads lag${deletes ? ', and a delete' : ''}`,
      run: () => runUntilReadLags(suite, { recording, index, cause, deletes }),
    })),
  );
}
