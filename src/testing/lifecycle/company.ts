import type { Match } from '../harness/calls.ts';
import { typeOf } from '../harness/objects.ts';
import type { Stage } from './fixture.ts';
import { Part } from './part.ts';
import { type Bench, NEVER_MS, perform } from './play.ts';
import type { Scenario } from './scenario.ts';

/** As when a namespace is deleted: a Secret vanishes at once, and a parent must wait for its child. */
function deleteDependencyFirst(bench: Bench): Promise<void> {
  return perform(bench, {}, async (play) => {
    const { namespace, stage } = play;
    const part = new Part(play);
    play.story.push('apply', 'delete the dependency', 'delete');
    await play.begin();
    await part.apply();
    await part.expectReady();
    if (!stage.dependency) throw new Error('Every stage of a fixture must offer the same');
    const { kind, name } = stage.dependency;
    play.releaseBystanders();
    await namespace.delete(kind, name);
    await part.delete();
    await part.expectGone();
    await play.untilSeen(
      'G8',
      `${typeOf(kind).kind} ${name} to be gone`,
      async () => !(await namespace.find(kind, name)),
    );
  });
}

/** With no backoff that ever ends, only a wake can bring it on. */
function wakeByDependency(bench: Bench): Promise<void> {
  return perform(bench, { backoffMs: NEVER_MS, maxBackoffMs: NEVER_MS }, async (play) => {
    const part = new Part(play);
    play.story.push('apply', 'the dependency arrives');
    await play.begin({ withDependency: false });
    await part.apply();
    await part.expectTrouble('Pending');
    await play.supplyDependency();
    await part.expectReady();
  });
}

function hangBesideSibling(bench: Bench, side: 'provider' | 'kubernetes'): Promise<void> {
  // A deadline would end the hang, and free whoever waits behind it.
  return perform(bench, { requestTimeoutMs: NEVER_MS }, async (play) => {
    const sibling = play.stage.sibling?.(1);
    if (!sibling) throw new Error('Every stage of a fixture must offer the same');
    const [slow, other] = [new Part(play), new Part(play, sibling)];
    play.story.push(`apply, and a write to ${side} hangs`, 'apply and delete a sibling');
    await play.begin();
    const match: Match = (call) => call.write && call.to === side && slow.concerns(call);
    const held = play.operator.faults.hold(match);
    await slow.apply();
    await play.until('G8', 'the write', () => held.hits.length > 0);
    await other.apply();
    await play.untilSeen('G9', `${sibling.name} to be Ready`, () => other.isConverged());
    held.clear();
    await slow.expectReady();
    await other.delete();
    await other.expectGone();
    await slow.expectReady('G3');
  });
}

/** What takes more than one object. */
export function companyScenarios(bench: Bench, { dependency, sibling, serial, look }: Stage): Scenario[] {
  const all = [
    dependency && { name: 'its dependency wakes it at once', run: () => wakeByDependency(bench) },
    dependency && { name: 'its dependency is deleted first', run: () => deleteDependencyFirst(bench) },
    sibling && {
      name: 'a write to Kubernetes hangs beside a sibling',
      run: () => hangBesideSibling(bench, 'kubernetes'),
    },
    sibling &&
      look &&
      !serial && { name: 'a provider call hangs beside a sibling', run: () => hangBesideSibling(bench, 'provider') },
  ];
  return all.flatMap((scenario) => (scenario ? [scenario] : []));
}
