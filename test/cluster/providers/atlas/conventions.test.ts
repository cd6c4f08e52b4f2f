import {
  atlasDataFederation,
  atlasDeployment,
  atlasIpAccessList,
  atlasProject,
} from '../../../../src/providers/atlas/index.ts';
import { conditionOf } from '../../../../src/testing/index.ts';
import { accessList, dedicated, federation, flex } from '../../../support/atlas-specs.ts';
import { atlasTests } from '../../../support/atlas.ts';

const test = await atlasTests();
const policy = (value: string) => ({ annotations: { 'mongodb.com/atlas-resource-policy': value } });

test(
  'deletion protection is on by default, the annotation overrides it, and a typo never deletes',
  async ({ expect, ns, ready, remove, shop }) => {
    await Promise.all([
      ready(atlasIpAccessList, 'plain', accessList('10.1.0.0/16')),
      ready(atlasIpAccessList, 'deleted', accessList('10.2.0.0/16'), policy('delete')),
      ready(atlasIpAccessList, 'typo', accessList('10.3.0.0/16'), policy('kep')),
    ]);
    await Promise.all([
      remove(atlasIpAccessList, 'plain'),
      remove(atlasIpAccessList, 'deleted'),
      ns.delete(atlasIpAccessList, 'typo'),
    ]);
    await ns.untilCondition(atlasIpAccessList, 'typo', { reason: 'UnknownPolicy', message: /"kep"/ });
    await ns.patch(atlasIpAccessList, 'typo', { metadata: policy('keep') });
    await ns.untilGone(atlasIpAccessList, 'typo');
    expect([...shop().accessList.keys()].sort()).toEqual(['10.1.0.0/16', '10.3.0.0/16']);
  },
  { settings: { objectDeletionProtection: undefined } },
);

test('a skipped object makes no call and no write, and its deletion keeps the resource', async ({
  expect,
  ns,
  op,
  sim,
  look,
  remove,
  rest,
}) => {
  await ns.annotate(atlasProject, 'shop', { 'mongodb.com/atlas-reconciliation-policy': 'skip' });
  await ns.until('it to be suspended', () => op.statesOf('AtlasProject', 'shop').at(-1) === 'Suspended');
  await rest();
  const mark = op.mark();
  await ns.edit(atlasProject, 'shop', { settings: { isDataExplorerEnabled: false } });
  await look(atlasProject, 'shop');
  expect(op.kubeWrites(mark)).toEqual([]);
  await remove(atlasProject, 'shop');
  expect(op.providerCalls({}, mark)).toEqual([]);
  expect(sim.projects.size).toBe(1);
});

test('the resource-version label stalls an object until it is understood or allowed', async ({ expect, ns, sent }) => {
  const labelled = (version: string) => ({ labels: { 'mongodb.com/atlas-resource-version': version } });
  const until = (reason: string) =>
    ns.untilCondition(atlasIpAccessList, 'office', { type: 'ResourceVersionIsValid', status: 'False', reason });
  await ns.apply(atlasIpAccessList, 'office', accessList('10.1.0.0/16'), labelled('soon'));
  await until('AtlasResourceVersionIsInvalid');
  await ns.patch(atlasIpAccessList, 'office', { metadata: labelled('3.0.0') });
  await until('AtlasResourceVersionMismatch');
  expect(sent()).toEqual([]);
  await ns.annotate(atlasIpAccessList, 'office', { 'mongodb.com/atlas-resource-version-policy': 'allow' });
  expect(conditionOf(await ns.untilReady(atlasIpAccessList, 'office'), 'ResourceVersionIsValid')?.status).toBe('True');
});

test('last-applied is written on the object itself, and not on its project', async ({ expect, ns, ready }) => {
  const lastApplied = ({ metadata }: { metadata: { annotations?: Record<string, string> } }) =>
    JSON.parse(metadata.annotations!['mongodb.com/last-applied-configuration']!);
  const lake = await ready(atlasDataFederation, 'lake', federation());
  expect(lastApplied(lake)).toEqual(federation());
  expect(lake.metadata.finalizers).toEqual(['mongodbatlas/finalizer']);
  const project = await ns.get(atlasProject, 'shop');
  expect(lastApplied(project)).toEqual(project.spec);
});

test(
  'credentials come from the object, else its project, else the global Secret, by key or service account',
  async ({ expect, ns, sim, ready }) => {
    const other = sim.addOrganization();
    const own = sim.addOrganization(other.orgId);
    await ns.secret('project-key', { ...other.apiKey });
    await ns.secret('own-account', { ...own.serviceAccount });
    const signer = () => sim.mutations().at(-1)!.headers.authorization;

    await ready(atlasProject, 'plain', { name: 'Plain' });
    expect(signer()).toContain(`username="${sim.apiKey.publicApiKey}"`);
    await ready(atlasProject, 'shop', { name: 'Shop', connectionSecretRef: { name: 'project-key' } });
    expect(sim.project('Shop')?.orgId).toBe(other.orgId);
    await ready(atlasIpAccessList, 'a', accessList('10.1.0.0/16'));
    expect(signer()).toContain(`username="${other.apiKey.publicApiKey}"`);
    await ready(atlasIpAccessList, 'b', { ...accessList('10.2.0.0/16'), connectionSecret: { name: 'own-account' } });
    expect(signer()).toMatch(/^Bearer /);
  },
  { start: 'none' },
);

