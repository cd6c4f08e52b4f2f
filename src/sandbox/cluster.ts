import { connect } from '../kubernetes/client.ts';
import { messageOf } from '../kubernetes/errors.ts';
import { crdsOf } from '../manifests/crd.ts';
import type { Kind } from '../api/kind.ts';
import { installCrd } from '../testing/harness/crds.ts';
import { type ControlPlane, findProgram, type FindOptions, startControlPlane } from '../local-servers/index.ts';
import { NAMESPACE, type Supply } from './stand-ins/stand-in.ts';

/** With a controller manager where one can be had: Kubernetes releases none for macOS. */
export async function startCluster(options: FindOptions): Promise<ControlPlane> {
  await findProgram('kube-apiserver', options);
  const controllerManager = await findProgram('kube-controller-manager', options).then(
    () => true,
    (error: unknown) => {
      options.signal?.throwIfAborted();
      options.progress?.(`${messageOf(error)}\nGoing on without it: a deleted namespace will stay Terminating.`);
      return false;
    },
  );
  return startControlPlane({ ...options, controllerManager });
}

/** Installs the CRDs, then the objects that lead to the providers. */
export async function furnish(kubeconfig: string, kinds: readonly Kind[], supplies: readonly Supply[]): Promise<void> {
  const kube = connect({ kubeconfig });
  try {
    await Promise.all(crdsOf(kinds).map((crd) => installCrd(kube, crd)));
    for (const { type, name, content } of supplies) {
      await kube.create(type, NAMESPACE, { metadata: { name }, ...content });
    }
  } finally {
    await kube.close();
  }
}
