/**
 * A model of what a user and a provider can do, and of where the guarantees say that leaves things once the operator
 * has done what it can. It knows nothing of the lifecycle chart.
 */

/** What a kind and its fixture offer. */
export interface Abilities {
  readonly resource: boolean;
  readonly edit: boolean;
  readonly invalid: boolean;
  readonly dependency: boolean;
  readonly drift: boolean;
  readonly remove: boolean;
  readonly plant: boolean;
  readonly usurp: boolean;
  /** A resource that has vanished is not made again. */
  readonly stallsWhenLost: boolean;
}

/** A provider that answers every call with 503, every read with 500, or every write with 400. */
export type Outage = 'down' | 'blind' | 'refusing';

/** What keeps the operator from doing as asked, until it ends. There is one at a time. */
export type Trouble = Outage | 'paused' | 'observed' | 'invalid' | 'dependencyMissing' | 'policyMistyped';

/** What befalls the first write that an event leads to. */
export type Mishap =
  | '429'
  | 'lostReply'
  | 'laggingReads'
  | 'lostReplyAndLaggingReads'
  | 'editMidCall'
  | 'deleteMidCall';

export interface World {
  /** `left` has been deleted, and has left its resource behind. */
  readonly object: 'unborn' | 'none' | 'live' | 'deleting' | 'left';
  /** `outdated` matches the spec before the last edit. */
  readonly resource: 'none' | 'current' | 'outdated' | 'drifted' | 'foreign';
  /** The object has made a resource. */
  readonly holds: boolean;
  readonly trouble: Trouble | undefined;
}

type Action = 'apply' | 'edit' | 'delete' | 'drift' | 'remove';

export type WorldEvent =
  | { readonly type: Action; readonly mishap?: Mishap }
  | { readonly type: 'trouble'; readonly trouble: Trouble }
  | {
      readonly type: 'begin' | 'recover' | 'deleteWithKeep' | 'plant' | 'usurp' | 'allowRecreate' | 'restart' | 'rest';
    };

export const unborn: World = { object: 'unborn', resource: 'none', holds: false, trouble: undefined };

export const isOutage = (trouble: Trouble | undefined): trouble is Outage =>
  trouble === 'down' || trouble === 'blind' || trouble === 'refusing';

/** Where the guarantees say that it all comes to rest. */
function settle(world: World, can: Abilities): World {
  const { object, resource, holds, trouble } = world;
  if (object === 'deleting') {
    if (trouble === 'observed') return { ...world, object: 'left' };
    const isConfirmedGone = trouble === 'refusing' && resource === 'none';
    if (holds && trouble !== undefined && trouble !== 'invalid' && !isConfirmedGone) return world;
    const lasting = isOutage(trouble) || trouble === 'dependencyMissing' ? trouble : undefined;
    return { object: 'none', resource: resource === 'foreign' ? resource : 'none', holds: false, trouble: lasting };
  }
  const isLost = holds && resource === 'none' && can.stallsWhenLost;
  if (object !== 'live' || trouble !== undefined || resource === 'foreign' || isLost) return world;
  return { ...world, resource: 'current', holds: true };
}

function change(world: World, event: WorldEvent): World {
  switch (event.type) {
    case 'begin':
      return { ...world, object: 'none' };
    case 'apply':
      return { ...world, object: 'live' };
    case 'edit':
      return world.resource === 'current' ? { ...world, resource: 'outdated' } : world;
    case 'delete':
      return { ...world, object: 'deleting' };
    case 'deleteWithKeep':
      return { ...world, object: 'left' };
    case 'drift':
      return { ...world, resource: 'drifted' };
    case 'remove':
      return { ...world, resource: 'none' };
    case 'plant':
    case 'usurp':
      return { ...world, resource: 'foreign' };
    case 'allowRecreate':
      return { ...world, holds: false };
    case 'trouble': {
      const object =
        event.trouble === 'policyMistyped' ? 'deleting' : world.object === 'unborn' ? 'none' : world.object;
      return { ...world, object, trouble: event.trouble };
    }
    case 'recover':
      return { ...world, trouble: undefined };
    case 'restart':
    case 'rest':
      return world;
  }
}

