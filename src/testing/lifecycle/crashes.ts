import { expectEnd, insist, isOver, mayNotRecur, placeOf, prepare, type Recording, trigger } from './operations.ts';
import { type Bench, perform } from './play.ts';
import type { Scenario } from './scenario.ts';

/** What arrives while no operator runs. */
type Gap = 'nothing' | 'an edit' | 'a delete';

interface Crash {
  readonly recording: Recording;
  /** Of the write, in the recording. */
  readonly index: number;
  readonly when: 'before' | 'after';
  readonly gap: Gap;
  readonly name: string;
  /** The outline of the object after a fault-free run of the same operation and gap. */
  readonly outline: string;
}

/** Resolves with whether the operator got as far as the write. */
function attempt(bench: Bench, crash: Crash): Promise<boolean> {
  const { recording, index, when, gap } = crash;
  return perform(bench, {}, async (play) => {
    const { operator } = play;
    const part = await prepare(play, recording.operation);
    const { match, skip } = placeOf(recording, index, part);
    const point = operator.crashAt(match, when, { skip });
    await trigger(part, recording.operation);

    await play.untilSeen('G8', 'the operation to go as recorded', async () => {
      return (
        !operator.isRunning ||
        ((await isOver(part, recording)) && point.hits.every(({ outcome }) => outcome === 'failed'))
      );
    });
    if (operator.isRunning) return false;
    await point.hit();
    play.story.push(crash.name);

    if (gap === 'an edit') await part.edit();
    if (gap === 'a delete') await part.delete();
    await operator.start();
    await expectEnd(play, part, crash);
    return true;
  });
}

/** For each write of the recording: a crash before and after it, each with every gap. `all` are the kind's recordings. */
export function crashScenarios(bench: Bench, recording: Recording, all: readonly Recording[]): Scenario[] {
  const { operation, writes } = recording;
  const outlineAfter = (wanted: string): string | undefined => all.find((each) => each.operation === wanted)?.outline;
  const edited = outlineAfter('update');
  // A second edit goes back to the original spec.
  const afterEdit =
    edited && { create: edited, repair: edited, update: outlineAfter('create'), delete: 'gone' }[operation];
  const gaps: (readonly [Gap, string | undefined])[] = [
    ['nothing', recording.outline],
    ['an edit', afterEdit],
    ['a delete', operation === 'delete' ? undefined : 'gone'],
  ];

  return writes.flatMap((write, index) => {
    return (['before', 'after'] as const).flatMap((when) =>
      gaps.flatMap(([gap, outline]) => {
        if (outline === undefined) return [];
        const name = `crash ${when} write ${index + 1} of ${writes.length} (${write.label}), ${gap} in the gap`;
        const crash = { recording, index, when, gap, name, outline };
        return [
          {
            name: `${operation}: ${name}`,
            run: () => insist(() => attempt(bench, crash), mayNotRecur(recording, index)),
          },
        ];
      }),
    );
  });
}
