import { expect, test } from 'vitest';
import { z } from 'zod';
import { defineProvider, defineReferenceKind, storedDefault, unsupported } from '../../../src/index.ts';
import { customResourceDefinitions } from '../../../src/kubernetes/resources.ts';
import { crdOf, crdsOf } from '../../../src/manifests/crd.ts';
import { builtInKinds } from '../../../src/providers/index.ts';
import { newType, sharedCluster } from '../../support/kubernetes/cluster.ts';
import { eventually } from '../../support/kubernetes/eventually.ts';

const { admin } = await sharedCluster();

test('the API server accepts a generated CRD, stores its marked defaults, and loses nothing', async () => {
  const kind = defineReferenceKind({
    type: newType(),
    description: 'A widget.',
    provider: defineProvider({ name: 'test', settings: z.object({}), open: () => undefined }),
    spec: z.object({
      name: z.string().min(3),
      stored: storedDefault(z.boolean().default(true)),
      applied: z.int().default(1),
      size: z.union([z.int(), z.string()]),
      labels: z.record(z.string(), z.unknown()),
      either: z.array(z.union([z.boolean(), z.string()])),
      block: unsupported(),
    }),
    statusFields: z.object({ own: z.object({ id: z.string(), state: z.enum(['up']) }) }),
  });
  await admin.create(customResourceDefinitions, undefined, crdOf(kind));

  const spec = { name: 'x', size: '1Gi', labels: { a: { b: 1 } }, either: [true, 'a'], block: { deep: [{ a: 1 }] } };
  const created = await eventually(() => admin.create(kind.type, 'default', { metadata: { name: 'a' }, spec }));
  expect(created.spec).toEqual({ ...spec, stored: true });
  expect(created.status).toEqual({ observedGeneration: -1 });

  // A status that another operator wrote has no observedGeneration, and must not be given the default.
  const status = { phase: 'Idle', own: { state: 'older', left: 1 }, left: [1], conditions: [{ type: 'Ready' }] };
  const patched = await admin.patch(
    kind.type,
    created.metadata,
    { status: { ...status, observedGeneration: null } },
    { subresource: 'status' },
  );
  expect(patched.status).toEqual(status);
});

// Otherwise a server-side apply of an installed CRD is refused as a conflict.
test('the API server stores the versions of every built-in CRD exactly as they are generated', async () => {
  for (const { spec, ...crd } of crdsOf(builtInKinds)) {
    const { group, kind, plural } = newType();
    const versions = JSON.parse(JSON.stringify(spec.versions));
    const copy = {
      ...crd,
      metadata: { name: `${plural}.${group}` },
      spec: { ...spec, group, names: { kind, plural } },
    };
    const stored = await admin.create(customResourceDefinitions, undefined, copy);
    await admin.delete(customResourceDefinitions, { name: stored.metadata.name });
    expect(stored.spec.versions, spec.names.kind).toEqual(versions);
  }
});
