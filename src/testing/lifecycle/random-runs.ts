import fc from 'fast-check';
import { isKubeError, messageOf } from '../../kubernetes/errors.ts';
import { type Call, isEvent } from '../harness/calls.ts';
import type { Injection } from '../harness/faults.ts';
import { Part } from './part.ts';
import { type Bench, perform, type Play } from './play.ts';
import { type Command, commands, describeCommand } from './random-commands.ts';

const PACE = { lingerMs: 20 };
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
type Standing = 'none' | 'live' | 'paused' | 'deleted' | 'deletedWhilePaused' | 'kept';

/** Carries out commands without waiting for the operator, and knows where each object must end. */
class Crowd {
  readonly #play: Play;
  readonly #standings: Map<Part, Standing>;
  readonly #faults: Injection[] = [];
  #hasDependency = false;

  constructor(play: Play, size: number) {
    const { sibling } = play.stage;
    if (!sibling) throw new Error('Random runs need a fixture that offers `sibling`');
    const subjects = Array.from({ length: size }, (_, index) => (index === 0 ? play.stage : sibling(index)));
    this.#play = play;
    this.#standings = new Map(subjects.map((subject) => [new Part(play, subject), 'none']));
  }

  async obey(command: Command): Promise<void> {
    const { operator } = this.#play;
    if ('object' in command) return this.#touch(command);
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

  /** Ends all faults and pauses. Every object must then get where it was last sent. */
  async settle(): Promise<void> {
    const { operator } = this.#play;
    for (const fault of this.#faults.splice(0)) fault.clear();
    if (!operator.isRunning) await operator.start();
    await this.#supplyDependency();
    for (const part of this.#standings.keys()) await this.#resume(part);
    for (const [part, standing] of this.#standings) {
      if (standing !== 'none') await (standing === 'live' ? part.expectReady() : part.expectGone());
    }
  }

  /** Deletes everything at once, the dependency first, as the deletion of a namespace may. */
  async clearAway(): Promise<void> {
    const { namespace, stage } = this.#play;
    const live = [...this.#standings].flatMap(([part, standing]) => (standing === 'live' ? [part] : []));
    await Promise.all(live.map((part) => part.expectQuiet()));
    this.#play.releaseBystanders();
    if (stage.dependency) await namespace.delete(stage.dependency.kind, stage.dependency.name);
    await Promise.all(live.map((part) => part.delete()));
    for (const part of live) await part.expectGone();
  }

  async #touch({ type, object }: Extract<Command, { object: number }>): Promise<void> {
    const [part, standing] = [...this.#standings][object] ?? [];
    if (!part) return;
    const become = (next: Standing): void => void this.#standings.set(part, next);
    if (type === 'resume') return this.#resume(part);
    if (type === 'apply') {
      const isFree = standing === 'none' || (standing === 'deleted' && !(await part.find()));
      if (!isFree) return;
      await part.expectNothingLeft();
      await part.apply();
      return become('live');
    }
    if (standing !== 'live' && standing !== 'paused') return;
    if (type === 'edit' && part.subject.edited) await part.edit();
    if (type === 'pause') {
      await part.control('management', 'paused');
      become('paused');
    }
    if (type === 'delete') {
      await part.delete({ isCalm: false });
      become(standing === 'paused' ? 'deletedWhilePaused' : 'deleted');
    }
    if (type === 'deleteWithKeep') {
      part.referee.intent.keeps = true;
      await part.control('deletion-policy', 'keep');
      await part.delete({ isCalm: false, keeps: true });
      become('kept');
    }
    if ((type === 'drift' || type === 'remove') && part.subject[type]) {
      await this.settle();
      await part.disturb(type);
      if (type === 'remove') await part.control('on-missing', 'recreate');
      await part.nudge();
    }
  }

  #inject(command: Extract<Command, { side: string }>): Injection {
    const { operator } = this.#play;
    const { side, skip } = command;
    const isThere = (call: Call): boolean => call.to === side && !isEvent(call);
    const isWrite = (call: Call): boolean => call.write && isThere(call);
    if (command.type === 'fail') return operator.faults.fail(isThere, { skip, times: 3 });
    if (command.type === 'throttle') return operator.faults.throttle(isThere, { skip });
    if (command.type === 'loseReply') return operator.faults.loseReply(isWrite, { skip });
    return operator.crashAt(isWrite, command.type === 'crashBefore' ? 'before' : 'after', { skip });
  }

  async #resume(part: Part): Promise<void> {
    const standing = this.#standings.get(part);
    if (standing !== 'paused' && standing !== 'deletedWhilePaused') return;
    this.#standings.set(part, standing === 'paused' ? 'live' : 'deleted');
    await part.control('management', null).catch((error: unknown) => {
      if (standing === 'paused' || !isKubeError(error, 'NotFound')) throw error;
    });
  }

  async #supplyDependency(): Promise<void> {
    const { namespace, stage } = this.#play;
    if (stage.dependency && !this.#hasDependency) await namespace.create(stage.dependency);
    this.#hasDependency = true;
  }

  /** Lets the operator get a few calls further. */
  #wait(count: number): Promise<void> {
    const { calls } = this.#play.operator;
    const goal = calls.length + count;
    let last = { length: calls.length, at: performance.now() };
    return this.#play.until('G8', 'further calls', () => {
      if (calls.length > last.length) last = { length: calls.length, at: performance.now() };
      return calls.length >= goal || performance.now() - last.at > SILENCE_MS;
    });
  }
}

function runOnce(bench: Bench, size: number, script: readonly Command[]): Promise<void> {
  return perform(bench, PACE, async (play) => {
    const crowd = new Crowd(play, size);
    await play.begin({ withDependency: false });
    for (const command of script) {
      play.story.push(describeCommand(command));
      await crowd.obey(command);
      play.throwIfFailed();
    }
    play.story.push('settle');
    await crowd.settle();
    play.story.push('delete everything');
    await crowd.clearAway();
  });
}

/** Resolves with the number of commands that were run. A failure is shrunk, and tells its seed and its path. */
export async function randomRuns(bench: Bench, options: RandomRunOptions): Promise<number> {
  const { seed, runs, objects } = options;
  let total = 0;
  let firstFailureAt = Infinity;
  const property = fc.asyncProperty(commands(objects, options.commands), async (script) => {
    if (performance.now() > firstFailureAt + SHRINKING_TIME_MS) return;
    total += script.length;
    await runOnce(bench, objects, script).catch((error: unknown) => {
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
