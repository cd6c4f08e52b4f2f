/** Gives the lifecycle chart its real steps, status reports and delays. */
import type { AnyActorRef, PromiseActorLogic } from 'xstate';
import { lifecycleMachine } from '../../../machines/lifecycle.ts';
import type { LifecycleContext, Step } from '../../../machines/lifecycle.types.ts';
import type { Reporter } from '../status/reporter.ts';
import { delays } from './delays.ts';
import { faultOf } from './faults.ts';
import type { ObjectRuntime } from './object-runtime.ts';
import { stepLogic } from './step-logic.ts';
import { countDeletion, requestApproval, useApproval } from './steps/approval.ts';
import { adopt, claim, claimEntries, dropRecord, recordConflict, recordReceipt, retract } from './steps/claim.ts';
import { gatherDeletion, verify } from './steps/deletion.ts';
import { locate } from './steps/locate.ts';
import { create, remove, update } from './steps/mutate.ts';
import { observe } from './steps/observe.ts';
import { expire, publish } from './steps/publish.ts';
import { forgetLeftover, release } from './steps/release.ts';
import { resolve } from './steps/resolve.ts';

/** What the steps, actions and delays of one actor work with. */
export interface Binding {
  readonly runtime: ObjectRuntime;
  readonly reporter: Pick<Reporter, 'report' | 'reportIfSlow' | 'cancel'>;
  /** Told each time that the chart starts a timer. */
  onDelay(ms: number): void;
}

/** By lifecycle actor, so that all actors can share one machine. */
export const bindings = new Map<AnyActorRef, Binding>();

function bindingOf(actor: AnyActorRef | undefined): Binding {
  const binding = actor && bindings.get(actor);
  if (!binding) throw new Error('A lifecycle actor was started without a binding');
  return binding;
}

function step<Output>(
  name: Step,
  work: (runtime: ObjectRuntime, chartContext: LifecycleContext) => Promise<Output>,
): PromiseActorLogic<Output, LifecycleContext> {
  return stepLogic<Output, LifecycleContext>(async (lifecycle, chartContext) => {
    const { runtime } = bindingOf(lifecycle);
    runtime.calls.lastStatus = undefined;
    try {
      return await work(runtime, chartContext);
    } catch (error) {
      throw faultOf(runtime, error, name);
    }
  });
}

function delay(name: keyof typeof delays): (args: { self: AnyActorRef; context: LifecycleContext }) => number {
  return ({ self, context }) => {
    const binding = bindingOf(self);
    const ms = delays[name](binding.runtime.manager.timing, context);
    binding.onDelay(ms);
    return ms;
  };
}

export const boundLifecycle = lifecycleMachine.provide({
  actors: {
    resolve: step('resolve', resolve),
    dropRecord: step('record', dropRecord),
    observe: step('observe', observe),
    recordConflict: step('record', recordConflict),
    adopt: step('record', adopt),
    publish: step('publish', publish),
    expire: step('publish', expire),
    claim: step('record', claim),
    create: step('create', create),
    retract: step('record', retract),
    claimEntries: step('record', claimEntries),
    update: step('update', update),
    recordReceipt: step('record', recordReceipt),
    requestApproval: step('record', requestApproval),
    useApproval: step('record', useApproval),
    gatherDeletion: step('delete', gatherDeletion),
    locate: step('delete', locate),
    countDeletion: step('delete', countDeletion),
    verify: step('delete', verify),
    delete: step('delete', remove),
    forgetLeftover: step('delete', forgetLeftover),
    release: step('release', release),
  },
  actions: {
    report: ({ self, context }, { phase }) => bindingOf(self).reporter.report(phase, context),
    reportIfSlow: ({ self, context }, { phase }) => bindingOf(self).reporter.reportIfSlow(phase, context),
    cancelReport: ({ self }) => bindingOf(self).reporter.cancel(),
  },
  delays: { resync: delay('resync'), poll: delay('poll'), settle: delay('settle'), backoff: delay('backoff') },
});
