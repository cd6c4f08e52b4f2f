/**
 * The actor logic of a step. It behaves as XState's `fromPromise` does, without the AbortSignal that is made for each
 * promise. That signal takes more memory than the rest of a queued step, and steps use their object's `Lifetime`.
 */
import type { AnyActorRef, PromiseActorLogic, PromiseSnapshot } from 'xstate';

export function stepLogic<Output, Input>(
  work: (parent: AnyActorRef | undefined, input: Input) => Promise<Output>,
): PromiseActorLogic<Output, Input> {
  type Snapshot = PromiseSnapshot<Output, Input>;
  return {
    getInitialSnapshot: (_, input) => ({ status: 'active', input, output: undefined, error: undefined }),
    start({ input }, { self }) {
      const settle = (snapshot: Snapshot): void => {
        if (self.getSnapshot().status === 'active') self.send({ type: 'settled', snapshot });
      };
      work(self._parent, input as Input).then(
        (output) => settle({ status: 'done', input: undefined, output, error: undefined }),
        (error: unknown) => settle({ status: 'error', input: undefined, output: undefined, error }),
      );
    },
    transition(snapshot, event) {
      if (event.type === 'settled') return event['snapshot'] as Snapshot;
      return { status: 'stopped', input: undefined, output: undefined, error: undefined };
    },
    getPersistedSnapshot: (snapshot) => snapshot,
  };
}
