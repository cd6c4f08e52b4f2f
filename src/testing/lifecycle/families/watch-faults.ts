import { isDeepStrictEqual } from 'node:util';
import type { KubeObject, WatchEvent } from '../../../kubernetes/types.ts';
import { FaultMissed, retryUntilFaultIsMet } from '../fault-missed.ts';
import { expectEnd, prepare, type Recording, trigger } from '../recording.ts';
import { type Suite, withScenarioRun } from '../scenario-run.ts';
import type { Scenario } from '../scenario.ts';

/** A `stale` event comes again after its successor. */
type WatchFault = 'dropped' | 'repeated' | 'stale';

/**
 * Names each event so that it can be found again in another run, such as `MODIFIED 2` or `status 1`. Changes of the
 * status are counted apart from the others, because their number and their place depend on timing.
 */
function labelsOf(before: KubeObject | undefined, events: readonly WatchEvent[]): string[] {
  const groups = events.map(({ type, object }, index) => {
    const previous = events[index - 1]?.object ?? before;
    return type === 'MODIFIED' && !isDeepStrictEqual(object.status, previous?.status) ? 'status' : type;
  });
  return groups.map((group, index) => `${group} ${groups.slice(0, index + 1).filter((each) => each === group).length}`);
}

function attempt(suite: Suite, recording: Recording, label: string, fault: WatchFault, name: string): Promise<void> {
  return withScenarioRun(suite, {}, async (run) => {
    const { watches } = run.operator;
    const kindName = run.kind.type.kind;
    const tested = await prepare(run, recording.operation);
    const before = await tested.find();
    await run.until('G8', 'the watch to open', () => watches.isOpen(kindName));
    run.steps.push(name);
    const seen: WatchEvent[] = [];
    const position = (): number => labelsOf(before, seen).indexOf(label);
    const isInjected = (): boolean => position() !== -1 && (fault !== 'stale' || position() < seen.length - 1);
    const stopTampering = watches.tamper((event) => {
      if (!tested.isSameObject(event.object) || isInjected()) return [event];
      seen.push(event);
      if (!isInjected()) return [event];
      return { dropped: [], repeated: [event, event], stale: [event, ...seen.slice(-2, -1)] }[fault];
    });
    await trigger(tested, recording.operation);

    // Only a new list can make up for a dropped change by the user. The operator must cope without the events of its
    // own writes.
    const needsRelist = label === labelsOf(recording.before, recording.events)[0] || label.startsWith('DELETED');
    if (fault === 'dropped' && needsRelist) {
      await run.until('G8', 'the event to drop', isInjected);
      watches.expire(kindName);
    }
    await expectEnd(run, tested, recording);
    if (recording.summary === 'gone') {
      await run.until('G8', 'the last event', () => isInjected() || seen.at(-1)?.type === 'DELETED');
    } else {
      await tested.untilUpToDate();
      if (position() !== -1 && !isInjected()) {
        // The event was this run's last, and can be stale only once it has a successor.
        await tested.nudge();
        await tested.untilUpToDate();
        await expectEnd(run, tested, recording);
      }
    }
    stopTampering();
    if (!isInjected()) throw new FaultMissed(`The event ${label} did not come.`);
    if (recording.summary !== 'gone') await tested.expectQuiet();
  });
}

/** Each watch event that every run has is dropped, repeated, or delivered again when it is out of date. */
export function watchScenarios(suite: Suite, recording: Recording): Scenario[] {
  const { operation, before, events } = recording;
  return labelsOf(before, events).flatMap((label, position) => {
    if (label.startsWith('status') && label !== 'status 1') return [];
    const faults: WatchFault[] = ['dropped', 'repeated', ...(label.startsWith('DELETED') ? [] : ['stale' as const])];
    return faults.map((fault) => {
      const name = `event ${position + 1} of ${events.length} (${label}) is ${fault}`;
      return {
        name: `${operation}: ${name}`,
        run: () => retryUntilFaultIsMet(() => attempt(suite, recording, label, fault, name)),
      };
    });
  });
}
