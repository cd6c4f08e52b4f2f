import { path } from '../../../api/index.ts';
import { inUnitsOf, UNLIMITED } from '../units.ts';
import { offloadPolicies, type PolicyFields } from './fields.ts';
import type { Level, Place, Policy, Surroundings } from './policy.ts';

/** A namespace policy that is read from the namespace's document. */
const listed = (at: string, member: string, more?: Partial<Place>): Place => ({
  path: at,
  read: { path: '', members: [member] },
  ...more,
});

type Convert<Field extends keyof PolicyFields> = (
  value: NonNullable<PolicyFields[Field]>,
  around: Surroundings,
) => unknown;

/** A policy that one spec field decides. */
function field<Field extends keyof PolicyFields>(
  key: Field,
  row: Omit<Policy, 'key' | 'value'> & { readonly convert?: Convert<Field> },
): Policy {
  const { convert = (value: unknown) => value } = row;
  const value: Policy['value'] = (spec, around) => {
    const given = spec[key];
    return given === undefined || given === '' ? undefined : convert(given, around);
  };
  return { key, value, ...row };
}

/** A limit that is left out is written as upstream writes it, so that a takeover changes nothing. */
const noLimit = ({ level }: Surroundings): number => (level === 'topic' ? 0 : UNLIMITED);

/** The namespace's document has rates by cluster name, and their own paths have this cluster's. */
const ownPath = (at: string): Pick<Policy, Level> => ({ namespace: { path: at }, topic: { path: at } });

const dispatchRate = (key: 'dispatchRate' | 'subscriptionDispatchRate' | 'replicatorDispatchRate'): Policy =>
  field(key, {
    ...ownPath(key),
    convert: (rate, around) => ({
      dispatchThrottlingRateInMsg: noLimit(around),
      dispatchThrottlingRateInByte: noLimit(around),
      ...rate,
    }),
  });

const backlogQuota = (type: NonNullable<PolicyFields['backlogQuotaType']>): Policy => ({
  key: `backlogQuota/${type}`,
  field: type === 'message_age' ? 'backlogQuotaLimitTime' : 'backlogQuotaLimitSize',
  value({ backlogQuotaType = 'destination_storage', backlogQuotaRetentionPolicy: policy, ...spec }) {
    if (policy === undefined || backlogQuotaType !== type) return undefined;
    return type === 'message_age'
      ? { limitSize: UNLIMITED, limitTime: spec.backlogQuotaLimitTime, policy }
      : { limitSize: spec.backlogQuotaLimitSize, limitTime: UNLIMITED, policy };
  },
  namespace: {
    path: `backlogQuota?backlogQuotaType=${type}`,
    read: { path: '', members: ['backlog_quota_map', type] },
  },
  topic: { path: `backlogQuota?backlogQuotaType=${type}`, read: { path: 'backlogQuotaMap', members: [type] } },
});

/** The broker keeps the two thresholds inside the offload policies, where a spec may give them too. */
const offloadThreshold = (
  key: 'offloadThresholdSize' | 'offloadThresholdTime',
  at: string,
  member: 'managedLedgerOffloadThresholdInBytes' | 'managedLedgerOffloadThresholdInSeconds',
): Policy => ({
  key,
  value: (spec) => spec[key],
  partOf: 'offloadPolicies',
  namespace: { path: at, verb: 'PUT', read: { path: '', members: ['offload_policies', member] }, resetTo: UNLIMITED },
});

const MIB = 2 ** 20;

/** Upstream's client writes a zero for each member that a spec leaves out. */
const OFFLOAD_BLANKS: Policy['blanks'] = {
  ...Object.fromEntries(offloadPolicies.keyof().options.map((member) => [member, ['', 0, {}]])),
  offloadersDirectory: ['', './offloaders'],
  managedLedgerOffloadMaxThreads: [0, 2],
  managedLedgerOffloadReadThreads: [0, 2],
  managedLedgerOffloadPrefetchRounds: [0, 1],
  managedLedgerOffloadThresholdInBytes: [UNLIMITED],
  managedLedgerOffloadThresholdInSeconds: [UNLIMITED],
  managedLedgerOffloadDeletionLagInMillis: [],
  // Pulsar 2.11 reports its default here, where later versions report nothing.
  managedLedgerOffloadedReadPriority: ['', 'TIERED_STORAGE_FIRST'],
  s3ManagedLedgerOffloadMaxBlockSizeInBytes: [0, 64 * MIB],
  s3ManagedLedgerOffloadReadBufferSizeInBytes: [0, MIB],
  s3ManagedLedgerOffloadRoleSessionName: ['', 'pulsar-s3-offload'],
  gcsManagedLedgerOffloadMaxBlockSizeInBytes: [0, 64 * MIB, 128 * MIB],
  gcsManagedLedgerOffloadReadBufferSizeInBytes: [0, MIB],
};

