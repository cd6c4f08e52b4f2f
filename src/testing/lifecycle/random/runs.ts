import fc from 'fast-check';
import { isKubeError, messageOf } from '../../../kubernetes/errors.ts';
import { type Call, isEvent } from '../../harness/calls.ts';
import type { Injection } from '../../harness/faults.ts';
import { ObjectUnderTest } from '../object-under-test.ts';
import { type Suite, withScenarioRun, type ScenarioRun } from '../scenario-run.ts';
import { type Command, commands, describeCommand } from './commands.ts';

const TIMING = { lingerMs: 20 };
/** A `wait` ends when the operator has made no call for this long. */
const SILENCE_MS = 30;
/** Each failing attempt may take a whole timeout, so shrinking gets a limit. */
const SHRINKING_TIME_MS = 180_000;

export interface RandomRunOptions {
  readonly seed: number;
  readonly runs: number;
  readonly objects: number;
  readonly commands: number;
}

/** `kept` has been deleted with a keep policy, and its name is not used again. */
type ExpectedState = 'none' | 'live' | 'paused' | 'deleted' | 'deletedWhilePaused' | 'kept';

/** Carries out commands without waiting for the operator, and knows where each object must end. */
class CommandRunner {
  readonly #run: ScenarioRun;
  readonly #states: Map<ObjectUnderTest, ExpectedState>;
  readonly #faults: Injection[] = [];
  #hasDependency = false;

  constructor(run: ScenarioRun, size: number) {
    const { sibling } = run.setup;
    if (!sibling) throw new Error('Random runs need a fixture that offers `sibling`');
    const fixtures = Array.from({ length: size }, (_, index) => (index === 0 ? run.setup : sibling(index)));
    this.#run = run;
    this.#states = new Map(fixtures.map((fixture) => [new ObjectUnderTest(run, fixture), 'none']));
  }

  async execute(command: Command): Promise<void> {
    const { operator } = this.#run;
    if ('object' in command) return this.#actOnObject(command);
    if ('side' in command) return void this.#faults.push(this.#inject(command));
    switch (command.type) {
      case 'supplyDependency':
        return this.#supplyDependency();
      case 'restart':
        return operator.restart();
      case 'cutWatches':
        return operator.watches.cut();
      case 'expireWatches':
        return operator.watches.expire();
      case 'wait':
        return this.#wait(command.calls);
      case 'settle':
        return this.settle();
    }
  }

