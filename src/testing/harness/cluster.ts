import { randomBytes } from 'node:crypto';
import { connect } from '../../kubernetes/client.ts';
import { namespaces } from '../../kubernetes/resources.ts';
import type { KubeClient } from '../../kubernetes/types.ts';
import { crdsOf } from '../../manifests/crd.ts';
import type { Kind } from '../../api/kind.ts';
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from '../../local-servers/index.ts';
import { installCrd } from './crds.ts';
import { TestNamespace } from './namespace.ts';

/** What `openCluster` installs, and where. */
export interface ClusterOptions {
  /** The kinds that its operators run. Their CRDs are installed, unless `crds` is given. */
  readonly kinds: readonly Kind[];
  /** CRD manifests to install in place of the generated ones. They get a control plane of their own. */
  readonly crds?: readonly unknown[] | undefined;
  /** Start a control plane of its own, even if `STATEWARD_TEST_KUBECONFIG` names one. */
  readonly own?: true | ControlPlaneOptions | undefined;
}

/** A real API server, with the CRDs installed. */
export interface TestCluster {
  /** This client has the rights of a cluster administrator. */
  readonly kube: KubeClient;
  readonly kubeconfig: string;
  /** This is set only if the cluster started a control plane of its own. */
  readonly controlPlane: ControlPlane | undefined;
  /** Creates or replaces CRDs. Without an argument, it installs the generated ones. */
  readonly installCrds: (crds?: readonly unknown[]) => Promise<void>;
  /** Creates a namespace. Its name has 11 letters and digits, and suits the names of external resources too. */
  readonly namespace: () => Promise<TestNamespace>;
  /** Runs `work` in a new namespace, and then halts its operators. */
  readonly inNamespace: <Result>(work: (namespace: TestNamespace) => Promise<Result>) => Promise<Result>;
  /** Halts every operator, and stops the control plane if it is its own. */
  readonly close: () => Promise<void>;
}

/** Uses the control plane that `STATEWARD_TEST_KUBECONFIG` names, or else starts one. */
export async function openCluster({ kinds, crds, own }: ClusterOptions): Promise<TestCluster> {
  const shared = own || crds ? undefined : process.env['STATEWARD_TEST_KUBECONFIG'];
  const controlPlane = shared ? undefined : await startControlPlane(own === true ? {} : own);
  const kubeconfig = controlPlane?.kubeconfig ?? shared ?? '';
  const kube = connect({ kubeconfig });
  const open = new Set<TestNamespace>();

  const cluster: TestCluster = {
    kube,
    kubeconfig,
    controlPlane,
    async installCrds(manifests = crdsOf(kinds)) {
      await Promise.all(manifests.map((manifest) => installCrd(kube, manifest)));
    },
    async namespace() {
      const name = `t${randomBytes(5).toString('hex')}`;
      await kube.create(namespaces, undefined, { metadata: { name } });
      const namespace = new TestNamespace(name, kube, kinds);
      open.add(namespace);
      return namespace;
    },
    async inNamespace(work) {
      const namespace = await cluster.namespace();
      try {
        return await work(namespace);
      } finally {
        open.delete(namespace);
        await namespace.close();
      }
    },
    async close() {
      await Promise.all([...open].map((namespace) => namespace.close()));
      await kube.close();
      await controlPlane?.stop();
    },
  };

  try {
    await cluster.installCrds(crds);
  } catch (error) {
    await cluster.close();
    throw error;
  }
  return cluster;
}
