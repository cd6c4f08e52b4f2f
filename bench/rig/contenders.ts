import { join } from 'node:path';
import { bundleCommand } from '../../scripts/build/bundle.ts';
import { messageOf } from '../../src/kubernetes/errors.ts';
import { packageFile } from '../../src/package-files.ts';
import { runChild } from '../../src/local-servers/index.ts';

export const CONTENDERS = ['stateward', 'tuned', 'default', 'floor'] as const;

const BUILT = packageFile('node_modules/.cache/bench');

export interface RunSettings {
  /** Where to serve /readyz and /metrics. */
  readonly healthAddress: string;
  readonly metricsAddress: string;
  readonly provider: string;
  readonly resyncSeconds: number | undefined;
}

/** An operator that runs as a process of its own. */
export interface Program {
  readonly name: string;
  /** It takes `RunSettings`. A peer does not. */
  readonly configurable: boolean;
  readonly command: (settings: RunSettings) => readonly [string, ...string[]];
}

export type Contender = Program | { readonly name: 'floor' };

export const isProgram = (contender: Contender): contender is Program => 'command' in contender;

const flagsOf = ({ healthAddress, metricsAddress, resyncSeconds }: RunSettings): string[] => [
  `--health-address=${healthAddress}`,
  `--metrics-address=${metricsAddress}`,
  ...(resyncSeconds === undefined ? [] : [`--resync-interval=${resyncSeconds}s`]),
];

async function buildStateward(profileFolder: string | undefined): Promise<Program> {
  await bundleCommand(BUILT);
  const profiling =
    profileFolder === undefined ? [] : ['--cpu-prof', '--cpu-prof-interval=4000', `--cpu-prof-dir=${profileFolder}`];
  return {
    name: 'stateward',
    configurable: true,
    command: (settings) => [
      process.execPath,
      ...profiling,
      join(BUILT, 'stateward.js'),
      'run',
      '--leader-elect',
      `--providers=${settings.provider}`,
      ...flagsOf(settings),
    ],
  };
}

async function buildBaseline(): Promise<string> {
  const binary = join(BUILT, 'baseline');
  try {
    await runChild('go', ['build', '-o', binary, '.'], { cwd: packageFile('bench/baseline') });
  } catch (error) {
    const advice = 'It needs Go 1.26. Without Go, pass --contenders stateward,floor';
    throw new Error(`Cannot build the baseline. ${advice}.\n${messageOf(error)}`, { cause: error });
  }
  return binary;
}

export async function buildContenders(
  names: readonly (typeof CONTENDERS)[number][],
  peers: readonly string[],
  profileFolder: string | undefined,
): Promise<Contender[]> {
  const contenders: Contender[] = [];
  let built: string | undefined;
  for (const name of names) {
    if (name === 'floor') contenders.push({ name });
    else if (name === 'stateward') contenders.push(await buildStateward(profileFolder));
    else {
      const binary = (built ??= await buildBaseline());
      const tuning = `--tuned=${name === 'tuned'}`;
      contenders.push({ name, configurable: true, command: (settings) => [binary, tuning, ...flagsOf(settings)] });
    }
  }
  // With `exec`, the process that is measured is the peer and not its shell.
  const others = peers.map((peer, index): Program => {
    return { name: `peer ${index + 1}`, configurable: false, command: () => ['/bin/sh', '-c', `exec ${peer}`] };
  });
  return [...contenders, ...others];
}