test("wrong credentials show on the kind's own condition, and new ones take effect at once", async ({ ns, sim }) => {
  const until = (message: RegExp) =>
    ns.untilCondition(atlasProject, 'other', {
      type: 'ProjectReady',
      status: 'False',
      reason: 'AtlasAPIAccessNotConfigured',
      message,
    });
  await ns.apply(atlasProject, 'other', { name: 'Other', connectionSecretRef: { name: 'key' } });
  await until(/key does not exist/);
  await ns.secret('key', { ...sim.apiKey, ...sim.serviceAccount });
  await until(/both an API key and a service account/);
  await ns.secret('key', { ...sim.apiKey, privateApiKey: 'not-the-private-key' });
  await until(/401.*Check the credentials in Secret \w+\/key/);
  await ns.secret('key', { ...sim.apiKey });
  await ns.untilReady(atlasProject, 'other');
});

test(
  'a reference into another namespace stalls when the flag forbids it',
  async ({ expect, ns, sent }) => {
    await ns.apply(atlasIpAccessList, 'office', {
      ...accessList('10.1.0.0/16'),
      projectRef: { name: 'shop', namespace: 'default' },
    });
    await ns.apply(atlasProject, 'other', {
      name: 'Other',
      connectionSecretRef: { name: 'key', namespace: 'default' },
    });
    const stalled = { type: 'Stalled', message: /--atlas-cross-namespace-references=false/ };
    await ns.untilCondition(atlasIpAccessList, 'office', stalled);
    await ns.untilCondition(atlasProject, 'other', stalled);
    expect(sent()).toEqual([]);
  },
  { settings: { crossNamespaceReferences: false } },
);

test(
  'a refused adoption reports AtlasDeletionProtection',
  async ({ expect, ns, sim, sent }) => {
    sim.addProject('Shop');
    await ns.apply(atlasProject, 'shop', { name: 'Shop', settings: { isDataExplorerEnabled: false } });
    await ns.untilCondition(atlasProject, 'shop', {
      type: 'ProjectReady',
      status: 'False',
      reason: 'AtlasDeletionProtection',
    });
    expect(sent()).toEqual([]);
  },
  { start: 'none', operator: { adoption: 'matching' } },
);

test(
  'what Atlas for Government lacks stalls, and the Flex API is never asked',
  async ({ expect, ns, sim, ready }) => {
    const unsupported = [
      [atlasDeployment, 'flex', flex({ name: 'small' })],
      [
        atlasDeployment,
        'search',
        dedicated({ name: 'search', searchNodes: [{ instanceSize: 'S20_HIGHCPU_NVME', nodeCount: 2 }] }),
      ],
      [atlasDataFederation, 'lake', federation()],
      [atlasIpAccessList, 'office', accessList('10.1.0.0/16')],
    ] as const;
    for (const [kind, name, spec] of unsupported) {
      await ns.apply(kind, name, spec);
      await ns.untilCondition(kind, name, { type: 'Stalled', reason: 'AtlasGovUnsupported' });
    }
    await ready(atlasDeployment, 'orders', dedicated());
    expect(sim.log.filter(({ path }) => /flex|Federation|accessList/.test(path))).toEqual([]);
  },
  { settings: { government: true } },
);

test('an invalid spec and a refusal by Atlas are told apart', async ({ expect, ns }) => {
  await ns.apply(atlasDeployment, 'both', { ...dedicated(), ...flex() });
  await ns.untilCondition(atlasDeployment, 'both', {
    type: 'ValidationSucceeded',
    status: 'False',
    reason: 'InternalError',
    message: /exactly one of/,
  });
  await ns.apply(atlasDeployment, 'refused', dedicated({ name: 'refused', pitEnabled: true }));
  await ns.untilCondition(atlasDeployment, 'refused', {
    type: 'DeploymentReady',
    reason: 'DeploymentNotCreatedInAtlas',
    message: /Atlas answered 400/,
  });
  expect(conditionOf(await ns.get(atlasDeployment, 'refused'), 'ValidationSucceeded')?.status).toBe('True');
  await ns.untilEvent(atlasDeployment, 'refused', 'DeploymentNotCreatedInAtlas');
});

test('a rate limit delays a create and loses nothing', async ({ expect, op, ready, sent }) => {
  const limit = op.faults.throttle({ method: 'POST', path: '/accessList' }, { retryAfterSeconds: 1, times: 1 });
  await ready(atlasIpAccessList, 'office', accessList('10.1.0.0/16'));
  expect(limit.hits).toHaveLength(1);
  expect(sent()).toEqual(['POST /accessList']);
});
