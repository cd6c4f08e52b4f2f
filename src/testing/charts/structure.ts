import type {
  AnyEventObject,
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
} from 'xstate';
import type { ChartProfile } from './profile.ts';

/** Lists every state, the root included. */
export function statesOf(machine: AnyStateMachine): AnyStateNode[] {
  const descend = (node: AnyStateNode): AnyStateNode[] => [node, ...Object.values(node.states).flatMap(descend)];
  return descend(machine.root).filter((node) => node.type !== 'history');
}

/** Lists a state's transitions, including the eventless ones. Each guarded branch counts as one. */
export function transitionsOf(node: AnyStateNode): AnyTransitionDefinition[] {
  return [...[...node.transitions.values()].flat(), ...(node.always ?? [])];
}

export function describeTransition(transition: AnyTransitionDefinition): string {
  const { source, eventType, target, guard } = transition;
  const siblings = eventType === '' ? source.always : source.transitions.get(eventType);
  const guardName = typeof guard === 'object' ? guard.type : typeof guard === 'string' ? guard : guard && 'guard';
  const trigger = `${eventType || 'always'} #${(siblings?.indexOf(transition) ?? 0) + 1}`;
  const targets = target?.map(({ id }) => id).join(', ') ?? 'itself';
  return `${source.id} on ${trigger}${guardName ? ` [${guardName}]` : ''} to ${targets}`;
}

/** The names of the running actors, by invoke id. */
export function invokesOf(snapshot: AnyMachineSnapshot): Map<string, string> {
  const invokes = snapshot.status === 'active' ? snapshot._nodes.flatMap((node) => node.invoke) : [];
  return new Map(invokes.map(({ id, src }) => [id, typeof src === 'string' ? src : id]));
}

/** The name of the delay, if this is the type of the event that it sends. */
export function delayOf(eventType: string): string | undefined {
  return /^xstate\.after\.([^.]+)\./.exec(eventType)?.[1];
}

/** Lists the events that can happen in a state. Every running actor can fail, whether the chart expects that or not. */
export function eventsIn(snapshot: AnyMachineSnapshot, profile: ChartProfile): AnyEventObject[] {
  if (snapshot.status !== 'active') return [];
  const results = [...invokesOf(snapshot)].flatMap(([actorId, actor]) => [
    ...(profile.outputs?.[actor] ?? [undefined]).map((output) => ({ type: `xstate.done.actor.${actorId}`, output })),
    ...(profile.errors ?? [new Error('It failed')]).map((error) => ({ type: `xstate.error.actor.${actorId}`, error })),
  ]);
  const delays = snapshot._nodes.flatMap((node) => node.after.map(({ eventType }) => eventType));
  const known = statesOf(snapshot.machine).flatMap((node) => [...node.transitions.keys()]);
  const sent = [...new Set(known)].flatMap((type) => {
    if (type.startsWith('xstate.')) return [];
    const samples = profile.events?.filter((event) => event.type === type) ?? [];
    return samples.length > 0 ? samples : [{ type }];
  });
  const events = [...results, ...[...new Set(delays)].map((type) => ({ type })), ...sent];
  return events.filter((event) => profile.isPossible?.(event, snapshot) ?? true);
}

export function describeEvent({ type, ...data }: AnyEventObject): string {
  const text = JSON.stringify(data, (_key, value: unknown) => (value instanceof Error ? value.message : value));
  return `${type.replace(/^xstate\./, '')}${text === '{}' ? '' : ` ${text}`}`;
}
