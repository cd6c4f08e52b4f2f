import { styleText } from 'node:util';
import type { Paint } from '../terminal-text.ts';
import type { Cli } from './command.ts';

export const isTerminal = ({ stdout }: Cli): boolean => 'isTTY' in stdout && stdout.isTTY === true;

/** Colours only on a terminal, and not under `NO_COLOR`. */
export function painterFor(cli: Cli): Paint {
  const isColourful = isTerminal(cli) && !cli.env['NO_COLOR'] && cli.env['TERM'] !== 'dumb';
  return (colour, text) => (isColourful ? styleText(colour, text, { validateStream: false }) : text);
}
