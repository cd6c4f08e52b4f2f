import { type Command, Option } from 'commander';
import type { Logger } from 'pino';
import type { Cli } from './command.ts';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'silent'];

/** Adds `--log-level`. The returned function makes a logger that writes JSON lines to standard error. */
export function addLogFlag(command: Command, cli: Cli, level = 'info'): () => Promise<Logger> {
  command.addOption(new Option('--log-level <level>', 'the least that is logged').choices(LEVELS).default(level));
  return async () => {
    const { pino } = await import('pino');
    return pino(
      {
        level: command.opts<{ logLevel: string }>().logLevel,
        base: null,
        timestamp: pino.stdTimeFunctions.isoTime,
        formatters: { level: (label) => ({ level: label }) },
      },
      cli.stderr,
    );
  };
}
