import type { Cli } from './command.ts';

const BATCH_MS = 25;

/** Writes a line at once, and those that follow closely together, since each write to a pipe wakes its reader. */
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
