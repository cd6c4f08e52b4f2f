import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';

export interface Edge {
  /** A state's path, with dots. Empty for the chart itself. */
  readonly from: string;
  /** Absent for a transition that stays where it is. */
  readonly to: string | undefined;
  /** An event's name, or `done`, `error`, `after DELAY` or `always`. */
  readonly trigger: string;
  readonly guard: string | undefined;
  readonly actions: readonly string[];
}

export interface OutlineState {
  readonly path: string;
  readonly name: string;
  readonly description: string;
  readonly final: boolean;
  /** The path of the child that it starts in. */
  readonly initial: string | undefined;
  readonly invokes: readonly string[];
  readonly tags: readonly string[];
  readonly children: readonly OutlineState[];
}

/** A chart as plain data, read from the machine that runs. */
export interface Outline {
  readonly id: string;
  readonly root: OutlineState;
  /** In the order in which their guards are tried. */
  readonly edges: readonly Edge[];
}

/** The name of a guard, action or actor, however it is given. */
export function nameOf(given: unknown): string {
  if (typeof given === 'string') return given;
  if (typeof given === 'object' && given !== null && 'type' in given) return String(given.type);
  return (typeof given === 'function' && given.name) || 'inline';
}

const pathOf = (node: AnyStateNode): string => node.path.join('.');

function triggerOf(transition: AnyTransitionDefinition): string {
  const { eventType } = transition;
  if ('delay' in transition) return `after ${String(transition.delay)}`;
  if (eventType.startsWith('xstate.done.')) return 'done';
  if (eventType.startsWith('xstate.error.')) return 'error';
  return eventType === '' ? 'always' : eventType;
}

export function outlineOf(machine: AnyStateMachine): Outline {
  const edges: Edge[] = [];
  const visit = (node: AnyStateNode): OutlineState => {
    const delayed = new Map(node.after.map((transition) => [transition.eventType, transition]));
    for (const transition of [...(node.always ?? []), ...[...node.transitions.values()].flat()]) {
      const { target, guard, actions, eventType } = transition;
      edges.push({
        from: pathOf(node),
        to: target?.map(pathOf)[0],
        trigger: triggerOf(delayed.get(eventType) ?? transition),
        guard: guard === undefined ? undefined : nameOf(guard),
        actions: actions.map(nameOf),
      });
    }
    return {
      path: pathOf(node),
      name: node.key,
      description: node.description ?? '',
      final: node.type === 'final',
      initial: node.type === 'compound' ? node.initial.target.map(pathOf)[0] : undefined,
      invokes: node.invoke.map(({ src }) => nameOf(src)),
      tags: node.tags,
      children: Object.values(node.states).map(visit),
    };
  };
  return { id: machine.id, root: visit(machine.root), edges };
}

export function statesIn(state: OutlineState): OutlineState[] {
  return state.children.flatMap((child) => [child, ...statesIn(child)]);
}

export function labelOf({ trigger, guard }: Edge): string {
  return guard === undefined ? trigger : `${trigger} [${guard}]`;
}
