/** Every policy field: its value in a spec, the path that reads it, and what the broker must then report. */
export type Sample = [spec: object, path: string, stored: unknown, whenUnset?: unknown];

const rate = (limit: number, missing: number) => ({
  dispatchThrottlingRateInMsg: limit,
  dispatchThrottlingRateInByte: missing,
  ratePeriodInSecond: 1,
});

const offload = {
  managedLedgerOffloadDriver: 'aws-s3',
  s3ManagedLedgerOffloadBucket: 'cold',
  s3ManagedLedgerOffloadCredentialSecret: 'offload-secret-7f3a',
};

const shared = (missing: number): Sample[] => [
  [{ messageTTL: '90m' }, 'messageTTL', 5400],
  [
    { retentionTime: '7d', retentionSize: '2Gi' },
    'retention',
    { retentionTimeInMinutes: 10_080, retentionSizeInMB: 2148 },
  ],
  [
    { backlogQuotaLimitSize: '500M', backlogQuotaRetentionPolicy: 'producer_exception' },
    'backlogQuotaMap',
    { destination_storage: { limitSize: 500_000_000, limitTime: -1, policy: 'producer_exception' } },
    {},
  ],
  [{ maxConsumersPerSubscription: 4 }, 'maxConsumersPerSubscription', 4],
  [{ compactionThreshold: 0 }, 'compactionThreshold', 0],
  [
    {
      persistencePolicies: {
        bookkeeperEnsemble: 1,
        bookkeeperWriteQuorum: 1,
        bookkeeperAckQuorum: 1,
        managedLedgerMaxMarkDeleteRate: '1.5',
      },
    },
    'persistence',
    { bookkeeperEnsemble: 1, managedLedgerMaxMarkDeleteRate: 1.5 },
  ],
  [{ dispatchRate: { dispatchThrottlingRateInMsg: 1000 } }, 'dispatchRate', rate(1000, missing)],
  [
    { subscriptionDispatchRate: { dispatchThrottlingRateInMsg: 2000 } },
    'subscriptionDispatchRate',
    rate(2000, missing),
  ],
  [{ replicatorDispatchRate: { dispatchThrottlingRateInMsg: 3000 } }, 'replicatorDispatchRate', rate(3000, missing)],
  [
    { publishRate: { publishThrottlingRateInMsg: 4000 } },
    'publishRate',
    { publishThrottlingRateInMsg: 4000, publishThrottlingRateInByte: missing },
  ],
  [{ subscribeRate: {} }, 'subscribeRate', { subscribeThrottlingRatePerConsumer: -1, ratePeriodInSecond: 30 }],
  [
    {
      inactiveTopicPolicies: {
        inactiveTopicDeleteMode: 'delete_when_no_subscriptions',
        maxInactiveDurationInSeconds: 9000,
      },
    },
    'inactiveTopicPolicies',
    {
      inactiveTopicDeleteMode: 'delete_when_no_subscriptions',
      maxInactiveDurationSeconds: 9000,
      deleteWhileInactive: false,
    },
  ],
  [{ schemaValidationEnforced: true }, 'schemaValidationEnforced', true, false],
  [
    {
      offloadPolicies: {
        ...offload,
        managedLedgerOffloadedReadPriority: 'tiered-storage-first',
        managedLedgerOffloadDriverMetadata: { dropped: 'by the broker' },
      },
    },
    'offloadPolicies',
    { ...offload, managedLedgerOffloadedReadPriority: 'TIERED_STORAGE_FIRST' },
  ],
  [{ properties: { 'team/ &name': 'órders' } }, 'properties', { 'team/ &name': 'órders' }, {}],
];

export const NAMESPACE_SAMPLES: Sample[] = [
  ...shared(-1),
  [{ maxProducersPerTopic: 2 }, 'maxProducersPerTopic', 2],
  [{ maxConsumersPerTopic: 12 }, 'maxConsumersPerTopic', 12],
  [{ deduplication: false }, 'deduplication', false],
  [
    { schemaCompatibilityStrategy: 'BACKWARD' },
    '',
    { schema_compatibility_strategy: 'BACKWARD' },
    { schema_compatibility_strategy: 'UNDEFINED' },
  ],
  [{ offloadThresholdTime: '1h' }, 'offloadThresholdInSeconds', 3600, -1],
  [{ offloadThresholdSize: '1Gi' }, 'offloadThreshold', 2 ** 30, -1],
  [
    { topicAutoCreationConfig: { allow: true, type: 'partitioned', partitions: 2 } },
    'autoTopicCreation',
    { allowAutoTopicCreation: true, topicType: 'partitioned', defaultNumPartitions: 2 },
  ],
  [
    { bookieAffinityGroup: { bookkeeperAffinityGroupPrimary: 'rack' } },
    'persistence/bookieAffinity',
    { bookkeeperAffinityGroupPrimary: 'rack' },
  ],
  [{ antiAffinityGroup: 'grüppe' }, 'antiAffinity', 'grüppe'],
  [{ subscriptionExpirationTime: '2h' }, 'subscriptionExpirationTime', 120],
  [{ isAllowAutoUpdateSchema: false }, 'isAllowAutoUpdateSchema', false, true],
  [{ encryptionRequired: true }, 'encryptionRequired', true, false],
  [{ subscriptionAuthMode: 'Prefix' }, 'subscriptionAuthMode', 'Prefix', 'None'],
  [{ schemaAutoUpdateCompatibilityStrategy: 'Forward' }, 'schemaAutoUpdateCompatibilityStrategy', 'Forward'],
];

export const TOPIC_SAMPLES: Sample[] = [
  ...shared(0),
  [{ maxProducers: 4 }, 'maxProducers', 4],
  [{ maxConsumers: 9 }, 'maxConsumers', 9],
  [{ maxUnAckedMessagesPerConsumer: 11 }, 'maxUnackedMessagesOnConsumer', 11],
  [{ maxUnAckedMessagesPerSubscription: 13 }, 'maxUnackedMessagesOnSubscription', 13],
  [{ maxMessageSize: 1024 }, 'maxMessageSize', 1024],
  [{ maxSubscriptionsPerTopic: 5 }, 'maxSubscriptionsPerTopic', 5],
  [{ deduplication: false }, 'deduplicationEnabled', false],
  [{ deduplicationSnapshotInterval: 60 }, 'deduplicationSnapshotInterval', 60],
  [{ schemaCompatibilityStrategy: 'BACKWARD' }, 'schemaCompatibilityStrategy', 'BACKWARD'],
  [{ autoSubscriptionCreation: {} }, 'autoSubscriptionCreation', { allowAutoSubscriptionCreation: false }],
  [{ delayedDelivery: { tickTimeMillis: 1500 } }, 'delayedDelivery', { active: true, tickTime: 1500 }],
];

export const specOf = (samples: Sample[]): object => Object.assign({}, ...samples.map(([spec]) => spec));
