import { setTimeout as sleep } from 'node:timers/promises';
import { isKubeError, messageOf } from '../../kubernetes/errors.ts';
import { namespaces } from '../../kubernetes/resources.ts';
import type { Manager } from '../manager.ts';

const RETRY_MS = 1000;

/** A name that is unique to the cluster: the uid of `kube-system`. It waits for an API server that is not up yet. */
export async function defaultInstallation({ kube, log, signal }: Manager): Promise<string> {
  for (let logged; ; await sleep(RETRY_MS, undefined, { signal })) {
    try {
      const namespace = await kube.get(namespaces, { name: 'kube-system' }, { signal });
      if (namespace) return namespace.metadata.uid;
    } catch (error) {
      signal.throwIfAborted();
      if (isKubeError(error, 'Forbidden')) {
        throw new Error(`${error.message}. Or name this installation with --installation.`, { cause: error });
      }
      if (logged !== messageOf(error)) log.warn((logged = messageOf(error)));
    }
  }
}
