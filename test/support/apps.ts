/** Kinds that only make Kubernetes objects: a namespaced one with three types of output, and a cluster-scoped one. */
import { z } from 'zod';
import { defineKubernetesKind, defineProvider, secrets, standardReadiness } from '../../src/index.ts';

const rbac = { group: 'rbac.authorization.k8s.io', version: 'v1' };
export const deployments = { group: 'apps', version: 'v1', kind: 'Deployment', plural: 'deployments' };
export const roles = { ...rbac, kind: 'Role', plural: 'roles' };
export const clusterRoles = { ...rbac, kind: 'ClusterRole', plural: 'clusterroles', scope: 'Cluster' } as const;
export const configMaps = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps' };

export const apps = defineProvider({
  name: 'apps',
  settings: z.object({ namespaces: z.array(z.string()).default([]) }),
  open: ({ settings }) => settings,
});

const texts = z.record(z.string(), z.string());

/** The server adds defaults to this, rewrites the quantity, and drops `false` and the empty list. */
export function deploymentSpec(name: string, { image, env = {} }) {
  const container = {
    name: 'main',
    image,
    stdin: false,
    args: [],
    ports: [{ containerPort: 80 }],
    resources: { requests: { cpu: '1000m' } },
    env: Object.entries(env).map(([key, value]) => ({ name: key, value })),
  };
  const labels = { app: name };
  return { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [container] } } };
}

export const app = defineKubernetesKind({
  provider: apps,
  type: { group: 'test.stateward.dev', version: 'v1', kind: 'App', plural: 'apps' },
  description: 'A Deployment with its Secret and Role.',
  spec: z.object({
    image: z.string().refine((image) => !image.includes(' '), 'must have no spaces'),
    env: texts.optional(),
    data: texts.default({ key: 'value' }),
    annotations: texts.optional(),
    secretNamespace: z.string().optional(),
  }),
  statusFields: z.object({ available: z.int() }),
  owns: [
    {
      type: roles,
      ownerReference: true,
      wanted: ({ metadata: { name } }) => [{ name, body: { rules: [] } }],
    },
    {
      type: secrets,
      ownerReference: true,
      namespaces: ({ session }) => session.namespaces,
      wanted: ({ metadata: { name }, spec }) => [
        { name, namespace: spec.secretNamespace, annotations: spec.annotations, body: { stringData: spec.data } },
      ],
    },
    {
      type: deployments,
      ownerReference: true,
      wanted: ({ metadata: { name }, spec }) => [
        { name, annotations: spec.annotations, body: { spec: deploymentSpec(name, spec) } },
      ],
    },
  ],
  async status({ metadata, readOutput }) {
    const deployment = await readOutput(metadata.name, { type: deployments });
    return { fields: { available: Object(deployment?.status).availableReplicas } };
  },
});

/** The same kind, which is Ready only while its Deployment is. */
export const awaitedApp = {
  ...app,
  owns: app.owns!.map((outputs) =>
    outputs.type === deployments ? { ...outputs, readiness: standardReadiness } : outputs,
  ),
};

export const team = defineKubernetesKind({
  provider: apps,
  type: { group: 'test.stateward.dev', version: 'v1', kind: 'Team', plural: 'teams', scope: 'Cluster' },
  description: 'A ClusterRole, and a ConfigMap in the namespace of the team.',
  spec: z.object({ namespace: z.string().optional(), motto: z.string().default('') }),
  owns: [
    { type: clusterRoles, ownerReference: true, wanted: ({ metadata: { name } }) => [{ name, body: { rules: [] } }] },
    {
      type: configMaps,
      ownerReference: true,
      wanted: ({ spec: { namespace, motto } }) => [{ name: 'team', namespace, body: { data: { motto } } }],
    },
  ],
});
