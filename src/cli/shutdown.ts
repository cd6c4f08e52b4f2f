import type { Logger } from 'pino';
import type { Operator } from '../runtime/activity.ts';
import { Exit } from './command.ts';

const SIGNALS = ['SIGTERM', 'SIGINT'] as const;

/** Runs an operator until it fails or a signal comes. The first signal lets calls finish; a second does not wait. */
export async function runUntilSignalled(
  operator: Pick<Operator, 'start' | 'stop' | 'halt' | 'done'>,
  log: Logger,
  signals: Pick<NodeJS.EventEmitter, 'on' | 'off'> = process,
): Promise<void> {
  let received = 0;
  let onSignal: (signal: string) => void = () => {};
  const ended = new Promise<void>((resolve, reject) => {
    onSignal = (signal) => {
      received += 1;
      if (received === 1) {
        log.info({ signal }, 'Stopping once the calls in flight have finished');
        operator.stop().then(resolve, reject);
      } else {
        operator.halt();
        reject(new Exit(1, `Stopped by a second signal, ${signal}. The next start takes up what was under way.`));
      }
    };
    operator.done.then(resolve, reject);
    operator.start().catch((error: unknown) => {
      // If a signal interrupted the start, that is a normal shutdown and not a failure.
      if (received > 0) return;
      operator.halt();
      reject(error);
    });
  });
  for (const signal of SIGNALS) signals.on(signal, onSignal);
  try {
    await ended;
  } finally {
    for (const signal of SIGNALS) signals.off(signal, onSignal);
  }
}
