import { type AnyActorRef, fromPromise, type PromiseActorLogic } from 'xstate';
import { lifecycleMachine } from '../../../machines/lifecycle.ts';
import type { Fault, LifecycleContext, Step } from '../../../machines/lifecycle.types.ts';
import { delays } from './delays.ts';
import { faultOf } from './faults.ts';
import type { Reporter } from '../status/reporter.ts';
import type { Subject } from './subject.ts';
import { adopt, claim, claimEntries, recordReceipt, retract } from './steps/claim.ts';
import { create, Refusal, update } from './steps/mutate.ts';
import { observe } from './steps/observe.ts';
import { lapse, publish } from './steps/publish.ts';
import { release } from './steps/release.ts';
import { locate, remove, retire } from './steps/remove.ts';
import { resolve } from './steps/resolve.ts';
import { weigh } from './steps/weigh.ts';

/** What stands behind one lifecycle actor. */
export interface Binding {
  readonly subject: Subject;
  readonly reporter: Pick<Reporter, 'report' | 'reportIfLingering'>;
  /** In milliseconds since the epoch. */
  nextLookAt: number | undefined;
}

/** Every actor is its own system, so that one machine can serve them all with nothing secret in its context. */
export const bindings = new WeakMap<object, Binding>();

function bindingOf({ system }: Pick<AnyActorRef, 'system'>): Binding {
  const binding = bindings.get(system);
  if (!binding) throw new Error('A lifecycle actor was started without a subject');
  return binding;
}

/** Cleans every sentence in what a step tells the chart. */
function cleaned<Told>(subject: Subject, told: Told): Told {
  for (const fact of Object.values(told ?? {})) {
    if (typeof fact === 'object' && fact !== null && 'message' in fact && typeof fact.message === 'string') {
      fact.message = subject.clean(fact.message);
    }
  }
  return told;
}

function step<Output, Input = unknown>(
  name: Step,
  work: (subject: Subject, input: Input) => Promise<Output>,
): PromiseActorLogic<Output, Input> {
  return fromPromise<Output, Input>(async (actor) => {
    const { subject } = bindingOf(actor);
    try {
      return cleaned(subject, await work(subject, actor.input));
    } catch (thrown) {
      const error = thrown instanceof Refusal ? thrown.cause : thrown;
      const fault = faultOf(error, name);
      if (fault.reason === 'InternalError' && error instanceof Error)
        subject.say('error', error.stack ?? '', fault.reason);
      throw { ...fault, message: subject.clean(fault.message), refused: thrown instanceof Refusal } satisfies Fault;
    }
  });
}

function delay(name: keyof typeof delays): (args: { self: AnyActorRef; context: LifecycleContext }) => number {
  return ({ self, context }) => {
    const binding = bindingOf(self);
    const ms = delays[name](binding.subject, context);
    binding.nextLookAt = Date.now() + ms;
    return ms;
  };
}

/** The lifecycle chart, bound to Kubernetes and the providers. */
export const boundLifecycle = lifecycleMachine.provide({
  actors: {
    resolve: step('resolve', resolve),
    observe: step('observe', observe),
    adopt: step('record', adopt),
    publish: step('publish', publish),
    lapse: step('publish', lapse),
    claim: step('record', claim),
    create: step('create', create),
    retract: step('record', retract),
    claimEntries: step('record', claimEntries),
    update: step('update', update),
    recordReceipt: step('record', recordReceipt),
    retire: step('delete', retire),
    weigh: step('delete', weigh),
    locate: step('delete', locate),
    delete: step('delete', remove),
    release: step('release', (subject, { fate, cause }) => release(subject, fate, cause)),
  },
  actions: {
    report: ({ self, context }, { phase }) => bindingOf(self).reporter.report(phase, context),
    reportIfLingering: ({ self, context }, { phase }) => bindingOf(self).reporter.reportIfLingering(phase, context),
  },
  delays: {
    resync: delay('resync'),
    poll: delay('poll'),
    settle: delay('settle'),
    backoff: delay('backoff'),
  },
});
