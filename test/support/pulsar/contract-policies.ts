import { describe, test, type ExpectStatic } from 'vitest';
import { adminOf, makeNamespace, type Brokers } from './broker.ts';

const rate = { dispatchThrottlingRateInMsg: 5, dispatchThrottlingRateInByte: -1, ratePeriodInSecond: 2 };
const s3 = { managedLedgerOffloadDriver: 'aws-s3', s3ManagedLedgerOffloadBucket: 'cold' };
const retention = (retentionTimeInMinutes: number, retentionSizeInMB: number) => ({
  retentionTimeInMinutes,
  retentionSizeInMB,
});
const quota = (limitSize: number, limitTime = -1) => ({ limitSize, limitTime, policy: 'producer_exception' });

type Row = [path: string, value: unknown, more?: { verb?: string; member?: string; initially?: unknown }];

const SHARED: Row[] = [
  ['retention', retention(60, -1), { member: 'retention_policies' }],
  ['maxConsumersPerSubscription', 3, { member: 'max_consumers_per_subscription' }],
  [
    'persistence',
    { bookkeeperEnsemble: 1, bookkeeperWriteQuorum: 1, bookkeeperAckQuorum: 1, managedLedgerMaxMarkDeleteRate: 1.5 },
    { member: 'persistence' },
  ],
  ['dispatchRate', rate],
  ['subscriptionDispatchRate', rate],
  ['replicatorDispatchRate', rate],
  ['publishRate', { publishThrottlingRateInMsg: 5, publishThrottlingRateInByte: -1 }],
  ['subscribeRate', { subscribeThrottlingRatePerConsumer: 4, ratePeriodInSecond: 30 }],
  [
    'inactiveTopicPolicies',
    { maxInactiveDurationSeconds: 9, deleteWhileInactive: false },
    { member: 'inactive_topic_policies' },
  ],
];

const NAMESPACE: Row[] = [
  ...SHARED,
  ['messageTTL', 60, { member: 'message_ttl_in_seconds' }],
  ['maxProducersPerTopic', 1, { member: 'max_producers_per_topic' }],
  ['maxConsumersPerTopic', 2, { member: 'max_consumers_per_topic' }],
  ['deduplication', true, { member: 'deduplicationEnabled' }],
  ['compactionThreshold', 10, { verb: 'PUT', member: 'compaction_threshold' }],
  ['subscriptionExpirationTime', 5, { member: 'subscription_expiration_time_minutes' }],
  ['autoTopicCreation', { allowAutoTopicCreation: false }, { member: 'autoTopicCreationOverride' }],
];

const NAMESPACE_WITHOUT_DELETE: Row[] = [
  [
    'schemaCompatibilityStrategy',
    'FULL',
    { verb: 'PUT', member: 'schema_compatibility_strategy', initially: 'UNDEFINED' },
  ],
  [
    'schemaAutoUpdateCompatibilityStrategy',
    'Forward',
    { verb: 'PUT', member: 'schema_auto_update_compatibility_strategy' },
  ],
  ['schemaValidationEnforced', true, { member: 'schema_validation_enforced', initially: false }],
  ['isAllowAutoUpdateSchema', false, { member: 'is_allow_auto_update_schema', initially: true }],
  ['encryptionRequired', true, { member: 'encryption_required', initially: false }],
  ['subscriptionAuthMode', 'Prefix', { member: 'subscription_auth_mode', initially: 'None' }],
];

const TOPIC: Row[] = [
  ...SHARED,
  ['maxProducers', 1],
  ['maxConsumers', 2],
  ['maxUnackedMessagesOnConsumer', 3],
  ['maxUnackedMessagesOnSubscription', 4],
  ['maxMessageSize', 100],
  ['maxSubscriptionsPerTopic', 5],
  ['deduplicationEnabled', true],
  ['deduplicationSnapshotInterval', 6],
  ['compactionThreshold', 10],
  ['autoSubscriptionCreation', { allowAutoSubscriptionCreation: false }],
  ['delayedDelivery', { active: true, tickTime: 1500 }],
  ['schemaCompatibilityStrategy', 'FULL', { verb: 'PUT' }],
  ['offloadPolicies', s3],
];

