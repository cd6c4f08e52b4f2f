import type { WatchEvent } from '../../../kubernetes/types.ts';
import { expectEnd, retryUntilReached, prepare, type Recording, trigger } from '../recording.ts';
import { type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';

/** A `stale` event comes again after its successor. */
type WatchFault = 'dropped' | 'repeated' | 'stale';

function attempt(
  suite: Suite,
  recording: Recording,
  position: number,
  fault: WatchFault,
  name: string,
): Promise<boolean> {
  return withScenarioRun(suite, {}, async (run) => {
    const { watches } = run.operator;
    const kindName = run.kind.type.kind;
    const tested = await prepare(run, recording.operation);
    await run.until('G8', 'the watch to open', () => watches.isOpen(kindName));
    run.steps.push(name);
    const seen: WatchEvent[] = [];
    let wasInjected = false;
    const stopTampering = watches.tamper((event) => {
      if (!tested.isSameObject(event.object)) return [event];
      const index = seen.push(event) - 1;
      const isAtEnd = recording.events[position]?.type === 'DELETED';
      const isDue = isAtEnd ? event.type === 'DELETED' : index === position + (fault === 'stale' ? 1 : 0);
      if (!isDue) return [event];
      wasInjected = true;
      return { dropped: [], repeated: [event, event], stale: [event, ...seen.slice(position, index)] }[fault];
    });
    await trigger(tested, recording.operation);

    // Only a new list can make up for a dropped change by the user. The operator must cope without the events of its
    // own writes.
    const needsRelist = position === 0 || recording.events[position]?.type === 'DELETED';
    if (fault === 'dropped' && needsRelist) {
      await run.until('G8', 'the event to drop', () => wasInjected);
      watches.expire(kindName);
    }
    await expectEnd(run, tested, recording);
    if (recording.summary === 'gone') {
      await run.until('G8', 'the last event', () => wasInjected || seen.at(-1)?.type === 'DELETED');
      return wasInjected;
    }
    await tested.untilUpToDate();
    const wasInTime = wasInjected;
    stopTampering();
    await tested.expectQuiet();
    return wasInTime;
  });
}

/** For each watch event of the recording: it is dropped, repeated, or comes again when it is out of date. */
export function watchScenarios(suite: Suite, recording: Recording): Scenario[] {
  const { operation, events } = recording;
  return events.flatMap(({ type }, position) => {
    const faults: WatchFault[] = ['dropped', 'repeated', ...(position < events.length - 1 ? ['stale' as const] : [])];
    // Later events may be echoes of statuses, of which a run may write fewer.
    const isOptional = position > 1 && type !== 'DELETED';
    return faults.map((fault) => {
      const name = `event ${position + 1} of ${events.length} (${type}) is ${fault}`;
      return {
        name: `${operation}: ${name}`,
        run: () => retryUntilReached(() => attempt(suite, recording, position, fault, name), isOptional),
      };
    });
  });
}
