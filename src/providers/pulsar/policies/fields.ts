import { z } from 'zod';
import { sensitive, storedDefault } from '../../../api/index.ts';
import { geoReplicationRefs } from '../api-group.ts';
import { limitedEntries } from '../limits.ts';
import { freeName, simpleName } from '../names.ts';
import { duration, longDuration, size } from '../units.ts';

const text = z.string();
const flag = z.boolean();
const int = z.int32();
const long = z.int();
const positive = int.min(1);
const period = (seconds: number) => storedDefault(positive.default(seconds));

const dispatchRate = z
  .object({ dispatchThrottlingRateInMsg: int, dispatchThrottlingRateInByte: long })
  .partial()
  .extend({ ratePeriodInSecond: period(1) });

const readPriority = text
  .transform((name) => name.toUpperCase().replaceAll('-', '_'))
  .pipe(z.enum(['', 'BOOKKEEPER_FIRST', 'TIERED_STORAGE_FIRST'], 'must be bookkeeper-first or tiered-storage-first'));

export const offloadPolicies = z
  .object({
    offloadersDirectory: text,
    managedLedgerOffloadDriver: text,
    managedLedgerOffloadMaxThreads: int,
    managedLedgerOffloadReadThreads: int,
    managedLedgerOffloadPrefetchRounds: int,
    managedLedgerOffloadThresholdInBytes: long,
    managedLedgerOffloadThresholdInSeconds: long,
    managedLedgerOffloadDeletionLagInMillis: long,
    managedLedgerOffloadAutoTriggerSizeThresholdBytes: long,
    managedLedgerOffloadedReadPriority: readPriority,
    managedLedgerOffloadDriverMetadata: z.record(text, text),
    managedLedgerExtraConfigurations: z.record(text, text),
    managedLedgerOffloadBucket: text,
    managedLedgerOffloadRegion: text,
    managedLedgerOffloadServiceEndpoint: text,
    managedLedgerOffloadMaxBlockSizeInBytes: int,
    managedLedgerOffloadReadBufferSizeInBytes: int,
    s3ManagedLedgerOffloadBucket: text,
    s3ManagedLedgerOffloadRegion: text,
    s3ManagedLedgerOffloadServiceEndpoint: text,
    s3ManagedLedgerOffloadMaxBlockSizeInBytes: int,
    s3ManagedLedgerOffloadReadBufferSizeInBytes: int,
    s3ManagedLedgerOffloadCredentialId: sensitive(text),
    s3ManagedLedgerOffloadCredentialSecret: sensitive(text),
    s3ManagedLedgerOffloadRole: text,
    s3ManagedLedgerOffloadRoleSessionName: text,
    gcsManagedLedgerOffloadBucket: text,
    gcsManagedLedgerOffloadRegion: text,
    gcsManagedLedgerOffloadMaxBlockSizeInBytes: int,
    gcsManagedLedgerOffloadReadBufferSizeInBytes: int,
    gcsManagedLedgerOffloadServiceAccountKeyFile: text,
    fileSystemProfilePath: text,
    fileSystemURI: text,
  })
  .partial();

