import { expect, test } from 'vitest';
import { crdOf } from '../../../src/manifests/crd.ts';
import { atlasKinds } from '../../../src/providers/atlas/index.ts';
import { supersetProblems } from '../superset.ts';
import { upstreamCrds } from './reference.ts';

/** No field is lost and no manifest refused. Only these defaults differ. */
const differentDefaults: Record<string, string[]> = {
  // Filling it in would switch off a protection that was turned on in Atlas, for every 1.x object.
  '2.x AtlasDeployment': ['deploymentSpec', 'flexSpec', 'serverlessSpec'].map(
    (block) => `spec.${block}.terminationProtectionEnabled: default is none, not false`,
  ),
  // One CRD cannot have the defaults of both versions. These are those of 2.x, and all are NONE.
  '1.x AtlasProject': ['spec.regionUsageRestrictions: has a default, which would change stored objects'],
  '1.x AtlasDatabaseUser': [
    'spec.x509Type: default is "NONE", not none',
    'spec.awsIamType: has a default, which would change stored objects',
    'spec.oidcAuthType: has a default, which would change stored objects',
  ],
};

const pairs = (['1.x', '2.x'] as const).flatMap((version) =>
  upstreamCrds(version, atlasKinds).map((theirs) => ({ name: `${version} ${theirs.spec.names.kind}`, theirs })),
);

test('every kind has a CRD in 2.x, and three have one in 1.x', () => {
  expect(pairs).toHaveLength(atlasKinds.length + 3);
});

test.each(pairs)('our CRD is a superset of the $name', ({ name, theirs }) => {
  const ours = crdOf(atlasKinds.find(({ type }) => type.kind === theirs.spec.names.kind)!);
  expect(supersetProblems(ours, theirs)).toEqual(differentDefaults[name] ?? []);
});
