import { fromPromise, type PromiseActorLogic } from 'xstate';
import type { Cause, Claims, Fate, Fault, Finding, Published, Remains, Standing } from './lifecycle.types.ts';

function step<Output = void, Input = unknown>(): PromiseActorLogic<Output, Input> {
  return fromPromise<Output, Input>(() => Promise.reject(new Error('The runtime provides this step')));
}

/** The work that the lifecycle invokes, by what each step tells it. Each rejects with a `Fault`. */
export const lifecycleSteps = {
  resolve: step<Standing>(),
  observe: step<Finding>(),
  adopt: step(),
  publish: step<Published>(),
  lapse: step(),
  claim: step(),
  create: step(),
  retract: step(),
  claimEntries: step(),
  update: step(),
  recordReceipt: step(),
  retire: step(),
  weigh: step<Claims>(),
  locate: step<Remains>(),
  delete: step(),
  release: step<void, { readonly fate: Fate; readonly cause: Cause | undefined }>(),
};

/** The guard behind each named fact that a step reports. */
export function isSo(_: unknown, fact: Cause | boolean | undefined): boolean {
  return Boolean(fact);
}

const unexplained: Fault = { remedy: 'retry', reason: 'InternalError', message: 'A step failed without saying why.' };

function isFault(error: unknown): error is Fault {
  return typeof error === 'object' && error !== null && 'remedy' in error && 'reason' in error && 'message' in error;
}

/** The fault that a step's error event carries. */
export function faultIn(event: object): Fault {
  return 'error' in event && isFault(event.error) ? event.error : unexplained;
}