/** How policies are written, read and unset. The simulator and a real broker must both pass. */
export function describePolicyContract({ first: broker }: Brokers) {
  const admin = adminOf(broker);
  /** Topic policies take a while to show. */
  const shows = (expect: ExpectStatic, path: string, value: unknown) =>
    expect.poll(async () => ({ [path]: await admin.get(path) })).toMatchObject({ [path]: value });
  const makeTopic = async () => {
    const made = await makeNamespace(broker);
    await admin.must('PUT', `${made.topics}/a`);
    return { ...made, T: `${made.topics}/a` };
  };

  describe.concurrent('policies', () => {
    test('a namespace policy reads as nothing until it is set, and again after DELETE', async ({ expect }) => {
      const { N } = await makeNamespace(broker);
      for (const [path, value, { verb = 'POST', member } = {}] of NAMESPACE) {
        expect(await admin.get(`${N}/${path}`), path).toBeUndefined();
        await admin.must(verb, `${N}/${path}`, value);
        await shows(expect, `${N}/${path}`, value);
        expect(await admin.get(N), path).toMatchObject(member ? { [member]: value } : {});
        await admin.must('DELETE', `${N}/${path}`);
        expect(await admin.get(`${N}/${path}`), path).toBeUndefined();
      }
    });

    test('bookie affinity is a 404 before the first write, and nothing after DELETE', async ({ expect }) => {
      const A = `${(await makeNamespace(broker)).N}/persistence/bookieAffinity`;
      expect(await admin.call('GET', A)).toMatchObject({ status: 404, body: { reason: expect.any(String) } });
      await admin.must('POST', A, { bookkeeperAffinityGroupPrimary: 'rack' });
      expect(await admin.get(A)).toEqual({ bookkeeperAffinityGroupPrimary: 'rack' });
      await admin.must('DELETE', A);
      expect(await admin.get(A)).toBeUndefined();
    });

    test('some have no DELETE, and are unset by writing what they started as', async ({ expect }) => {
      const { N } = await makeNamespace(broker);
      for (const [path, value, { verb = 'POST', member = '', initially } = {}] of NAMESPACE_WITHOUT_DELETE) {
        const read = async () => (await admin.get(N))[member];
        expect(await read(), path).toBe(initially);
        await admin.must(verb, `${N}/${path}`, value);
        expect(await admin.status('DELETE', `${N}/${path}`), path).toBe(412);
        expect(await read(), path).toBe(value);
        await admin.must(verb, `${N}/${path}`, initially ?? null);
        expect(await read(), path).toBe(initially);
      }
    });

    test('a topic policy reads as nothing until it is set, whatever the namespace has', async ({ expect }) => {
      const { N, T } = await makeTopic();
      await admin.must('POST', `${N}/maxConsumersPerSubscription`, 9);
      for (const [path, value, { verb = 'POST' } = {}] of [...TOPIC, ['replication', [broker.clusterName]] as Row]) {
        expect(await admin.get(`${T}/${path}`), path).toBeUndefined();
        await admin.must(verb, `${T}/${path}`, value);
        await shows(expect, `${T}/${path}`, value);
        await admin.must('DELETE', `${T}/${path}`);
        await shows(expect, `${T}/${path}`, undefined);
      }
      await admin.must('POST', `${T}/messageTTL?messageTTL=60`);
      await shows(expect, `${T}/messageTTL`, 60);
      expect(await admin.get(`${T}/schemaValidationEnforced`)).toBe(false);
      expect(await admin.status('DELETE', `${T}/schemaValidationEnforced`)).toBe(405);
    });

    test('a non-persistent topic takes policies only if partitioned, and never properties', async ({ expect }) => {
      const base = `/non-persistent/${(await makeNamespace(broker)).name}`;
      await admin.must('PUT', `${base}/a`);
      await admin.must('PUT', `${base}/p/partitions`, 1);
      expect(await admin.status('POST', `${base}/a/maxProducers`, 1)).toBe(404);
      expect(await admin.status('POST', `${base}/p/maxProducers`, 1)).toBe(204);
      expect(await admin.status('PUT', `${base}/p/properties`, { a: 'b' })).toBe(406);
    });

    test('retention must exceed the backlog quota, whichever is written second', async ({ expect }) => {
      const { N, T } = await makeTopic();
      for (const base of [T, N]) {
        await admin.must('POST', `${base}/retention`, retention(10, 2));
        await shows(expect, `${base}/retention`, retention(10, 2));
        expect(await admin.status('POST', `${base}/backlogQuota`, quota(2 * 2 ** 20))).toBe(412);
        await admin.must('POST', `${base}/backlogQuota`, quota(2 * 2 ** 20 - 1));
        await shows(expect, `${base}/backlogQuotaMap`, { destination_storage: quota(2 * 2 ** 20 - 1) });
        expect(await admin.status('POST', `${base}/retention`, retention(10, 1))).toBe(412);
        expect(await admin.status('POST', `${base}/retention`, retention(0, 10))).toBe(400);
        const byAge = await admin.status('POST', `${base}/backlogQuota?backlogQuotaType=message_age`, quota(-1, 600));
        expect(byAge).toBe(base === T ? 412 : 204);
      }
      expect((await admin.get(N)).backlog_quota_map).toMatchObject({ message_age: quota(-1, 600) });
    });

    test('a topic is checked against what it inherits', async ({ expect }) => {
      const { N, T } = await makeTopic();
      await admin.must('POST', `${N}/retention`, retention(-1, 10));
      await admin.must('POST', `${N}/backlogQuota`, quota(5e6));
      expect(await admin.status('POST', `${T}/retention`, retention(-1, 1))).toBe(412);
      expect(await admin.status('POST', `${T}/backlogQuota`, quota(2e7))).toBe(412);
    });

    test('offload thresholds live inside the offload policies, which drop what they do not know', async ({
      expect,
    }) => {
      const { N } = await makeNamespace(broker);
      const stored = async () => (await admin.get(N)).offload_policies;
      await admin.must('PUT', `${N}/offloadThreshold`, 7);
      await admin.must('PUT', `${N}/offloadThresholdInSeconds`, 8);
      expect(await stored()).toMatchObject({
        managedLedgerOffloadThresholdInBytes: 7,
        managedLedgerOffloadThresholdInSeconds: 8,
      });
      expect(await stored()).not.toHaveProperty('managedLedgerOffloadDriver');
      expect(await admin.status('POST', `${N}/offloadPolicies`, { managedLedgerOffloadDriver: 'aws-s3' })).toBe(412);
      const dropped = {
        managedLedgerOffloadDriverMetadata: { a: 'b' },
        managedLedgerOffloadedReadPriority: 'bookkeeper-first',
      };
      await admin.must('POST', `${N}/offloadPolicies`, { ...s3, ...dropped });
      expect(await stored()).toMatchObject({
        ...s3,
        managedLedgerOffloadMaxThreads: 2,
        offloadersDirectory: './offloaders',
      });
      for (const member of [...Object.keys(dropped), 'managedLedgerOffloadThresholdInBytes']) {
        expect(await stored()).not.toHaveProperty(member);
      }
      await admin.must('DELETE', `${N}/removeOffloadPolicies`);
      expect(await stored()).toBeUndefined();
    });

    test('properties are merged and removed by key, and the anti-affinity group is bare text', async ({ expect }) => {
      const { N, T } = await makeTopic();
      for (const [base, removal] of [
        [N, 'property/'],
        [T, 'properties?key='],
      ]) {
        await admin.must('PUT', `${base}/properties`, { a: '1' });
        await admin.must('PUT', `${base}/properties`, { 'b/ &c': '2' });
        expect(await admin.get(`${base}/properties`)).toEqual({ a: '1', 'b/ &c': '2' });
        await admin.must('DELETE', `${base}/${removal}${encodeURIComponent('b/ &c')}`);
        expect(await admin.get(`${base}/properties`)).toEqual({ a: '1' });
      }
      expect(await admin.get(`${N}/antiAffinity`)).toBeUndefined();
      await admin.must('POST', `${N}/antiAffinity`, 'raw:grüppe');
      expect(await admin.get(`${N}/antiAffinity`)).toBe('grüppe');
    });

    test('values out of range are refused', async ({ expect }) => {
      const { N, T } = await makeTopic();
      const refusals: [string, unknown, number][] = [
        [`${N}/messageTTL`, -1, 412],
        [`${N}/maxConsumersPerSubscription`, -1, 412],
        [`${N}/persistence`, { bookkeeperEnsemble: 0 }, 400],
        [`${N}/persistence`, { bookkeeperEnsemble: 1 }, 400],
        [`${N}/backlogQuota`, { limitSize: 1 }, 400],
        [`${N}/autoTopicCreation`, { allowAutoTopicCreation: true, topicType: 'partitioned' }, 412],
        [`${T}/messageTTL?messageTTL=-1`, undefined, 412],
        [`${T}/maxMessageSize`, 1e9, 412],
        [`${T}/maxProducers`, 'many', 400],
        [`${T}/replication`, ['elsewhere'], 412],
      ];
      for (const [path, value, status] of refusals) expect(await admin.status('POST', path, value), path).toBe(status);
    });
  });
}
