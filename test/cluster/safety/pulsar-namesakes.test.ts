import { afterAll, describe, test } from 'vitest';
import { pulsarConnection, pulsarKinds, pulsarPermission, pulsarTenant } from '../../../src/providers/pulsar/index.ts';
import { conditionOf, openCluster } from '../../../src/testing/index.ts';
import { sorted } from '../../support/pulsar/broker.ts';
import { connectionRef, connectionSpec, connectTo, simulate } from '../../support/pulsar/manifests.ts';
import { editRecord } from '../../support/stored-record.ts';
import { addTeam } from '../../support/two-teams.ts';

const cluster = await openCluster({ kinds: pulsarKinds });
afterAll(cluster.close);

const KEEP = { lifecyclePolicy: 'KeepAfterDeletion' };
const REFUSED = { authentication: { token: { value: 'not-a-token' } } };
const policy = (value: string) => ({ 'stateward.dev/deletion-policy': value });
const shop = (more = {}) => ({ connectionRef, name: 'shop', ...more });
const inConflict = (ns, name: string, message = /already stands for/) =>
  ns.untilCondition(pulsarTenant, name, { type: 'Stalled', reason: 'Conflict', message });

async function stage(context) {
  const sim = await simulate(context);
  return { sim, expect: context.expect, ...(await connectTo(cluster, context, sim)) };
}

async function stageTwoTeams(context, theirConnection = {}) {
  const staged = await stage(context);
  const theirs = await addTeam(cluster, staged.ns, staged.op);
  await theirs.apply(pulsarConnection, 'pulsar', connectionSpec(staged.sim, theirConnection));
  return { ...staged, theirs };
}

test.for([
  ['KeepAfterDeletion', KEEP, {}],
  ['deletion-policy keep', {}, policy('keep')],
])('30 tenants with %s outlive being deleted at once with their duplicates', async ([, spec, annotations], context) => {
  const { sim, ns, op, expect } = await stage(context);
  const names = Array.from({ length: 30 }, (_, index) => `t${index}`);
  const each = (work) => Promise.all(names.map(work));
  await each((name) => ns.apply(pulsarTenant, name, { connectionRef, name, ...spec }, { annotations }));
  await each((name) => ns.untilReady(pulsarTenant, name));
  await each((name) => ns.apply(pulsarTenant, `${name}-copy`, { connectionRef, name }));
  await each((name) => inConflict(ns, `${name}-copy`));

  // Like kubectl delete --all, this sends plain deletes in the order of the names, and waits for no finalizer.
  const objects = await ns.list(pulsarTenant);
  for (const { metadata } of objects) await ns.kube.delete(pulsarTenant.type, metadata);
  await ns.until('every object to go', async () => (await ns.list(pulsarTenant)).length === 0);
  await ns.until('every actor to stop', () => [...op.current.objects()].length === 1);
  expect(op.providerCalls({ method: 'DELETE' })).toEqual([]);
  expect([...sim.state.tenants.keys()]).toEqual(expect.arrayContaining(names));
});

describe.concurrent('within a namespace', () => {
  test('a rename in Git hands the tenant over, and the Event names both objects', async (context) => {
    const { sim, ns, op, make, remove, expect } = await stage(context);
    await make(pulsarTenant, 'old', shop());
    await ns.apply(pulsarTenant, 'new', shop());
    await remove(pulsarTenant, 'old');
    await ns.untilReady(pulsarTenant, 'new');
    expect((await ns.untilEvent(pulsarTenant, 'old', 'ResourceKept')).message).toBe(
      `"shop" was handed over from PulsarTenant ${ns.name}/old to PulsarTenant ${ns.name}/new.`,
    );
    expect(op.providerWrites().map(({ method }) => method)).toEqual(['PUT']);

    await remove(pulsarTenant, 'new');
    expect(sim.state.tenants.has('shop')).toBe(false);
  });

  test.for([
    ['is kept when that is deleted too', {}, true],
    ['is deleted once that says deletion-policy delete', policy('delete'), false],
  ])('a kept tenant that passes to a duplicate %s', async ([, annotations, stays], context) => {
    const { sim, ns, make, remove, expect } = await stage(context);
    await make(pulsarTenant, 'first', shop(KEEP));
    await ns.apply(pulsarTenant, 'copy', shop());
    await inConflict(ns, 'copy');
    await remove(pulsarTenant, 'first');
    await ns.untilReady(pulsarTenant, 'copy');
    await ns.annotate(pulsarTenant, 'copy', annotations);
    await remove(pulsarTenant, 'copy');
    expect(sim.state.tenants.has('shop')).toBe(stays);
  });
});

