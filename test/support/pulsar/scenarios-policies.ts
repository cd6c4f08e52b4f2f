import { describe, test, type TestContext } from 'vitest';
import { pulsarNamespace, pulsarTopic } from '../../../src/providers/pulsar/index.ts';
import { conditionOf, type TestCluster } from '../../../src/testing/index.ts';
import { makeNamespace, type Brokers } from './broker.ts';
import { NAMESPACE_SAMPLES, specOf, TOPIC_SAMPLES } from './every-policy.ts';
import { connectionRef, connectTo, described, refusedWrites } from './manifests.ts';

const LEVELS = [
  { level: 'namespace', kind: pulsarNamespace, samples: NAMESPACE_SAMPLES },
  { level: 'topic', kind: pulsarTopic, samples: TOPIC_SAMPLES },
];

/** The operator at work on policies. The simulator and a real broker must both pass. */
export function describePolicyScenarios(cluster: TestCluster, { first: broker, second }: Brokers) {
  /** The name and path of a namespace or topic that does not exist yet, in a parent that does. */
  async function stage(context: TestContext, level: string) {
    const [{ tenant, N }, world] = await Promise.all([makeNamespace(broker), connectTo(cluster, context, broker)]);
    const name = level === 'topic' ? `${tenant}/n/t` : `${tenant}/own`;
    return { ...world, name, N, base: `/${level === 'topic' ? 'persistent' : 'namespaces'}/${name}` };
  }

  describe.concurrent.for(LEVELS)('the policies of a $level', ({ level, kind, samples }) => {
    test('each is set with one write, stays at rest, and is unset when its field is dropped', async (context) => {
      const { expect } = context;
      const { ns, op, admin, name, base, make, look } = await stage(context, level);
      const read = async (path: string) => ({ [path]: await admin.get(path ? `${base}/${path}` : base) });

      const object = await make(kind, 'a', { name, ...specOf(samples) });
      for (const [, path, stored] of samples) expect(await read(path)).toMatchObject({ [path]: stored });
      const writes = described(op.providerWrites().filter(({ status = 500 }) => status < 500));
      expect(writes).toEqual([...new Set(writes)]);
      expect((await look(kind, 'a')).writes).toEqual([]);
      expect(JSON.stringify([op.logs, op.activity, [...op.current.objects()], object.status])).not.toContain(
        'offload-secret',
      );

      await make(kind, 'a', { name });
      for (const [, path, , unset] of samples) {
        expect(await read(path)).toEqual({ [path]: path === '' ? expect.objectContaining(unset) : unset });
      }
      expect((await look(kind, 'a')).calls).toHaveLength(1);
      expect(await ns.events(kind, 'a')).not.toContainEqual(
        expect.objectContaining({ message: expect.stringMatching(/set back|still differs/) }),
      );
    });

    test('one that is changed on the broker is set back, and one that the spec never set is left alone', async (context) => {
      const { expect } = context;
      const { admin, name, base, make, change, look } = await stage(context, level);
      await make(kind, 'a', { name, messageTTL: '1h', properties: { ours: '1' } });
      const byHand = async (path: string, body: unknown, shows: unknown) => {
        await admin.must('POST', `${base}/${path}`, body);
        await expect.poll(() => admin.get(`${base}/${path.split('?')[0]}`)).toBe(shows);
      };
      await byHand('messageTTL?messageTTL=5', level === 'topic' ? undefined : 5, 5);
      await byHand('maxConsumersPerSubscription', 7, 7);
      await admin.must('PUT', `${base}/properties`, { theirs: '2' });

      expect((await look(kind, 'a')).providerWrites).toHaveLength(1);
      expect(await admin.get(`${base}/messageTTL`)).toBe(3600);
      await change(kind, 'a', { messageTTL: '-1', properties: null });
      expect(await admin.get(`${base}/messageTTL`)).toBe(0);
      expect(await admin.get(`${base}/maxConsumersPerSubscription`)).toBe(7);
      expect(await admin.get(`${base}/properties`)).toEqual({ theirs: '2' });
    });

    test('retention and the backlog quota grow, shrink and change type with no refused write', async (context) => {
      const { expect } = context;
      const { op, admin, name, base, make, change } = await stage(context, level);
      const sizes = (retentionSize: string, backlogQuotaLimitSize: string) => ({
        retentionSize,
        backlogQuotaLimitSize,
      });
      await make(kind, 'a', { name, backlogQuotaRetentionPolicy: 'producer_exception', ...sizes('2Gi', '1Gi') });
      await change(kind, 'a', sizes('20Gi', '10Gi'));
      await change(kind, 'a', sizes('500M', '100M'));
      expect(await admin.get(`${base}/retention`)).toEqual({ retentionTimeInMinutes: -1, retentionSizeInMB: 500 });
      await change(kind, 'a', {
        retentionSize: '10M',
        retentionTime: '3h',
        backlogQuotaType: 'message_age',
        backlogQuotaLimitTime: '2h',
      });
      await change(kind, 'a', { retentionTime: '1h', backlogQuotaLimitTime: '30m' });
      expect(await admin.get(`${base}/backlogQuotaMap`)).toEqual({
        message_age: expect.objectContaining({ limitSize: -1, limitTime: 1800 }),
      });
      expect(refusedWrites(op)).toEqual([]);
    });

    test('a value that the broker refuses is named, and holds up no other', async (context) => {
      const { expect } = context;
      const { ns, admin, name, base, fails, change } = await stage(context, level);
      await ns.apply(kind, 'a', { connectionRef, name, retentionTime: '0', retentionSize: '1Gi', messageTTL: '1h' });
      const condition = await fails(kind, 'a', /spec\.retentionTime .*code: 400 reason: Invalid retention policy/);
      expect(condition.reason).toBe('ReconcileError');
      expect(conditionOf(await ns.get(kind, 'a'), 'PolicyReady')?.status).toBe(level === 'topic' ? 'False' : undefined);
      expect(await admin.get(`${base}/messageTTL`)).toBe(3600);
      const mended = await change(kind, 'a', { retentionTime: '1h' });
      expect(conditionOf(mended, 'PolicyReady')?.reason).toBe(level === 'topic' ? 'Reconciled' : undefined);
    });
  });

  describe.concurrent('policies that depend on each other', () => {
    test('a topic’s retention and quota find their order under what it inherits', async (context) => {
      const { admin, name, base, N, make } = await stage(context, 'topic');
      await admin.must('POST', `${N}/backlogQuota`, { limitSize: 9e8, limitTime: -1, policy: 'producer_exception' });
      const spec = {
        retentionSize: '10M',
        backlogQuotaLimitSize: '5M',
        backlogQuotaRetentionPolicy: 'producer_exception',
      };
      await make(pulsarTopic, 'a', { name, ...spec });
      context.expect(await admin.get(`${base}/retention`)).toMatchObject({ retentionSizeInMB: 10 });
    });

    test('offload thresholds outlast a change to the offload policies, and their removal', async (context) => {
      const { expect } = context;
      const { admin, name, base, make, change, look } = await stage(context, 'namespace');
      const offloadPolicies = {
        managedLedgerOffloadDriver: 'aws-s3',
        s3ManagedLedgerOffloadBucket: 'cold',
        s3ManagedLedgerOffloadRegion: 'north',
      };
      const stored = () => admin.get(`${base}/offloadPolicies`);
      await make(pulsarNamespace, 'a', { name, offloadThresholdSize: '1M', offloadPolicies });
      await change(pulsarNamespace, 'a', { offloadPolicies: { s3ManagedLedgerOffloadRegion: null } });
      expect(await stored()).toMatchObject({
        managedLedgerOffloadThresholdInBytes: 1e6,
        s3ManagedLedgerOffloadBucket: 'cold',
      });
      expect(await stored()).not.toHaveProperty('s3ManagedLedgerOffloadRegion');
      await change(pulsarNamespace, 'a', { offloadPolicies: null });
      expect(await stored()).toMatchObject({ managedLedgerOffloadThresholdInBytes: 1e6 });
      expect(await stored()).not.toHaveProperty('managedLedgerOffloadDriver');
      await change(pulsarNamespace, 'a', { offloadThresholdSize: null });
      expect(await admin.get(`${base}/offloadThreshold`)).toBe(-1);
      expect((await look(pulsarNamespace, 'a')).writes).toEqual([]);
    });

    test('a tenant’s admin gets a namespace Ready, unless it asks for bookie affinity', async (context) => {
      const guarded = second();
      const { tenant } = await makeNamespace(guarded, ['owner']);
      const { ns, make, change, fails, remove } = await connectTo(cluster, context, {
        ...guarded,
        token: guarded.tokenFor('owner'),
      });
      await make(pulsarNamespace, 'a', { name: `${tenant}/own`, messageTTL: '1h', antiAffinityGroup: 'g' });
      await ns.edit(pulsarNamespace, 'a', { bookieAffinityGroup: { bookkeeperAffinityGroupPrimary: 'rack' } });
      await fails(
        pulsarNamespace,
        'a',
        /spec\.bookieAffinityGroup.*super-user.*Check the role of PulsarConnection pulsar/,
      );
      await change(pulsarNamespace, 'a', { bookieAffinityGroup: null });
      await remove(pulsarNamespace, 'a');
    });
  });
}
