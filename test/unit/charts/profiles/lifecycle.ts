import assert from 'node:assert/strict';
import { chartRule } from '../../../../src/testing/charts/profile.ts';
import { subsets } from '../subsets.ts';

const cause = { reason: 'Sample', message: 'A sample.' };
const fault = (remedy, more = {}) => ({ ...cause, remedy, ...more });

const absent = { exists: false };
const present = { exists: true };
const differing = { exists: true, differs: true };
const each = (bases, facts) => bases.flatMap((base) => facts.map((fact) => ({ ...base, ...fact })));

/** Each fact that forbids a call is also given beside the facts that would otherwise ask for one. */
const findings = [
  absent,
  present,
  differing,
  { ...present, watchOnly: true },
  ...each([absent, differing], [{ watchOnly: true, watchedDrift: cause }, { foreign: cause }, { settling: true }]),
  ...each([absent], [{ lapsed: cause }, { lost: cause }, { blocked: cause }, { settling: true, lapsed: cause }]),
  ...each([present, differing], [{ unrecorded: true }, { provisioning: cause }, { busy: cause }]),
  ...each([differing], [{ refused: cause }, { unyielding: cause }, { foreign: cause, unrecorded: true }]),
  { ...present, foreign: cause },
];

const claims = subsets({ letGo: true, successor: true, held: cause, children: cause, keep: true, predecessors: true });
const remains = [
  absent,
  { ...absent, settling: true },
  ...each([present], subsets({ settling: true, busy: cause, held: cause, keep: cause, unyielding: cause })),
];

const MUTATING = ['create', 'update', 'retire', 'delete'];
const starts = (step, ...actors) => actors.some((actor) => step.started.includes(actor));
const resultOf = (step, actor) => (step.done?.actor === actor ? (step.done.output ?? {}) : undefined);
const isWaiting = ({ snapshot }) => snapshot.status === 'active' && Object.keys(snapshot.children).length === 0;

/**
 * `actor` may start only on a permit. `grants` says whether a step gives one; it is used up by the start, and lost
 * at any failure, delay or new pass. Steps named in `through` may come between.
 */
function needsPermit(name, actor, grants, through = []) {
  return chartRule(name, false, (held, step) => {
    const permitted = grants(step) || (held && !step.failed && !step.waited);
    if (starts(step, actor)) assert(permitted, `${actor} was started`);
    return permitted && !isWaiting(step) && step.started.every((started) => through.includes(started));
  });
}

function found(step, actor, wanted, ...forbidding) {
  const result = resultOf(step, actor);
  return result !== undefined && wanted(result) && forbidding.every((fact) => !result[fact]);
}

const NOT_OURS_TO_CHANGE = ['watchOnly', 'foreign', 'unrecorded'];
const IN_FLUX = ['settling', 'provisioning', 'busy'];

/** The deletion table of the design, for the rows that need no provider. */
function rowOf({ letGo, successor, held, children, keep }) {
  if (letGo || successor) return 'release';
  if (held || children) return 'hold';
  return keep ? 'release' : 'delete';
}