  /** Ends all faults and pauses. Every object must then reach the state that its last command asked for. */
  async settle(): Promise<void> {
    const { operator } = this.#run;
    for (const fault of this.#faults.splice(0)) fault.clear();
    if (!operator.isRunning) await operator.start();
    await this.#supplyDependency();
    for (const tested of this.#states.keys()) await this.#resume(tested);
    for (const [tested, state] of this.#states) {
      if (state !== 'none') await (state === 'live' ? tested.expectReady() : tested.expectGone());
    }
  }

  /** Deletes everything at once, the dependency first, as the deletion of a namespace may. */
  async deleteEverything(): Promise<void> {
    const { namespace, setup } = this.#run;
    const live = [...this.#states].flatMap(([tested, state]) => (state === 'live' ? [tested] : []));
    await Promise.all(live.map((tested) => tested.expectQuiet()));
    this.#run.stopCheckingBystanders();
    if (setup.dependency) await namespace.delete(setup.dependency.kind, setup.dependency.name);
    await Promise.all(live.map((tested) => tested.delete()));
    for (const tested of live) await tested.expectGone();
  }

  async #actOnObject({ type, object }: Extract<Command, { object: number }>): Promise<void> {
    const [tested, state] = [...this.#states][object] ?? [];
    if (!tested) return;
    const become = (next: ExpectedState): void => void this.#states.set(tested, next);
    if (type === 'resume') return this.#resume(tested);
    if (type === 'apply') {
      const isFree = state === 'none' || (state === 'deleted' && !(await tested.find()));
      if (!isFree) return;
      await tested.expectNothingLeft();
      await tested.apply();
      return become('live');
    }
    if (state !== 'live' && state !== 'paused') return;
    if (type === 'edit' && tested.fixture.edited) await tested.edit();
    if (type === 'pause') {
      await tested.annotate('management', 'paused');
      become('paused');
    }
    if (type === 'delete') {
      await tested.delete({ isIdle: false });
      become(state === 'paused' ? 'deletedWhilePaused' : 'deleted');
    }
    if (type === 'deleteWithKeep') {
      tested.checker.expected.keeps = true;
      await tested.annotate('deletion-policy', 'keep');
      await tested.delete({ isIdle: false, keeps: true });
      become('kept');
    }
    if ((type === 'drift' || type === 'remove') && tested.fixture[type]) {
      await this.settle();
      await tested.disturb(type);
      if (type === 'remove') await tested.annotate('on-missing', 'recreate');
      await tested.nudge();
    }
  }

  #inject(command: Extract<Command, { side: string }>): Injection {
    const { operator } = this.#run;
    const { side, skip } = command;
    const isThere = (call: Call): boolean => call.to === side && !isEvent(call);
    const isWrite = (call: Call): boolean => call.write && isThere(call);
    if (command.type === 'fail') return operator.faults.fail(isThere, { skip, times: 3 });
    if (command.type === 'throttle') return operator.faults.throttle(isThere, { skip });
    if (command.type === 'loseReply') return operator.faults.loseReply(isWrite, { skip });
    return operator.crashAt(isWrite, command.type === 'crashBefore' ? 'before' : 'after', { skip });
  }

  async #resume(tested: ObjectUnderTest): Promise<void> {
    const state = this.#states.get(tested);
    if (state !== 'paused' && state !== 'deletedWhilePaused') return;
    this.#states.set(tested, state === 'paused' ? 'live' : 'deleted');
    await tested.annotate('management', null).catch((error: unknown) => {
      if (state === 'paused' || !isKubeError(error, 'NotFound')) throw error;
    });
  }

  async #supplyDependency(): Promise<void> {
    const { namespace, setup } = this.#run;
    if (setup.dependency && !this.#hasDependency) await namespace.create(setup.dependency);
    this.#hasDependency = true;
  }

  /** Waits until the operator has made a few more calls. */
  #wait(count: number): Promise<void> {
    const { calls } = this.#run.operator;
    const goal = calls.length + count;
    let last = { length: calls.length, at: performance.now() };
    return this.#run.until('G8', 'further calls', () => {
      if (calls.length > last.length) last = { length: calls.length, at: performance.now() };
      return calls.length >= goal || performance.now() - last.at > SILENCE_MS;
    });
  }
}

function runOnce(suite: Suite, size: number, script: readonly Command[]): Promise<void> {
  return withScenarioRun(suite, TIMING, async (run) => {
    const runner = new CommandRunner(run, size);
    await run.begin({ withDependency: false });
    for (const command of script) {
      run.steps.push(describeCommand(command));
      await runner.execute(command);
      run.throwIfFailed();
    }
    run.steps.push('settle');
    await runner.settle();
    run.steps.push('delete everything');
    await runner.deleteEverything();
  });
}

/** Resolves with the number of commands that were run. A failure is shrunk, and its message gives its seed and its path. */
export async function randomRuns(suite: Suite, options: RandomRunOptions): Promise<number> {
  const { seed, runs, objects } = options;
  let total = 0;
  let firstFailureAt = Infinity;
  const property = fc.asyncProperty(commands(objects, options.commands), async (script) => {
    if (performance.now() > firstFailureAt + SHRINKING_TIME_MS) return;
    total += script.length;
    await runOnce(suite, objects, script).catch((error: unknown) => {
      firstFailureAt = Math.min(firstFailureAt, performance.now());
      throw error;
    });
  });
  const { failed, numRuns, numShrinks, errorInstance } = await fc.check(property, {
    seed,
    numRuns: runs,
    unbiased: true,
  });
  if (!failed) return total;
  const summary = `Run ${numRuns} failed with STATEWARD_TEST_SEED=${seed}, and was shrunk ${numShrinks} times.`;
  throw new Error(`${summary}\n${messageOf(errorInstance)}`);
}
