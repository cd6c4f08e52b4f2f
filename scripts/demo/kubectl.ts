import { dirname, join } from 'node:path';
import type { SandboxReady } from '../../src/sandbox/events.ts';
import { shellWord } from '../../src/sandbox/shell.ts';
import { runChild } from '../../src/local-servers/index.ts';

export interface Kubectl {
  /** Runs a command and returns its output. */
  run(args: readonly string[], signal: AbortSignal): Promise<string>;
  /** The same, after printing the command. */
  show(args: readonly string[], signal: AbortSignal): Promise<string>;
}

export function kubectlFor({ kubectl, kubeconfig, envFile }: SandboxReady): Kubectl {
  const folder = dirname(envFile);
  // Nothing of the user's: no other cluster, no preferences, no proxy.
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: join(folder, 'kubectl-cache'),
  };
  const run: Kubectl['run'] = (args, signal) => runChild(kubectl, args, { env, signal });
  return {
    run,
    show(args, signal) {
      console.log(`$ kubectl ${args.map(shellWord).join(' ')}`);
      return run(args, signal);
    },
  };
}
