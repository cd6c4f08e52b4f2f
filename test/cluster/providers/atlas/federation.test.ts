import { atlasDatabaseUser, atlasDataFederation } from '../../../../src/providers/atlas/index.ts';
import { conditionOf, statusOf } from '../../../../src/testing/index.ts';
import { federation, user } from '../../../support/atlas-specs.ts';
import { atlasTests } from '../../../support/atlas.ts';

const test = await atlasTests();
const ENDPOINTS = '/privateNetworkSettings/endpointIds';
const [A, B, TYPED] = ['vpce-0000000000000000a', 'vpce-0000000000000000b', 'vpce-0000000000000000c'] as const;
const withEndpoints = (name: string, ...ids: string[]) =>
  federation({ name, privateEndpoints: ids.map((endpointId) => ({ endpointId })) });

test('Secrets follow the host names, and go with the object although the instance is kept', async ({
  expect,
  ns,
  shop,
  ready,
  remove,
}) => {
  await ns.secret('app-password', { password: 'p@ssword' });
  await ready(atlasDatabaseUser, 'app', user());
  const follows = async () => {
    const uri = `mongodb://app:p%40ssword@${shop().federations.get('lake')!.hostnames[0]}?ssl=true`;
    await ns.until(uri, async () => (await ns.readSecret('shop-lake-app'))?.['connectionStringStandard'] === uri);
    return uri;
  };
  await ready(atlasDataFederation, 'lake', federation(), {
    annotations: { 'mongodb.com/atlas-resource-policy': 'keep' },
  });
  const before = await follows();
  await ready(
    atlasDataFederation,
    'lake',
    federation({ dataProcessRegion: { cloudProvider: 'AWS', region: 'OREGON_USA' } }),
  );
  expect(await follows()).not.toBe(before);

  await remove(atlasDataFederation, 'lake');
  await ns.until('the Secret to go', async () => !(await ns.readSecret('shop-lake-app')));
  expect(shop().federations.size).toBe(1);
});

test('what Atlas adds or hides causes no PATCH, and storage that is taken out is removed', async ({
  expect,
  shop,
  ready,
  look,
  sent,
}) => {
  const cloudProviderConfig = { aws: { roleId: 'aa0000000000000000000022', testS3Bucket: 'shop-data' } };
  const stores = [
    { name: 'files', provider: 's3', region: 'US_EAST_1', bucket: 'shop-data' },
    ...federation().storage.stores,
  ];
  const lake = await ready(
    atlasDataFederation,
    'lake',
    federation({ cloudProviderConfig, storage: { ...federation().storage, stores } }),
  );
  await look(atlasDataFederation, 'lake');
  expect(sent()).toEqual(['POST /dataFederation']);
  expect(conditionOf(lake, 'DataFederationReady')?.status).toBe('True');
  expect(statusOf(lake)['cloudProviderConfig']).toMatchObject({ aws: { externalId: expect.any(String) } });

  await ready(atlasDataFederation, 'lake', federation({ cloudProviderConfig, storage: undefined }));
  expect(sent()).toEqual(['PATCH /dataFederation/lake']);
  expect(shop().federations.get('lake')!.storage.stores ?? []).toEqual([]);
});

test('only our private endpoints are touched, and one that is shared stays while it is wanted', async ({
  expect,
  shop,
  ready,
  remove,
  inConsole,
}) => {
  const listed = () => [...shop().privateEndpoints.keys()].sort();
  inConsole('POST', ENDPOINTS, { endpointId: TYPED });
  const [lake] = await Promise.all([
    ready(atlasDataFederation, 'lake', withEndpoints('lake', A, B)),
    ready(atlasDataFederation, 'pond', withEndpoints('pond', B, TYPED)),
  ]);
  expect(conditionOf(lake, 'DataFederationPrivateEndpointsReady')?.status).toBe('True');
  expect(listed()).toEqual([A, B, TYPED]);
  const bare = await ready(atlasDataFederation, 'lake', withEndpoints('lake'));
  expect(conditionOf(bare, 'DataFederationPrivateEndpointsReady')).toBeUndefined();
  expect(listed()).toEqual([B, TYPED]);
  await remove(atlasDataFederation, 'pond');
  expect(listed()).toEqual([TYPED]);
});

test('an endpoint that differs is replaced, after the instance is patched', async ({
  expect,
  ns,
  op,
  shop,
  ready,
  sent,
}) => {
  await ready(atlasDataFederation, 'lake', withEndpoints('lake', A));
  await op.halt();
  shop().privateEndpoints.get(A)!.provider = 'AZURE';
  await ns.edit(atlasDataFederation, 'lake', { storage: null });
  sent();
  await op.start();
  await ns.untilReady(atlasDataFederation, 'lake');
  expect(sent()).toEqual(['PATCH /dataFederation/lake', `DELETE ${ENDPOINTS}/${A}`, `POST ${ENDPOINTS}`]);
  expect(shop().privateEndpoints.get(A)?.provider).toBe('AWS');
});

test("a failed listing is not taken for an empty one, and shows on the endpoints' condition", async ({
  expect,
  ns,
  op,
  ready,
  sent,
}) => {
  await ready(atlasDataFederation, 'lake', withEndpoints('lake', A));
  sent();
  const fault = op.faults.fail({ to: 'provider', path: ENDPOINTS }, { status: 500 });
  await ns.nudge(atlasDataFederation, 'lake');
  await ns.untilCondition(atlasDataFederation, 'lake', {
    type: 'DataFederationPrivateEndpointsReady',
    status: 'False',
    message: /500/,
  });
  fault.clear();
  await ns.untilCondition(atlasDataFederation, 'lake', { type: 'DataFederationPrivateEndpointsReady', status: 'True' });
  expect(sent()).toEqual([]);
});

test('an instance that is gone already is not made again by the deletion, which still removes its endpoints', async ({
  expect,
  shop,
  ready,
  remove,
  rest,
  sent,
}) => {
  await ready(atlasDataFederation, 'lake', withEndpoints('lake', A));
  await rest();
  shop().federations.clear();
  sent();
  await remove(atlasDataFederation, 'lake');
  expect(sent()).toEqual([`DELETE ${ENDPOINTS}/${A}`]);
});
