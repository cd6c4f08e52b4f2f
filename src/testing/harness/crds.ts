import { createHash } from 'node:crypto';
import { z } from 'zod';
import { isKubeError } from '../../kubernetes/errors.ts';
import { customResourceDefinitions as crds } from '../../kubernetes/resources.ts';
import type { KubeClient } from '../../kubernetes/types.ts';
import { statusOf } from './objects.ts';
import { until } from './until.ts';

const DIGEST = 'stateward.dev/test-digest';
const LONG_AGO = '2020-01-01T00:00:00Z';

const crdSchema = z.looseObject({
  metadata: z.looseObject({ name: z.string(), annotations: z.record(z.string(), z.string()).optional() }),
  spec: z.looseObject({
    group: z.string(),
    names: z.looseObject({ kind: z.string(), plural: z.string() }),
    versions: z.array(z.looseObject({ name: z.string(), served: z.boolean(), storage: z.boolean() })),
  }),
});

/** Creates or replaces a CRD, and waits until it is served. Many processes may do so at once. */
export async function installCrd(kube: KubeClient, manifest: unknown): Promise<void> {
  const { metadata, spec } = crdSchema.parse(manifest);
  const key = { name: metadata.name };
  const digest = createHash('sha256').update(JSON.stringify(spec)).digest('hex');
  const annotations = { ...metadata.annotations, [DIGEST]: digest };
  let refusals = '';

  // Requests are routed by a cache of CRDs, which may not have seen the condition yet.
  const isServed = async (): Promise<boolean> => {
    const { group, names, versions } = spec;
    for (const { name: version } of versions.filter(({ served, storage }) => served && storage)) {
      await kube.list({ group, version, kind: names.kind, plural: names.plural }, { limit: 1 });
    }
    return true;
  };

  const isInstalled = async (): Promise<boolean> => {
    const found = await kube.get(crds, key);
    if (!found) {
      await kube.create(crds, undefined, { metadata: { ...metadata, annotations }, spec });
      return false;
    }
    if (found.metadata.annotations?.[DIGEST] !== digest) {
      await kube.patch(crds, key, [
        { op: 'add', path: '/spec', value: spec },
        { op: 'add', path: '/metadata/annotations', value: annotations },
      ]);
      return false;
    }
    const conditions = statusOf(found).conditions ?? [];
    refusals = JSON.stringify(conditions);
    const index = conditions.findIndex(({ type, status }) => type === 'Established' && status === 'True');
    if (index === -1) return false;
    if (conditions[index]?.['lastTransitionTime'] === LONG_AGO) return isServed();
    // The API server delays every create by 2 s while a CRD has been established for less than 5 s.
    const backdate = { op: 'replace', path: `/status/conditions/${index}/lastTransitionTime`, value: LONG_AGO };
    await kube.patch(crds, key, [backdate], { subresource: 'status' });
    return false;
  };

  const ignoreRace = (error: unknown): false => {
    if (isKubeError(error, 'AlreadyExists', 'Conflict', 'MissingResourceType')) return false;
    throw error;
  };
  await until(`the CRD ${key.name} to be established`, () => isInstalled().catch(ignoreRace), {
    timeoutMs: 60_000,
    explain: () => refusals,
  });
}
