import { type Command, Help, Option } from 'commander';
import { messageOf } from '../kubernetes/errors.ts';
import { type Environment, Exit } from './command.ts';
import { parseSwitch } from './values.ts';

interface OtherNames {
  /** Environment names that are read after the `STATEWARD_` one. */
  readonly env?: readonly string[] | undefined;
  /** Flags of other operators that mean the same, without the dashes. */
  readonly aliases?: readonly string[] | undefined;
}

const furtherVariables = new WeakMap<Option, readonly string[]>();

export function variableFor(flag: string): string {
  return `STATEWARD_${flag.replaceAll('-', '_').toUpperCase()}`;
}

function variablesOf(option: Option): string[] {
  return [variableFor(option.name()), ...(furtherVariables.get(option) ?? [])];
}

/**
 * Returns the first of these variables that is set. An empty one counts as unset, since Helm renders an unset value as
 * empty.
 */
export function firstSet(env: Environment, names: readonly string[]): { name: string; text: string } | undefined {
  return names.flatMap((name) => (env[name] ? [{ name, text: env[name] }] : []))[0];
}

/** A flag that takes `true`, `false` or no value. */
export function switchOption(flag: string, description: string): Option {
  return new Option(`--${flag} [true|false]`, description).argParser(parseSwitch);
}

/**
 * Adds a flag with aliases or further environment variables. Every flag has a `STATEWARD_` variable even without this.
 */
export function addFlag(command: Command, option: Option, { env = [], aliases = [] }: OtherNames = {}): void {
  command.addOption(option);
  furtherVariables.set(option, env);
  for (const alias of aliases) {
    const hidden = new Option(option.flags.replace(`--${option.name()}`, `--${alias}`)).hideHelp();
    command.addOption(option.parseArg ? hidden.argParser(option.parseArg) : hidden);
    command.on(`option:${alias}`, () => {
      command.setOptionValueWithSource(option.attributeName(), command.getOptionValue(hidden.attributeName()), 'cli');
    });
  }
}

function valueFrom(option: Option, text: string): unknown {
  if (option.negate) return !parseSwitch(text);
  if (option.isBoolean()) return parseSwitch(text);
  const { parseArg } = option;
  const items = option.variadic ? text.split(',') : [text];
  if (parseArg === undefined) return option.variadic ? items : text;
  return items.reduce<unknown>((earlier, item) => parseArg(item, earlier), undefined);
}

/** Fills the flags that the command line left out from the environment. */
export function readEnvironment(command: Command, env: Environment): void {
  for (const option of command.options) {
    const key = option.attributeName();
    const found = option.hidden ? undefined : firstSet(env, variablesOf(option));
    if (found === undefined || command.getOptionValueSource(key) === 'cli') continue;
    try {
      command.setOptionValueWithSource(key, valueFrom(option, found.text), 'env');
    } catch (error) {
      throw Exit.usage(`${found.name}=${JSON.stringify(found.text)} is invalid. ${messageOf(error)}`);
    }
  }
}

/** Names a flag for a message, as the user gave it. */
export function sourceOf(command: Command, option: Option, env: Environment): string {
  const isFromEnvironment = command.getOptionValueSource(option.attributeName()) === 'env';
  return (isFromEnvironment ? firstSet(env, variablesOf(option))?.name : undefined) ?? `--${option.name()}`;
}

export function showEnvironmentInHelp(program: Command): void {
  program.configureHelp({
    optionDescription(option) {
      const others = furtherVariables.get(option) ?? [];
      const description = Help.prototype.optionDescription.call(this, option);
      return others.length === 0 ? description : `${description} (env: ${others.join(', ')})`;
    },
  });
  program.addHelpText(
    'afterAll',
    '\nEvery flag can also be set in the environment: --some-flag as STATEWARD_SOME_FLAG.',
  );
}
