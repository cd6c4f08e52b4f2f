import { FaultMissed, retryUntilFaultIsMet } from '../fault-missed.ts';
import { expectEnd, matcherFor, prepare, type Recording, reliableWrites, trigger } from '../recording.ts';
import { type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';

function failOnce(suite: Suite, recording: Recording, index: number, how: 'fails' | 'loses its reply'): Promise<void> {
  return withScenarioRun(suite, {}, async (run) => {
    const { faults } = run.operator;
    const tested = await prepare(run, recording.operation);
    const { match, skip } = matcherFor(recording, index, tested);
    const fault = how === 'fails' ? faults.fail(match, { skip, times: 1 }) : faults.loseReply(match, { skip });
    run.steps.push(`write ${index + 1} ${how}`);
    await trigger(tested, recording.operation);
    await expectEnd(run, tested, recording);
    // A write that the server refuses, as after a conflict, has no effect and so no reply to lose.
    const wanted = how === 'fails' ? 'stopped' : 'lost';
    if (!fault.hits.some(({ outcome }) => outcome === wanted)) throw new FaultMissed(`No write ${how}.`);
  });
}

/** Each recorded write, to Kubernetes or the provider, fails once, or takes effect and loses its reply. */
export function failureScenarios(suite: Suite, recording: Recording): Scenario[] {
  const { operation, writes } = recording;
  return reliableWrites(recording).flatMap(([index, { label }]) =>
    (['fails', 'loses its reply'] as const).map((how) => ({
      name: `${operation}: write ${index + 1} of ${writes.length} (${label}) ${how}`,
      run: () => retryUntilFaultIsMet(() => failOnce(suite, recording, index, how)),
    })),
  );
}
