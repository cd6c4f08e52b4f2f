import { expect, test } from 'vitest';
import { worldPaths } from '../../../src/testing/lifecycle/world-paths.ts';
import { describeEvent, eventsIn, next, unborn } from '../../../src/testing/lifecycle/world.ts';

const all = {
  resource: true,
  edit: true,
  invalid: true,
  dependency: true,
  drift: true,
  remove: true,
  plant: true,
  usurp: true,
  stallsWhenLost: false,
};
const referenceOnly = { ...all, resource: false, drift: false, remove: false, plant: false, usurp: false };

/** Where the model says that a story ends. Each step must be one that it offers. */
function endOf(story: string, can = all) {
  return story.split(' > ').reduce((world, name) => {
    const event = eventsIn(world, can).find((offered) => describeEvent(offered) === name);
    if (!event) throw new Error(`${name} is not offered in ${JSON.stringify(world)}`);
    return next(world, event, can);
  }, unborn);
}

test.for([
  ['begin > apply > edit with 429', 'live', 'current'],
  ['begin > apply with lostReplyAndLaggingReads > restart', 'live', 'current'],
  ['begin > apply with deleteMidCall', 'none', 'none'],
  ['dependencyMissing > apply', 'live', 'none'],
  ['dependencyMissing > apply > recover', 'live', 'current'],
  ['begin > apply > paused > edit', 'live', 'outdated'],
  ['begin > apply > paused > drift > recover', 'live', 'current'],
  ['begin > apply > paused > delete', 'deleting', 'current'],
  ['begin > apply > invalid > delete', 'none', 'none'],
  ['begin > apply > down > delete', 'deleting', 'current'],
  ['begin > apply > down > remove > delete', 'deleting', 'none'],
  ['begin > apply > down > delete > deleteWithKeep', 'left', 'current'],
  ['begin > refusing > apply > delete', 'none', 'none'],
  ['begin > apply > policyMistyped', 'deleting', 'current'],
  ['begin > apply > observed > drift > delete', 'left', 'drifted'],
  ['begin > plant > apply > delete', 'none', 'foreign'],
  ['begin > apply > remove', 'live', 'current'],
])('%s leaves the object %s and the resource %s', ([story, object, resource]) => {
  expect(endOf(story)).toMatchObject({ object, resource });
});

test('a resource whose loss must not be hidden stays absent until the user allows a new one', () => {
  const can = { ...all, stallsWhenLost: true };
  expect(endOf('begin > apply > remove > restart', can).resource).toBe('none');
  expect(endOf('begin > apply > remove > allowRecreate', can).resource).toBe('current');
});

test.for([
  ['everything', all],
  ['a resource that is not made again', { ...all, stallsWhenLost: true }],
  ['no resource', referenceOnly],
])('for a fixture with %s, the paths take every event in every state', ([, can]) => {
  const paths = worldPaths(can);
  const keyOf = (world, event) =>
    `${world.object} ${world.resource} ${world.holds} ${world.trouble}: ${describeEvent(event)}`;
  const taken = new Set(paths.flat().map(({ before, event }) => keyOf(before, event)));
  const reached = [unborn, ...paths.flat().map(({ state }) => state.context)];
  const possible = new Set(reached.flatMap((world) => eventsIn(world, can).map((event) => keyOf(world, event))));
  expect(taken).toEqual(possible);
  for (const path of paths) {
    expect(endOf(path.map(({ event }) => describeEvent(event)).join(' > '), can)).toEqual(path.at(-1).state.context);
  }
});
