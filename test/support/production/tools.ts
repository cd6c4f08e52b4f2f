import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { packageFile } from '../../../src/package-files.ts';
import { builtInKinds } from '../../../src/providers/index.ts';
import { findProgram } from '../../../src/local-servers/index.ts';

export const CHART = packageFile('deploy/helm/stateward');
export const PROVIDERS = [...new Set(builtInKinds.map(({ provider }) => provider.name))];

// Found on import, where the time that a first install takes counts against no test.
const programs = { helm: await findProgram('helm'), kubectl: await findProgram('kubectl') };

/** Resolves with standard output. A failure carries both streams. */
export async function run(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv; input?: string } = {},
) {
  const running = promisify(execFile)(program, args, { ...options, maxBuffer: 2 ** 26 });
  running.child.stdin?.end(options.input);
  try {
    return (await running).stdout;
  } catch (error: any) {
    throw new Error(`${error.message}\n${String(error.stdout).slice(-4000)}`, { cause: error });
  }
}

export const objectsIn = (yaml: string): any[] => parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);

/** Helm and kubectl, pointed at one cluster and at no configuration of the user's. */
export function toolsFor(kubeconfig: string) {
  const env = { PATH: process.env.PATH, KUBECONFIG: kubeconfig, HOME: join(dirname(kubeconfig), 'home') };
  const tool = (name: keyof typeof programs, args: string[], input?: string) =>
    run(programs[name], args, { env, input });
  const kubectl = (...args: string[]) => tool('kubectl', args);
  const withValues = (args: string[], values: object) =>
    tool('helm', [...args, '--values', '-'], JSON.stringify(values));
  return {
    kubectl,
    helm: (...args: string[]) => tool('helm', args),
    get: async (...args: string[]) => JSON.parse(await kubectl('get', ...args, '--output=json')),
    create: (object: object, ...args: string[]) =>
      tool('kubectl', ['create', '-f', '-', ...args], JSON.stringify(object)),
    /** Installs or upgrades the release `stateward`. */
    install: (namespace: string, values: object) =>
      withValues(['upgrade', '--install', 'stateward', CHART, '--namespace', namespace, '--create-namespace'], values),
    render: async (values: object) =>
      objectsIn(await withValues(['template', 'stateward', CHART, '--namespace', 'ops'], values)),
  };
}
