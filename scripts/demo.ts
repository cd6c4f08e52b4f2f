import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { parseDuration, parseList } from '../src/cli/values.ts';
import { messageOf } from '../src/kubernetes/errors.ts';
import { packageFile } from '../src/package-files.ts';
import { PROVIDERS } from './demo/edits.ts';
import { type DemoOptions, runDemo } from './demo/steps.ts';

function parseProviders(text: string): string[] {
  const chosen = parseList(text, undefined);
  if (chosen.every((name) => PROVIDERS.includes(name))) return chosen;
  throw new InvalidArgumentError(`Choose from ${PROVIDERS.join(', ')}.`);
}

const program = new Command('npm run demo --')
  .description('Starts `stateward sandbox`, applies the examples and shows them becoming Ready.')
  .option('--once', 'go on to edit, delete and check that the providers are empty again, then exit', false)
  .option('--providers <names>', 'only these', parseProviders, PROVIDERS)
  .option('--examples <folder>', 'has a folder of manifests for each provider', packageFile('examples'))
  .option('--timeout <duration>', 'for each step after the start (default: 3m)', parseDuration)
  .exitOverride();

// npm and tsx pass on the signal that the terminal has already sent us, so a second one means nothing new.
const interrupt = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt.abort());
process.stdout.on('error', () => interrupt.abort());

try {
  // Without `--`, npm keeps a flag for itself and passes it on only as a variable.
  const kept = ['once', 'providers', 'examples'].find((flag) => process.env[`npm_config_${flag}`]);
  if (kept) program.error(`error: npm took --${kept} for itself. Put -- before the flags: npm run demo -- --${kept}`);
  await runDemo(program.parse().opts<DemoOptions>(), interrupt.signal);
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(interrupt.signal.aborted ? '\nThe demo was interrupted.' : `\nThe demo failed: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
