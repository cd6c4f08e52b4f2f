import fc from 'fast-check';

type ObjectAction = 'apply' | 'edit' | 'delete' | 'deleteWithKeep' | 'pause' | 'resume' | 'drift' | 'remove';
type Fault = 'fail' | 'throttle' | 'loseReply' | 'crashBefore' | 'crashAfter';
type GlobalAction = 'supplyDependency' | 'restart' | 'cutWatches' | 'expireWatches' | 'settle';

/** A step of a random run. A command that does not apply, such as an edit of an absent object, does nothing. */
export type Command =
  | { readonly type: ObjectAction; readonly object: number }
  /** The fault is injected into a later call, after `skip` calls have passed. */
  | { readonly type: Fault; readonly side: 'provider' | 'kubernetes'; readonly skip: number }
  | { readonly type: 'wait'; readonly calls: number }
  | { readonly type: GlobalAction };

/** Generates lists of up to `length` commands, which have half as many on average. */
export function commands(objects: number, length: number): fc.Arbitrary<Command[]> {
  const actOnObject = (...types: ObjectAction[]): fc.Arbitrary<Command> =>
    fc.record({ type: fc.constantFrom(...types), object: fc.nat(objects - 1) });
  const globalAction = (...types: GlobalAction[]): fc.Arbitrary<Command> =>
    fc.record({ type: fc.constantFrom(...types) });
  const fault = fc.record({
    type: fc.constantFrom<Fault>('fail', 'throttle', 'loseReply', 'crashBefore', 'crashAfter'),
    side: fc.constantFrom('provider' as const, 'kubernetes' as const),
    skip: fc.constantFrom(0, 0, 0, 1, 1, 2, 5),
  });
  const command = fc.oneof(
    { weight: 8, arbitrary: actOnObject('apply') },
    { weight: 7, arbitrary: actOnObject('edit', 'edit', 'delete') },
    { weight: 3, arbitrary: actOnObject('pause', 'resume', 'deleteWithKeep', 'drift', 'remove') },
    { weight: 8, arbitrary: fault },
    { weight: 6, arbitrary: fc.record({ type: fc.constant('wait' as const), calls: fc.integer({ min: 1, max: 20 }) }) },
    { weight: 6, arbitrary: globalAction('supplyDependency') },
    { weight: 4, arbitrary: globalAction('restart', 'restart', 'cutWatches', 'expireWatches', 'settle') },
  );
  // Two arrays are seldom both short, and unlike one with a minimum length they can shrink to nothing.
  const half = fc.array(command, { maxLength: Math.ceil(length / 2), size: 'max' });
  return fc.tuple(half, half).map((halves) => halves.flat());
}

export function describeCommand(command: Command): string {
  if ('object' in command) return `${command.type} #${command.object}`;
  if ('side' in command) return `${command.type} ${command.side} call ${command.skip + 1} from now`;
  return command.type === 'wait' ? `wait ${command.calls} calls` : command.type;
}