const shared = {
  messageTTL: duration.describe('How long an unacknowledged message lives, such as 1h. -1 is for ever.'),
  retentionTime: longDuration.describe('How long acknowledged messages are kept, in whole minutes. -1 is for ever.'),
  retentionSize: size.describe('How much of them is kept, such as 2Gi. -1 is no limit.'),
  backlogQuotaType: z.enum(['destination_storage', 'message_age']).describe('Which limit counts. The size by default.'),
  backlogQuotaLimitSize: size.describe('The limit of a destination_storage quota.'),
  backlogQuotaLimitTime: duration.describe('The limit of a message_age quota.'),
  backlogQuotaRetentionPolicy: z.enum(['producer_request_hold', 'producer_exception', 'consumer_backlog_eviction']),
  maxConsumersPerSubscription: int,
  deduplication: flag,
  compactionThreshold: long.describe('In bytes. 0 turns automatic compaction off.'),
  persistencePolicies: z
    .object({
      bookkeeperEnsemble: positive,
      bookkeeperWriteQuorum: positive,
      bookkeeperAckQuorum: positive,
      managedLedgerMaxMarkDeleteRate: text
        .regex(/^(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?$/, 'must be a number such as "1.5"')
        .transform(Number),
    })
    .partial(),
  dispatchRate,
  subscriptionDispatchRate: dispatchRate,
  replicatorDispatchRate: dispatchRate,
  publishRate: z.object({ publishThrottlingRateInMsg: int, publishThrottlingRateInByte: long }).partial(),
  subscribeRate: z.object({ subscribeThrottlingRatePerConsumer: int.optional(), ratePeriodInSecond: period(30) }),
  inactiveTopicPolicies: z
    .object({
      inactiveTopicDeleteMode: z.enum(['delete_when_no_subscriptions', 'delete_when_subscriptions_caught_up']),
      maxInactiveDurationInSeconds: positive,
      deleteWhileInactive: flag,
    })
    .partial(),
  schemaCompatibilityStrategy: z.enum([
    'UNDEFINED',
    'ALWAYS_INCOMPATIBLE',
    'ALWAYS_COMPATIBLE',
    'BACKWARD',
    'FORWARD',
    'FULL',
    'BACKWARD_TRANSITIVE',
    'FORWARD_TRANSITIVE',
    'FULL_TRANSITIVE',
  ]),
  schemaValidationEnforced: flag,
  offloadPolicies: offloadPolicies.describe('Tiered storage. It is replaced whole.'),
  properties: limitedEntries(z.record(freeName, text)).describe('Keys that were never named here are left alone.'),
  replicationClusters: z.array(simpleName).describe('Clusters that the tenant allows. Not with geoReplicationRefs.'),
  geoReplicationRefs,
};

export const namespacePolicies = z
  .object({
    ...shared,
    maxProducersPerTopic: int,
    maxConsumersPerTopic: int,
    offloadThresholdTime: duration,
    offloadThresholdSize: size,
    topicAutoCreationConfig: z
      .object({ allow: flag, type: z.enum(['partitioned', 'non-partitioned']), partitions: int })
      .partial(),
    bookieAffinityGroup: z
      .object({ bookkeeperAffinityGroupPrimary: text, bookkeeperAffinityGroupSecondary: text.optional() })
      .describe('Only a superuser may set it.'),
    antiAffinityGroup: text,
    subscriptionExpirationTime: longDuration.describe('In whole minutes. -1 leaves it to the broker’s setting.'),
    isAllowAutoUpdateSchema: flag,
    encryptionRequired: flag,
    subscriptionAuthMode: z.enum(['None', 'Prefix']),
    schemaAutoUpdateCompatibilityStrategy: z.enum([
      'AutoUpdateDisabled',
      'Backward',
      'Forward',
      'Full',
      'AlwaysCompatible',
      'BackwardTransitive',
      'ForwardTransitive',
      'FullTransitive',
    ]),
  })
  .partial();

export const topicPolicies = z
  .object({
    ...shared,
    maxProducers: int,
    maxConsumers: int,
    maxUnAckedMessagesPerConsumer: int,
    maxUnAckedMessagesPerSubscription: int,
    maxMessageSize: int,
    maxSubscriptionsPerTopic: int,
    deduplicationSnapshotInterval: int,
    autoSubscriptionCreation: z.object({ allowAutoSubscriptionCreation: flag }).partial(),
    delayedDelivery: z.object({ active: flag, tickTimeMillis: long }).partial(),
  })
  .partial();

/** The policy fields of either kind, with durations in seconds and sizes in bytes. */
export type PolicyFields = z.output<typeof namespacePolicies> & z.output<typeof topicPolicies>;

/** The rules that span several fields. */
export function checkPolicies(spec: PolicyFields, context: z.RefinementCtx): void {
  const complain = (field: keyof PolicyFields, message: string): void =>
    context.addIssue({ code: 'custom', path: [field], message });
  if (spec.replicationClusters?.length && spec.geoReplicationRefs?.length) {
    complain('replicationClusters', 'cannot be set together with geoReplicationRefs');
  }
  const { backlogQuotaType: type, backlogQuotaRetentionPolicy: policy } = spec;
  if ((type ?? policy ?? spec.backlogQuotaLimitSize ?? spec.backlogQuotaLimitTime) === undefined) return;
  if (policy === undefined) complain('backlogQuotaRetentionPolicy', 'is required with a backlog quota');
  const limit = type === 'message_age' ? 'backlogQuotaLimitTime' : 'backlogQuotaLimitSize';
  if (spec[limit] === undefined)
    complain(limit, `is required when backlogQuotaType is ${type ?? 'destination_storage'}`);
}
