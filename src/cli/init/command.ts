import { basename, resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { printable } from '../../terminal-text.ts';
import { type Cli, Exit } from '../command.ts';
import { parseText } from '../values.ts';

const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;
/** The name of a CRD is its plural and its group, and has at most 253 characters. */
const MAX_GROUP_LENGTH = 200;

interface Flags {
  readonly name?: string;
  readonly group: string;
  readonly stateward?: string;
}

function parseGroup(text: string): string {
  const labels = text.split('.');
  if (text.length <= MAX_GROUP_LENGTH && labels.length > 1 && labels.every((label) => LABEL.test(label))) return text;
  throw new InvalidArgumentError('Give a domain in lowercase, such as example.com.');
}

export function initCommand(cli: Cli): Command {
  return new Command('init')
    .description('write a small operator, with its generated test suite, to start from')
    .argument('<dir>', 'the folder to write to; it is created if it is missing', parseText)
    .option('--name <name>', "the operator's name (default: the folder's)")
    .option('--group <domain>', 'the API group of its kinds', parseGroup, 'example.com')
    .option(
      '--stateward <source>',
      'where npm gets Stateward, such as a git URL (default: a copy of this one, in vendor/)',
      parseText,
    )
    .action(async (dir: string, flags: Flags) => {
      const folder = resolve(dir);
      const { name = basename(folder), group, stateward } = flags;
      if (!LABEL.test(name)) {
        const rule = 'Give --name up to 63 lowercase letters, digits and dashes.';
        throw Exit.usage(`${printable(JSON.stringify(name))} cannot be the name of an operator. ${rule}`);
      }
      const { writeProject } = await import('./project.ts');
      await writeProject(folder, { name, group, stateward, env: cli.env });
      const steps = ['npm install', 'npm run build', 'npm test'].map((step) => `  ${step}\n`).join('');
      cli.stdout.write(`Wrote ${name} to ${printable(folder)}. In that folder, run:\n\n${steps}`);
    });
}
