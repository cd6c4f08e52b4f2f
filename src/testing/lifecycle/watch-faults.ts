import type { WatchEvent } from '../../kubernetes/types.ts';
import { expectEnd, prepare, type Recording, trigger } from './operations.ts';
import { type Bench, perform } from './play.ts';
import type { Scenario } from './scenario.ts';

/** A `stale` event comes again after its successor. */
type WatchFault = 'dropped' | 'repeated' | 'stale';

function run(bench: Bench, recording: Recording, position: number, fault: WatchFault, name: string): Promise<void> {
  return perform(bench, {}, async (play) => {
    const { watches } = play.operator;
    const kindName = play.kind.type.kind;
    const part = await prepare(play, recording.operation);
    await play.until('G8', 'the watch to open', () => watches.isOpen(kindName));
    play.story.push(name);
    const seen: WatchEvent[] = [];
    watches.tamper((event) => {
      if (!part.isIt(event.object)) return [event];
      const index = seen.push(event) - 1;
      if (fault === 'stale') return index === position + 1 ? [event, ...seen.slice(position, index)] : [event];
      if (index !== position) return [event];
      return fault === 'repeated' ? [event, event] : [];
    });
    await trigger(part, recording.operation);

    // Only a new list can make up for the user's change. The echo of its own write, the operator must do without.
    const isNews = position === 0 || recording.events[position]?.type === 'DELETED';
    await play.until('G8', 'the event to tamper with', () => seen.length > position + (fault === 'stale' ? 1 : 0));
    if (fault === 'dropped' && isNews) watches.expire(kindName);
    await expectEnd(play, part, recording);
    if (recording.outline !== 'gone') await part.expectQuiet();
  });
}

/** For each watch event of the recording: it is dropped, repeated, or comes again when it is out of date. */
export function watchScenarios(bench: Bench, recording: Recording): Scenario[] {
  const { operation, events } = recording;
  return events.flatMap(({ type }, position) => {
    const faults: WatchFault[] = ['dropped', 'repeated', ...(position < events.length - 1 ? ['stale' as const] : [])];
    return faults.map((fault) => {
      const name = `event ${position + 1} of ${events.length} (${type}) is ${fault}`;
      return { name: `${operation}: ${name}`, run: () => run(bench, recording, position, fault, name) };
    });
  });
}
