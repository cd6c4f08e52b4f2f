import type { WatchEvent } from '../../kubernetes/types.ts';
import { expectEnd, insist, prepare, type Recording, trigger } from './operations.ts';
import { type Bench, perform } from './play.ts';
import type { Scenario } from './scenario.ts';

/** A `stale` event comes again after its successor. */
type WatchFault = 'dropped' | 'repeated' | 'stale';

function run(bench: Bench, recording: Recording, position: number, fault: WatchFault, name: string): Promise<boolean> {
  return perform(bench, {}, async (play) => {
    const { watches } = play.operator;
    const kindName = play.kind.type.kind;
    const part = await prepare(play, recording.operation);
    await play.until('G8', 'the watch to open', () => watches.isOpen(kindName));
    play.story.push(name);
    const seen: WatchEvent[] = [];
    let hasStruck = false;
    const stopTampering = watches.tamper((event) => {
      if (!part.isIt(event.object)) return [event];
      const index = seen.push(event) - 1;
      const isAtEnd = recording.events[position]?.type === 'DELETED';
      const isDue = isAtEnd ? event.type === 'DELETED' : index === position + (fault === 'stale' ? 1 : 0);
      if (!isDue) return [event];
      hasStruck = true;
      return { dropped: [], repeated: [event, event], stale: [event, ...seen.slice(position, index)] }[fault];
    });
    await trigger(part, recording.operation);

    // Only a new list can make up for the user's change. The echo of its own write, the operator must do without.
    const isNews = position === 0 || recording.events[position]?.type === 'DELETED';
    if (fault === 'dropped' && isNews) {
      await play.until('G8', 'the event to drop', () => hasStruck);
      watches.expire(kindName);
    }
    await expectEnd(play, part, recording);
    if (recording.outline === 'gone') {
      await play.until('G8', 'the last event', () => hasStruck || seen.at(-1)?.type === 'DELETED');
      return hasStruck;
    }
    await part.untilUpToDate();
    const wasInTime = hasStruck;
    stopTampering();
    await part.expectQuiet();
    return wasInTime;
  });
}

/** For each watch event of the recording: it is dropped, repeated, or comes again when it is out of date. */
export function watchScenarios(bench: Bench, recording: Recording): Scenario[] {
  const { operation, events } = recording;
  return events.flatMap(({ type }, position) => {
    const faults: WatchFault[] = ['dropped', 'repeated', ...(position < events.length - 1 ? ['stale' as const] : [])];
    // Later events may be echoes of statuses, of which a run may write fewer.
    const isOptional = position > 1 && type !== 'DELETED';
    return faults.map((fault) => {
      const name = `event ${position + 1} of ${events.length} (${type}) is ${fault}`;
      return {
        name: `${operation}: ${name}`,
        run: () => insist(() => run(bench, recording, position, fault, name), isOptional),
      };
    });
  });
}
