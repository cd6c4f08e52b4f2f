import {
  expectEnd,
  retryUntilReached,
  mayNotRecur,
  matcherFor,
  prepare,
  type Recording,
  trigger,
} from '../recording.ts';
import { type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';

function failOnce(
  suite: Suite,
  recording: Recording,
  index: number,
  how: 'fails' | 'loses its reply',
): Promise<boolean> {
  return withScenarioRun(suite, {}, async (run) => {
    const { faults } = run.operator;
    const tested = await prepare(run, recording.operation);
    const { match, skip } = matcherFor(recording, index, tested);
    const fault = how === 'fails' ? faults.fail(match, { skip, times: 1 }) : faults.loseReply(match, { skip });
    run.steps.push(`write ${index + 1} ${how}`);
    await trigger(tested, recording.operation);
    await expectEnd(run, tested, recording);
    return fault.hits.length > 0;
  });
}

/** For each write of the recording, to Kubernetes or the provider: it fails once, or takes effect and loses its reply. */
export function failureScenarios(suite: Suite, recording: Recording): Scenario[] {
  const { operation, writes } = recording;
  return writes.flatMap(({ label }, index) =>
    (['fails', 'loses its reply'] as const).map((how) => ({
      name: `${operation}: write ${index + 1} of ${writes.length} (${label}) ${how}`,
      run: () => retryUntilReached(() => failOnce(suite, recording, index, how), mayNotRecur(recording, index)),
    })),
  );
}