const rules = [
  needsPermit('G1: no create before the finalizer is saved', 'create', (step) => !!resultOf(step, 'claim')),
  needsPermit('G1: no update before its entries are saved', 'update', (step) => !!resultOf(step, 'claimEntries')),
  needsPermit(
    'G2, G5: a create follows an answer of "absent" that has settled, and only one does',
    'create',
    (step) => found(step, 'observe', (f) => !f.exists, ...NOT_OURS_TO_CHANGE, 'settling', 'lost', 'lapsed', 'blocked'),
    ['claim'],
  ),
  needsPermit(
    'G3, G4, G6: an update follows a difference in our own resource that can be applied in place',
    'update',
    (step) => found(step, 'observe', (f) => f.exists && f.differs, ...NOT_OURS_TO_CHANGE, ...IN_FLUX, 'refused'),
    ['claimEntries'],
  ),
  needsPermit('G3: what belongs to another is never adopted', 'adopt', (step) =>
    found(step, 'observe', (f) => f.unrecorded, 'foreign', 'watchOnly'),
  ),
  needsPermit('G3: a delete follows a sighting of our own resource that nothing protects', 'delete', (step) =>
    found(step, 'locate', (r) => r.exists, 'held', 'keep', 'busy'),
  ),
  needsPermit('G2: a claim is taken back only after a definite refusal', 'retract', ({ failed }) =>
    Boolean(failed?.actor === 'create' && failed.error.refused),
  ),
  needsPermit('G1: only a resource that has settled as lapsed loses its finalizer early', 'lapse', (step) =>
    found(step, 'observe', (f) => f.lapsed, 'settling'),
  ),
  needsPermit(
    'G4: a predecessor is deleted only once its successor is in place, or with the object',
    'retire',
    (step) => ['publish', 'weigh'].some((actor) => resultOf(step, actor)?.predecessors),
  ),

  chartRule('G1: the finalizer is released on confirmed absence or a keep policy', false, (wasGone, step) => {
    const isGone = wasGone || step.event.type === 'GONE';
    if (!starts(step, 'release')) return isGone;
    const isAbsent = found(step, 'locate', (r) => !r.exists, 'settling', 'busy', 'held');
    const isKept = found(step, 'locate', (r) => r.keep, 'held') || found(step, 'weigh', (c) => rowOf(c) === 'release');
    assert(isAbsent || isKept || isGone, 'release was started');
    assert.equal(step.snapshot.context.fate === 'gone', isAbsent, 'It reports the wrong fate');
    return isGone;
  }),

  chartRule('G1: the actor ends only when the finalizer is released or the object is gone', false, (wasGone, step) => {
    if (step.snapshot.status === 'done') assert(wasGone || resultOf(step, 'release'));
    return wasGone || step.event.type === 'GONE';
  }),

  chartRule('G4, G5: each pass does only what the object, and the deletion table, ask for', 'nothing', (last, step) => {
    const standing = resultOf(step, 'resolve');
    const weighed = resultOf(step, 'weigh');
    let mode = last;
    if (standing) mode = standing.deleting ? 'weigh' : standing.suspended ? 'nothing' : 'apply';
    if (weighed) mode = rowOf(weighed) === 'delete' ? 'delete' : 'nothing';
    if (starts(step, 'observe', 'adopt', 'claim', 'create', 'update', 'publish')) assert.equal(mode, 'apply');
    if (starts(step, 'weigh')) assert.equal(mode, 'weigh');
    if (starts(step, 'locate', 'delete')) assert.equal(mode, 'delete');
    if (starts(step, 'retire')) assert(mode === 'apply' || mode === 'delete');
    return starts(step, 'resolve') || isWaiting(step) ? 'nothing' : mode;
  }),

  chartRule('G2: a step under way is never abandoned, and only one runs at a time', null, (_, step) => {
    assert.deepEqual(step.abandoned, []);
    assert(Object.keys(step.snapshot.children).length <= 1);
    return null;
  }),

  chartRule('G11: exactly the calls that mutate run in states that the gate lets mutate', null, (_, step) => {
    if (step.started.length > 0) assert.equal(step.snapshot.hasTag('mutating'), starts(step, ...MUTATING));
    if (isWaiting(step)) assert(!step.snapshot.hasTag('mutating'));
    return null;
  }),

  chartRule('G7: Idle follows a sighting that equals the spec', false, (matched, step) => {
    const finding = resultOf(step, 'observe');
    if (step.snapshot.matches('Idle')) {
      assert(matched && found(step, 'publish', () => true, 'unsupported', 'predecessors'));
      assert(step.actions.includes('report'));
    }
    if (finding) return found(step, 'observe', (f) => f.exists, 'differs', 'foreign', 'unrecorded', ...IN_FLUX);
    return matched && !step.failed && step.started.length === 0 && !isWaiting(step);
  }),

  chartRule('G7: a failure is reported with its cause before the actor waits', false, (hadFailed, step) => {
    const hasFailed = hadFailed || step.failed !== undefined;
    if (hasFailed && isWaiting(step)) assert(step.actions.includes('report') && step.snapshot.context.cause);
    return hasFailed && !isWaiting(step) && !starts(step, 'resolve', 'release');
  }),

  chartRule('G8: no change is lost: the actor never waits with one unread', false, (wasUnread, step) => {
    const isUnread = !starts(step, 'resolve') && (wasUnread || ['CHANGED', 'GONE'].includes(step.event.type));
    assert(!(isUnread && isWaiting(step)));
    return isUnread;
  }),

  chartRule('G8: only a suspended object waits without a timer', null, (_, { snapshot }) => {
    const hasTimer = snapshot._nodes.some((node) => node.after.length > 0);
    if (isWaiting({ snapshot })) assert(hasTimer || snapshot.matches('Suspended'));
    return null;
  }),

  chartRule('G9: a failure is not tried again at once, unless the object has changed', false, (hadChanged, step) => {
    const hasChanged = hadChanged || ['CHANGED', 'GONE'].includes(step.event.type);
    const isRetry = step.failed && step.failed.error.remedy !== 'restart' && starts(step, 'resolve', ...MUTATING);
    assert(hasChanged || !isRetry);
    return hasChanged && !starts(step, 'resolve');
  }),
];

export const profile = {
  inputs: [{ turnMs: 0 }, { turnMs: 100 }],
  outputs: {
    resolve: subsets({ deleting: true, suspended: cause }),
    observe: findings,
    publish: subsets({ predecessors: true, unsupported: cause }),
    weigh: claims,
    locate: remains,
  },
  errors: [fault('retry'), fault('wait'), fault('stall'), fault('restart'), fault('stall', { refused: true })],
  // The count of attempts decides something only for an object that is gone, and then only up to a limit.
  distinguish: ({ dirty, gone, attempts, fault: last }) => [
    dirty,
    gone,
    gone ? Math.min(attempts, 5) : 0,
    last?.remedy,
  ],
  isPossible(event, { context }) {
    const hasSeenItGone = context.gone && !context.dirty;
    if (event.type === 'xstate.done.actor.resolve' && hasSeenItGone) return Boolean(event.output.deleting);
    return !(context.gone && event.type === 'GONE');
  },
  restsIn: ['Idle'],
  rules,
};