/** Every policy, in the order of writing. `plan.ts` may move retention behind the backlog quota. */
export const POLICIES: readonly Policy[] = [
  {
    key: 'retention',
    field: 'retentionTime',
    value: ({ retentionTime: time, retentionSize: size }) =>
      (time ?? size) === undefined
        ? undefined
        : {
            retentionTimeInMinutes: inUnitsOf(60, time ?? UNLIMITED, Math.floor),
            retentionSizeInMB: inUnitsOf(1_000_000, size ?? UNLIMITED, Math.ceil),
          },
    namespace: listed('retention', 'retention_policies'),
    topic: { path: 'retention' },
  },
  backlogQuota('destination_storage'),
  backlogQuota('message_age'),
  field('messageTTL', {
    convert: (seconds) => Math.max(seconds, 0),
    namespace: listed('messageTTL', 'message_ttl_in_seconds'),
    topic: { path: 'messageTTL', as: 'query' },
  }),
  field('maxProducersPerTopic', { namespace: listed('maxProducersPerTopic', 'max_producers_per_topic') }),
  field('maxConsumersPerTopic', { namespace: listed('maxConsumersPerTopic', 'max_consumers_per_topic') }),
  field('maxProducers', { topic: { path: 'maxProducers' } }),
  field('maxConsumers', { topic: { path: 'maxConsumers' } }),
  field('maxConsumersPerSubscription', {
    namespace: listed('maxConsumersPerSubscription', 'max_consumers_per_subscription'),
    topic: { path: 'maxConsumersPerSubscription' },
  }),
  field('maxUnAckedMessagesPerConsumer', { topic: { path: 'maxUnackedMessagesOnConsumer' } }),
  field('maxUnAckedMessagesPerSubscription', { topic: { path: 'maxUnackedMessagesOnSubscription' } }),
  field('maxMessageSize', { topic: { path: 'maxMessageSize' } }),
  field('maxSubscriptionsPerTopic', { topic: { path: 'maxSubscriptionsPerTopic' } }),
  field('deduplication', {
    namespace: listed('deduplication', 'deduplicationEnabled'),
    topic: { path: 'deduplicationEnabled' },
  }),
  field('deduplicationSnapshotInterval', { topic: { path: 'deduplicationSnapshotInterval' } }),
  field('persistencePolicies', {
    blanks: {
      bookkeeperEnsemble: [0, 2],
      bookkeeperWriteQuorum: [0, 2],
      bookkeeperAckQuorum: [0, 2],
      managedLedgerMaxMarkDeleteRate: [0],
    },
    namespace: listed('persistence', 'persistence'),
    topic: { path: 'persistence' },
  }),
  dispatchRate('dispatchRate'),
  dispatchRate('subscriptionDispatchRate'),
  dispatchRate('replicatorDispatchRate'),
  field('publishRate', {
    ...ownPath('publishRate'),
    convert: (rate, around) => ({
      publishThrottlingRateInMsg: noLimit(around),
      publishThrottlingRateInByte: noLimit(around),
      ...rate,
    }),
  }),
  field('subscribeRate', {
    ...ownPath('subscribeRate'),
    convert: (rate) => ({ subscribeThrottlingRatePerConsumer: UNLIMITED, ...rate }),
  }),
  field('inactiveTopicPolicies', {
    convert: ({ maxInactiveDurationInSeconds = 0, deleteWhileInactive = false, inactiveTopicDeleteMode }) => ({
      inactiveTopicDeleteMode,
      maxInactiveDurationSeconds: maxInactiveDurationInSeconds,
      deleteWhileInactive,
    }),
    blanks: { inactiveTopicDeleteMode: [] },
    namespace: listed('inactiveTopicPolicies', 'inactive_topic_policies'),
    topic: { path: 'inactiveTopicPolicies' },
  }),
  field('compactionThreshold', {
    namespace: listed('compactionThreshold', 'compaction_threshold', { verb: 'PUT' }),
    topic: { path: 'compactionThreshold' },
  }),
  field('schemaCompatibilityStrategy', {
    namespace: listed('schemaCompatibilityStrategy', 'schema_compatibility_strategy', {
      verb: 'PUT',
      resetTo: 'UNDEFINED',
    }),
    topic: { path: 'schemaCompatibilityStrategy', verb: 'PUT' },
    convert: (strategy) => (strategy === 'UNDEFINED' ? null : strategy),
  }),
  field('schemaValidationEnforced', {
    namespace: listed('schemaValidationEnforced', 'schema_validation_enforced', { resetTo: false }),
    topic: { path: 'schemaValidationEnforced', resetTo: false },
  }),
  field('isAllowAutoUpdateSchema', {
    namespace: listed('isAllowAutoUpdateSchema', 'is_allow_auto_update_schema', { resetTo: true }),
  }),
  field('schemaAutoUpdateCompatibilityStrategy', {
    namespace: listed('schemaAutoUpdateCompatibilityStrategy', 'schema_auto_update_compatibility_strategy', {
      verb: 'PUT',
      resetTo: null,
    }),
  }),
  field('encryptionRequired', { namespace: listed('encryptionRequired', 'encryption_required', { resetTo: false }) }),
  field('subscriptionAuthMode', {
    namespace: listed('subscriptionAuthMode', 'subscription_auth_mode', { resetTo: 'None' }),
  }),
  field('subscriptionExpirationTime', {
    convert: (seconds) => (seconds === UNLIMITED ? null : Math.floor(seconds / 60)),
    namespace: listed('subscriptionExpirationTime', 'subscription_expiration_time_minutes'),
  }),
  field('topicAutoCreationConfig', {
    convert: ({ allow = false, type, partitions }) => ({
      allowAutoTopicCreation: allow,
      topicType: type,
      defaultNumPartitions: partitions,
    }),
    blanks: { topicType: [''], defaultNumPartitions: [] },
    namespace: listed('autoTopicCreation', 'autoTopicCreationOverride'),
  }),
  field('autoSubscriptionCreation', {
    convert: ({ allowAutoSubscriptionCreation = false }) => ({ allowAutoSubscriptionCreation }),
    since: { major: 3 },
    topic: { path: 'autoSubscriptionCreation' },
  }),
  field('delayedDelivery', {
    convert: ({ active = true, tickTimeMillis }) => ({ active, tickTime: tickTimeMillis }),
    blanks: { tickTime: [0] },
    topic: { path: 'delayedDelivery' },
  }),
  field('bookieAffinityGroup', {
    blanks: { bookkeeperAffinityGroupSecondary: [''] },
    namespace: { path: 'persistence/bookieAffinity' },
  }),
  field('antiAffinityGroup', { namespace: { path: 'antiAffinity', as: 'text' } }),
  {
    key: 'offloadPolicies',
    value: ({ offloadPolicies: given, offloadThresholdSize, offloadThresholdTime }) =>
      given && {
        managedLedgerOffloadThresholdInBytes: offloadThresholdSize,
        managedLedgerOffloadThresholdInSeconds: offloadThresholdTime,
        ...Object.fromEntries(Object.entries(given).filter(([, member]) => member !== '')),
      },
    blanks: OFFLOAD_BLANKS,
    unreported: [
      'managedLedgerOffloadReadThreads',
      'managedLedgerOffloadAutoTriggerSizeThresholdBytes',
      'managedLedgerOffloadDriverMetadata',
    ],
    setIfItHas: 'managedLedgerOffloadDriver',
    since: { major: 3, members: ['managedLedgerOffloadThresholdInSeconds', 'managedLedgerExtraConfigurations'] },
    sensitive: true,
    namespace: listed('offloadPolicies', 'offload_policies', { removal: 'removeOffloadPolicies' }),
    topic: { path: 'offloadPolicies' },
  },
  offloadThreshold('offloadThresholdSize', 'offloadThreshold', 'managedLedgerOffloadThresholdInBytes'),
  {
    ...offloadThreshold('offloadThresholdTime', 'offloadThresholdInSeconds', 'managedLedgerOffloadThresholdInSeconds'),
    since: { major: 3 },
  },
];

/** Dropping it leaves the local cluster alone in the list: a topic with no list would follow its namespace's. */
export const replication = (localCluster: string | undefined): Policy => {
  const resetTo = localCluster ? [localCluster] : undefined;
  return {
    key: 'replication',
    field: 'replicationClusters',
    value: (_spec, { clusters }) => (clusters.length > 0 ? clusters : undefined),
    namespace: listed('replication', 'replication_clusters', { resetTo }),
    topic: { path: 'replication', resetTo },
  };
};

export const PROPERTY = 'properties.';

/** Each property is a policy of its own, since the broker merges what it is sent with what it has. */
export const property = (name: string): Policy => ({
  key: PROPERTY + name,
  // Only on a topic: older brokers can change the properties of a namespace.
  since: { major: 3 },
  value: ({ properties = {} }) => (Object.hasOwn(properties, name) ? properties[name] : undefined),
  namespace: {
    path: 'properties',
    verb: 'PUT',
    under: name,
    read: { path: '', members: ['properties', name] },
    removal: path`property/${name}`,
  },
  topic: {
    path: 'properties',
    verb: 'PUT',
    under: name,
    read: { path: 'properties', members: [name] },
    removal: path`properties?key=${name}`,
  },
});