describe.concurrent('an object in another namespace', () => {
  test('whose connection gets 401 neither inherits the tenant that we delete nor delays that', async (context) => {
    const { sim, theirs, make, remove, expect } = await stageTwoTeams(context, REFUSED);
    await make(pulsarTenant, 'ours', shop());
    await theirs.untilCondition(pulsarConnection, 'pulsar', { status: 'False', message: /401/ });
    await theirs.apply(pulsarTenant, 'theirs', shop(), { annotations: { 'stateward.dev/adopt': 'true' } });
    await theirs.untilCondition(pulsarTenant, 'theirs', { status: 'False' });
    await remove(pulsarTenant, 'ours');
    expect(sim.state.tenants.has('shop')).toBe(false);
    expect((await theirs.get(pulsarTenant, 'theirs')).metadata.finalizers).toBeUndefined();
  });

  test('does not get a kept tenant by losing a second conflict, to its own neighbour', async (context) => {
    const { sim, ns, op, theirs, make, expect } = await stageTwoTeams(context);
    await make(pulsarTenant, 'ours', shop({ adminRoles: ['ours'], ...KEEP }));
    for (const name of ['x', 'y']) await theirs.apply(pulsarTenant, name, shop({ adminRoles: ['theirs'] }));
    for (const name of ['x', 'y']) await inConflict(theirs, name);
    const ageOf = ({ metadata }) => `${metadata.creationTimestamp} ${metadata.uid}`;
    const [older, younger] = (await theirs.list(pulsarTenant))
      .toSorted((a, b) => (ageOf(a) < ageOf(b) ? -1 : 1))
      .map(({ metadata }) => metadata.name);

    // The older one asks to adopt and then thinks better of it. Meanwhile the younger one loses to it.
    const claim = op.faults.fail({ kind: 'PulsarTenant', name: older, verb: 'patch' });
    await theirs.annotate(pulsarTenant, older, { 'stateward.dev/adopt': 'true' });
    await op.halt();
    await ns.patch(pulsarTenant, 'ours', { metadata: { finalizers: null } });
    await ns.delete(pulsarTenant, 'ours');
    await op.start();
    await inConflict(theirs, younger, new RegExp(`/${older} already stands for`));
    await theirs.delete(pulsarTenant, older);
    claim.clear();

    await inConflict(theirs, younger, /which is in another namespace/);
    expect(sim.state.tenants.get('shop')).toMatchObject({ adminRoles: ['ours'] });
  });

  test('does not hold up a deletion by naming our object as a parent in its record', async (context) => {
    const { ns, theirs, remove, expect } = await stageTwoTeams(context);
    await ns.untilReady(pulsarConnection, 'pulsar');
    await theirs.apply(pulsarTenant, 'theirs', shop());
    await theirs.untilReady(pulsarTenant, 'theirs');
    const parents = [`PulsarConnection/${ns.name}/pulsar`];
    await editRecord(theirs, pulsarTenant, 'theirs', { parents }, { 'stateward.dev/management': 'paused' });
    await theirs.untilPhase(pulsarTenant, 'theirs', 'Suspended');
    await remove(pulsarConnection, 'pulsar');
    expect(await ns.list(pulsarConnection)).toEqual([]);
  });
});

describe.concurrent('a role that we revoke, and that a permission in another namespace asks for,', () => {
  const grant = (...roles: string[]) => ({
    connectionRef,
    resourceType: 'namespace',
    resourceName: 'public/default',
    roles,
    actions: ['produce'],
  });
  const rolesIn = (sim) => sorted([...sim.state.namespaces.get('public/default').grants.keys()]);

  test('is revoked if that object gets 401', async (context) => {
    const { sim, theirs, make, expect } = await stageTwoTeams(context, REFUSED);
    await make(pulsarPermission, 'ours', grant('app', 'ops'));
    await theirs.apply(pulsarPermission, 'theirs', grant('app'), { finalizers: ['cloud.streamnative.io/finalizer'] });
    await theirs.untilCondition(pulsarPermission, 'theirs', { status: 'False', message: /401/ });
    const ours = await make(pulsarPermission, 'ours', grant('ops'));
    expect([rolesIn(sim), conditionOf(ours, 'RolesShared')]).toEqual([['ops'], undefined]);
  });

  test('stays if that object has access, and our status says so until it goes', async (context) => {
    const { sim, ns, theirs, make, look, expect } = await stageTwoTeams(context);
    await make(pulsarPermission, 'ours', grant('app', 'ops'));
    await theirs.apply(pulsarPermission, 'theirs', grant('app'));
    await theirs.untilReady(pulsarPermission, 'theirs');
    await make(pulsarPermission, 'ours', grant('ops'));
    await look(pulsarPermission, 'ours');
    const { message } = conditionOf(await ns.get(pulsarPermission, 'ours'), 'RolesShared')!;
    expect(message).toContain(`the role app for PulsarPermission ${theirs.name}/theirs`);
    expect(rolesIn(sim)).toEqual(['app', 'ops']);

    await theirs.delete(pulsarPermission, 'theirs');
    await theirs.untilGone(pulsarPermission, 'theirs');
    await ns.untilObject(pulsarPermission, 'ours', (ours) => !conditionOf(ours, 'RolesShared'));
    expect(rolesIn(sim)).toEqual(['ops']);
  });
});
