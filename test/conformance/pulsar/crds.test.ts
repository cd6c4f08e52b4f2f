import { expect, test } from 'vitest';
import { crdOf } from '../../../src/manifests/crd.ts';
import { pulsarKinds } from '../../../src/providers/pulsar/index.ts';
import { supersetProblems, upstreamCrd } from '../superset.ts';

test.for(pulsarKinds.map((kind) => [kind.type.kind, kind] as const))(
  'the CRD of %s is a superset of upstream’s',
  ([, kind]) => {
    const ours = crdOf(kind);
    expect(supersetProblems(ours, upstreamCrd('pulsar', ours.metadata.name))).toEqual([]);
  },
);
