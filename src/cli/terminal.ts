import { styleText } from 'node:util';
import type { Cli } from './command.ts';

export type Colour = 'green' | 'yellow' | 'red' | 'cyan' | 'dim' | 'bold';
export type Paint = (colour: Colour, text: string) => string;

export const isTerminal = ({ stdout }: Cli): boolean => 'isTTY' in stdout && stdout.isTTY === true;

/** Colours only on a terminal, and not under `NO_COLOR`. */
export function painterFor(cli: Cli): Paint {
  const isColourful = isTerminal(cli) && !cli.env['NO_COLOR'] && cli.env['TERM'] !== 'dumb';
  return (colour, text) => (isColourful ? styleText(colour, text, { validateStream: false }) : text);
}

/** Text from an object or a provider, on one line and unable to steer the terminal. */
export function printable(text: string): string {
  return text
    .replaceAll(/\s*\n\s*/g, ' ')
    .replaceAll(
      /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}
