import type { Cli } from './command.ts';

const BATCH_MS = 25;

/**
 * Batches writes to a stream, because each write to a pipe wakes the process that reads it. The first line is written
 * at once, and lines that follow within `BATCH_MS` are written together.
 */
export function batched(stream: Cli['stderr'], exits: Pick<NodeJS.EventEmitter, 'once'> = process): Cli['stderr'] {
  let waiting: string | undefined;
  function flush(): void {
    const text = waiting;
    waiting = undefined;
    if (text) write(text);
  }
  function write(text: string): void {
    if (waiting !== undefined) {
      waiting += text;
      return;
    }
    waiting = '';
    stream.write(text);
    setTimeout(flush, BATCH_MS);
  }
  exits.once('exit', flush);
  return { write };
}
