import { expect, onTestFinished, test } from 'vitest';
import { crdsOf } from '../../../src/manifests/crd.ts';
import { builtInKinds } from '../../../src/providers/index.ts';
import { startControlPlane } from '../../../src/local-servers/index.ts';
import { PROVIDERS, toolsFor } from '../../support/production/tools.ts';
import { upstreamCrd } from '../superset.ts';

test("the chart installs and uninstalls where upstream's CRDs exist, and leaves them as they are", async () => {
  const plane = await startControlPlane();
  onTestFinished(() => plane.stop());
  const { create, get, helm, install } = toolsFor(plane.kubeconfig);
  const items = builtInKinds.flatMap((kind) =>
    crdsOf([kind]).map((crd) => upstreamCrd(kind.provider.name, crd.metadata.name)),
  );
  await create({ apiVersion: 'v1', kind: 'List', items });
  const stored = async () =>
    (await get('crds')).items.map(({ metadata: { name, generation, labels, deletionTimestamp } }: any) => ({
      name,
      generation,
      labels,
      deletionTimestamp,
    }));
  const before = await stored();
  expect(before).toHaveLength(items.length);

  await install('ops', { providers: PROVIDERS });
  expect((await get('deployments', '-n', 'ops')).items).toHaveLength(1);
  await helm('uninstall', 'stateward', '-n', 'ops');
  expect(await stored()).toEqual(before);
});