export function next(world: World, event: WorldEvent, can: Abilities): World {
  const settled = settle(change(world, event), can);
  const isDeletedToo = 'mishap' in event && event.mishap === 'deleteMidCall';
  return isDeletedToo ? next(settled, { type: 'delete' }, can) : settled;
}

function mishapsOf(type: Action, can: Abilities): WorldEvent[] {
  if (!can.resource || (type === 'remove' && can.stallsWhenLost)) return [];
  const mishaps: Mishap[] = ['429', 'lostReply', 'laggingReads', 'lostReplyAndLaggingReads'];
  if (type !== 'delete') mishaps.push(...(can.edit ? ['editMidCall' as const] : []), 'deleteMidCall');
  return mishaps.map((mishap) => ({ type, mishap }));
}

/** What can happen next. */
export function eventsIn({ object, resource, holds, trouble }: World, can: Abilities): WorldEvent[] {
  const events: WorldEvent[] = [];
  const isCalm = trouble === undefined && resource !== 'foreign';
  const isSound = object === 'live' && resource === 'current';
  const offer = (isPossible: boolean, ...offered: WorldEvent[]): void => {
    if (isPossible) events.push(...offered);
  };
  const act = (isPossible: boolean, type: Action, writes: boolean): void =>
    offer(isPossible, { type }, ...(isCalm && writes ? mishapsOf(type, can) : []));
  const troubleWith = (isPossible: boolean, ...troubles: Trouble[]): void =>
    offer(isPossible && isCalm, ...troubles.map((each) => ({ type: 'trouble' as const, trouble: each })));

  if (object === 'left') return [];
  if (object === 'unborn') {
    offer(true, { type: 'begin' });
    troubleWith(can.dependency, 'dependencyMissing');
    return events;
  }
  const canBeDisturbed = isSound && (trouble === undefined || trouble === 'paused' || trouble === 'down');
  const canBeEdited = object === 'live' && trouble !== 'invalid' && (isSound || !holds);
  // A kind that has no resource holds nothing that a trouble could protect.
  const canBeDeleted = object === 'live' && (can.resource || trouble !== 'paused');
  act(object === 'none', 'apply', true);
  act(can.edit && canBeEdited, 'edit', isSound);
  act(can.drift && (canBeDisturbed || (isSound && trouble === 'observed')) && trouble !== 'down', 'drift', true);
  act(can.remove && canBeDisturbed, 'remove', true);
  act(canBeDeleted, 'delete', isSound);
  offer(can.resource && holds && resource === 'current' && trouble !== 'observed', { type: 'deleteWithKeep' });
  offer(can.plant && isCalm && object === 'none', { type: 'plant' });
  offer(can.usurp && isCalm && isSound, { type: 'usurp' });
  offer(isCalm && object === 'live' && resource === 'none', { type: 'allowRecreate' });
  troubleWith(can.resource && (isSound || object === 'none'), 'down', 'blind', 'refusing');
  troubleWith(isSound || object === 'none', 'paused');
  troubleWith(can.resource && isSound, 'observed', 'policyMistyped');
  troubleWith(can.invalid && isSound, 'invalid');
  offer(trouble !== undefined, { type: 'recover' });
  offer(object !== 'none', { type: 'restart' });
  offer(object === 'live' && !isOutage(trouble) && trouble !== 'dependencyMissing', { type: 'rest' });
  return events;
}

/** Whether the operator learns of it only by looking again unasked. */
export function needsResync(world: World, { type }: WorldEvent): boolean {
  if (type === 'recover') return world.trouble === 'refusing';
  return (type === 'drift' || type === 'remove' || type === 'usurp') && world.trouble !== 'paused';
}

export function describeEvent(event: WorldEvent): string {
  if (event.type === 'trouble') return event.trouble;
  return 'mishap' in event ? `${event.type} with ${event.mishap}` : event.type;
}
