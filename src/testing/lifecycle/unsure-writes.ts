import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../harness/calls.ts';
import { expectEnd, insist, mayNotRecur, placeOf, prepare, type Recording, trigger } from './operations.ts';
import { type Bench, perform } from './play.ts';
import type { Scenario } from './scenario.ts';

/** On a busy machine a short lag can be over before the next read, and the run is repeated with a longer one. */
const LAGS_MS = [300, 1500, 6000, 20_000];

function failOnce(
  bench: Bench,
  recording: Recording,
  index: number,
  how: 'fails' | 'loses its reply',
): Promise<boolean> {
  return perform(bench, {}, async (play) => {
    const { faults } = play.operator;
    const part = await prepare(play, recording.operation);
    const { match, skip } = placeOf(recording, index, part);
    const fault = how === 'fails' ? faults.fail(match, { skip, times: 1 }) : faults.loseReply(match, { skip });
    play.story.push(`write ${index + 1} ${how}`);
    await trigger(part, recording.operation);
    await expectEnd(play, part, recording);
    return fault.hits.length > 0;
  });
}

/** For each write of the recording, to Kubernetes or the provider: it fails once, or takes effect and loses its reply. */
export function failureScenarios(bench: Bench, recording: Recording): Scenario[] {
  const { operation, writes } = recording;
  return writes.flatMap(({ label }, index) =>
    (['fails', 'loses its reply'] as const).map((how) => ({
      name: `${operation}: write ${index + 1} of ${writes.length} (${label}) ${how}`,
      run: () => insist(() => failOnce(bench, recording, index, how), mayNotRecur(recording, index)),
    })),
  );
}

/** How the operator comes to be unsure of a create that reads do not show yet. */
type Doubt = 'a crash' | 'a lost reply' | 'a lost reply and a slow read';

interface DoubtCase {
  readonly recording: Recording;
  readonly index: number;
  readonly cause: Doubt;
  readonly deletes: boolean;
}

/** Resolves with whether a read fell inside the create's lag, and not just inside that of a later write. */
function doubt(bench: Bench, { recording, index, cause, deletes }: DoubtCase, lagMs: number): Promise<boolean> {
  const settleMs = lagMs * 1.2;
  return perform(bench, { settleMs }, async (play) => {
    const { operator } = play;
    const part = await prepare(play, 'create');
    const { match, skip } = placeOf(recording, index, part);
    const held = operator.faults.hold(match, { skip });
    const fault =
      cause === 'a crash' ? operator.crashAt(match, 'after', { skip }) : operator.faults.loseReply(match, { skip });
    if (cause === 'a lost reply and a slow read') {
      // What it says was true within the settle time, and it arrives after that.
      const delay = (call: Call): Promise<void> | undefined => (call.outcome === 'stale' ? sleep(settleMs) : undefined);
      operator.faults.around({ to: 'provider', write: false }, { after: delay });
    }
    play.story.push(...(deletes ? ['delete'] : []), `${cause} while reads lag`);
    await part.apply();
    await play.until('G8', 'the create', () => held.hits.length > 0);
    if (deletes) {
      await part.delete({ isCalm: false });
      await part.untilUpToDate();
    }
    operator.lag.set(lagMs);
    held.clear();
    await fault.hit();
    if (cause === 'a crash') await operator.start();
    await expectEnd(play, part, deletes ? { outline: 'gone' } : recording);
    const later = operator.providerCalls({}, (fault.hits[0]?.index ?? 0) + 1);
    return later.find(({ write, outcome }) => write || outcome === 'stale')?.outcome === 'stale';
  });
}

async function runDoubt(bench: Bench, doubtCase: DoubtCase): Promise<void> {
  for (const lagMs of LAGS_MS) if (await doubt(bench, doubtCase, lagMs)) return;
  throw new Error('No read lagged. Only a GET can, and only of a URL that was also read before the create.');
}

/** The hard case of G2 and G1: the first write of a create takes effect, and nothing tells the operator so. */
export function doubtScenarios(bench: Bench, recording: Recording): Scenario[] {
  const index = recording.writes.findIndex(({ to, status = 0 }) => to === 'provider' && status < 300);
  if (recording.operation !== 'create' || index === -1) return [];
  return (['a crash', 'a lost reply', 'a lost reply and a slow read'] as const).flatMap((cause) =>
    [false, true].map((deletes) => ({
      name: `create: ${cause} while reads lag${deletes ? ', and a delete' : ''}`,
      run: () => runDoubt(bench, { recording, index, cause, deletes }),
    })),
  );
}
