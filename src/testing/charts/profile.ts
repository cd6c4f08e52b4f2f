import type { AnyEventObject, AnyMachineSnapshot } from 'xstate';

/** What one event did to a chart. */
export interface ChartStep {
  /** `xstate.init`, an event of the profile, a delay, or an invoke's `xstate.done.actor.ID` or `xstate.error.actor.ID`. */
  readonly event: AnyEventObject;
  /** The name of the actor whose result this is, and the result. */
  readonly done: { readonly actor: string; readonly output: unknown } | undefined;
  readonly failed: { readonly actor: string; readonly error: unknown } | undefined;
  /** The name of the delay that ran out. */
  readonly waited: string | undefined;
  /** The actors that it started, by name. */
  readonly started: readonly string[];
  /** The actors that it stopped before they had a result. */
  readonly abandoned: readonly string[];
  /** The named actions that it ran, in order, without `assign`s. */
  readonly actions: readonly string[];
  readonly snapshot: AnyMachineSnapshot;
}

/**
 * An invariant of every path. It follows a path step by step, and keeps what it must remember as a small JSON value.
 */
export interface ChartRule<Memory = unknown> {
  readonly name: string;
  readonly initial: Memory;
  /** Returns the next memory, and throws if the step breaks the invariant. */
  next(memory: Memory, step: ChartStep): Memory;
}

/** The inputs, events and results that a chart can get, and the rules that it must keep. */
export interface ChartProfile {
  /** Samples of the chart's input. The default is one `undefined`. */
  readonly inputs?: readonly unknown[];
  /** Samples of the events that carry data. Other events are sent with only their type. */
  readonly events?: readonly AnyEventObject[];
  /** What each actor can resolve with, by its name. The default is `undefined`. */
  readonly outputs?: Readonly<Record<string, readonly unknown[]>>;
  /** What any actor can reject with. The default is an `Error`. */
  readonly errors?: readonly unknown[];
  /** Returns the part of the context that decides anything, with counters capped. The default is all of it. */
  distinguish?(context: unknown): unknown;
  /** The search gives up after this many steps. The default is 500,000. */
  readonly mostSteps?: number;
  /** Leaves out events that the rest of the program cannot send in that state. */
  isPossible?(event: AnyEventObject, snapshot: AnyMachineSnapshot): boolean;
  /** From every state, one of these or a final state can be reached. */
  readonly restsIn?: readonly string[];
  /** A failed actor may end the chart with its error, for the caller to handle. */
  readonly rethrows?: boolean;
  readonly rules?: readonly ChartRule[];
}

/** Infers the type of a rule's memory from `initial`. */
export function chartRule<Memory>(name: string, initial: Memory, next: ChartRule<Memory>['next']): ChartRule<Memory> {
  return { name, initial, next };
}
