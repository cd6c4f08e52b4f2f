import type { Child } from './child.ts';
import { launch, serverEnvironment } from './launch.ts';

/** Those that finish deletions: of a namespace's contents, and of objects whose owner is gone. */
export const DEFAULT_CONTROLLERS = ['namespace-controller', 'garbage-collector-controller'];

export interface ControllerManagerSettings {
  readonly program: string;
  readonly folder: string;
  readonly kubeconfig: string;
  readonly controllers: readonly string[];
}

export function launchControllerManager(settings: ControllerManagerSettings, signal?: AbortSignal): Promise<Child> {
  const args = [
    `--kubeconfig=${settings.kubeconfig}`,
    `--controllers=${settings.controllers.join(',')}`,
    '--leader-elect=false',
    '--secure-port=0',
    '--kube-api-qps=200',
    '--kube-api-burst=400',
  ];
  return launch(settings.program, args, {
    env: serverEnvironment(settings.folder),
    signal,
    // With no port there is no health endpoint.
    isReady: (child) => /Started controller|Caches are synced/.test(child.output()),
  });
}
