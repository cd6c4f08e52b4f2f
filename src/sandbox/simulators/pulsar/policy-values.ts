import { z } from 'zod';
import { refuse, type Call } from './call.ts';

/** What the broker accepts as each policy's value, with the defaults it fills in. */

const int32 = z.int32();
/** A Java long is wider than the integers that zod calls safe. */
const int64 = z.number().refine(Number.isInteger);

const checked = <T>(schema: z.ZodType<T>, check: (value: T) => void): z.ZodType<T> =>
  schema.transform((value) => {
    check(value);
    return value;
  });

const notNegative = (value: number): void => {
  if (value < 0) refuse(412, 'The value must be 0 or more');
};

export const count = checked(int32, notNegative);
export const byteCount = checked(int64, notNegative);
export const threshold = int64;

export const messageSize = checked(count, (bytes) => {
  if (bytes > 5 * 2 ** 20) refuse(412, 'topic-level maxMessageSize must be smaller than that in the broker-level');
});

export const retention = checked(
  z.object({ retentionTimeInMinutes: int32.default(0), retentionSizeInMB: int64.default(0) }),
  ({ retentionTimeInMinutes: time, retentionSizeInMB: size }) => {
    if (time < -1 || size < -1) refuse(400, 'Invalid retention policy: limits must be >= -1');
    if ((time === 0) !== (size === 0)) {
      refuse(400, 'Invalid retention policy: Setting a single time or size limit to 0 is invalid');
    }
  },
);

export const backlogQuota = z
  .object({
    limitSize: int64.default(0),
    limitTime: int32.default(0),
    policy: z.enum(['producer_request_hold', 'producer_exception', 'consumer_backlog_eviction']),
  })
  .transform((quota) => ({ limit: quota.limitSize, ...quota }));

/** A positive limit of retention must be above the quota's. The broker's "MB" is 2^20 bytes. */
export function retentionCovers(kept: unknown, quota: unknown): boolean {
  if (kept === undefined || quota === undefined) return true;
  const { retentionSizeInMB: size, retentionTimeInMinutes: time } = retention.parse(kept);
  const { limitSize, limitTime } = backlogQuota.parse(quota);
  return (size <= 0 || limitSize < size * 2 ** 20) && (time <= 0 || limitTime < time * 60);
}

export const persistence = checked(
  z.object({
    bookkeeperEnsemble: int32.default(2),
    bookkeeperWriteQuorum: int32.default(2),
    bookkeeperAckQuorum: int32.default(2),
    managedLedgerMaxMarkDeleteRate: z.number().default(0),
  }),
  ({ bookkeeperEnsemble: ensemble, bookkeeperWriteQuorum: write, bookkeeperAckQuorum: ack }) => {
    if ([ensemble, write, ack].some((size) => size < 1 || size > 5))
      refuse(400, 'Bookkeeper sizes must be <= 5 and > 0.');
    if (ensemble < write || write < ack) {
      refuse(400, `Bookkeeper Ensemble (${ensemble}) >= WriteQuorum (${write}) >= AckQuorum (${ack})`);
    }
  },
);

export const dispatchRate = z.object({
  dispatchThrottlingRateInMsg: int32.default(0),
  dispatchThrottlingRateInByte: int64.default(0),
  relativeToPublishRate: z.boolean().default(false),
  ratePeriodInSecond: int32.default(0),
});

export const publishRate = z.object({
  publishThrottlingRateInMsg: int32.default(-1),
  publishThrottlingRateInByte: int64.default(-1),
});

export const subscribeRate = z.object({
  subscribeThrottlingRatePerConsumer: int32.default(-1),
  ratePeriodInSecond: int32.default(30),
});

export const inactiveTopicPolicies = z.object({
  inactiveTopicDeleteMode: z.enum(['delete_when_no_subscriptions', 'delete_when_subscriptions_caught_up']).optional(),
  maxInactiveDurationSeconds: int32.default(0),
  deleteWhileInactive: z.boolean().default(false),
});

export const compatibilityStrategy = z.enum([
  'UNDEFINED',
  'ALWAYS_INCOMPATIBLE',
  'ALWAYS_COMPATIBLE',
  ...['BACKWARD', 'FORWARD', 'FULL'].flatMap((direction) => [direction, `${direction}_TRANSITIVE`]),
]);

export const autoUpdateStrategy = z
  .enum([
    'AutoUpdateDisabled',
    'AlwaysCompatible',
    ...['Backward', 'Forward', 'Full'].flatMap((direction) => [direction, `${direction}Transitive`]),
  ])
  .nullable();

export const autoTopicCreation = checked(
  z.object({
    allowAutoTopicCreation: z.boolean().default(false),
    topicType: z.string().optional(),
    defaultNumPartitions: int32.optional(),
  }),
  ({ allowAutoTopicCreation, topicType, defaultNumPartitions: partitions }) => {
    if (!allowAutoTopicCreation) return;
    const fits =
      topicType === 'partitioned' ? (partitions ?? 0) > 0 : topicType === 'non-partitioned' && partitions === undefined;
    if (!fits) refuse(412, 'Invalid configuration for autoTopicCreationOverride.');
  },
);

export const delayedDelivery = z.object({
  tickTime: int64.default(0),
  active: z.boolean().default(false),
  maxDeliveryDelayInMillis: int64.default(0),
});

const optional = <T extends z.ZodType>(schema: T, names: string[]) =>
  Object.fromEntries(names.map((name) => [name, schema.optional()]));

/** Members that are not listed are dropped without a word, and so is a read priority in another spelling. */
export const offloadMembers = z.object({
  ...optional(z.string(), [
    ...['', 's3', 'gcs'].flatMap((store) =>
      ['Bucket', 'Region'].map((part) => `${store}${store ? 'M' : 'm'}anagedLedgerOffload${part}`),
    ),
    ...['ServiceEndpoint', 'CredentialId', 'CredentialSecret', 'Role'].map((part) => `s3ManagedLedgerOffload${part}`),
    'managedLedgerOffloadServiceEndpoint',
    'gcsManagedLedgerOffloadServiceAccountKeyFile',
    'fileSystemProfilePath',
    'fileSystemURI',
  ]),
  ...optional(
    int64,
    [
      'ThresholdInBytes',
      'ThresholdInSeconds',
      'DeletionLagInMillis',
      'MaxBlockSizeInBytes',
      'ReadBufferSizeInBytes',
    ].map((part) => `managedLedgerOffload${part}`),
  ),
  managedLedgerOffloadDriver: z.string().optional(),
  managedLedgerOffloadedReadPriority: z.enum(['BOOKKEEPER_FIRST', 'TIERED_STORAGE_FIRST']).optional().catch(undefined),
  offloadersDirectory: z.string().default('./offloaders'),
  managedLedgerOffloadMaxThreads: int32.default(2),
  managedLedgerOffloadPrefetchRounds: int32.default(1),
  managedLedgerExtraConfigurations: z.record(z.string(), z.string()).default({}),
  s3ManagedLedgerOffloadMaxBlockSizeInBytes: int32.default(2 ** 26),
  s3ManagedLedgerOffloadReadBufferSizeInBytes: int32.default(2 ** 20),
  s3ManagedLedgerOffloadRoleSessionName: z.string().default('pulsar-s3-offload'),
  gcsManagedLedgerOffloadMaxBlockSizeInBytes: int32.default(2 ** 27),
  gcsManagedLedgerOffloadReadBufferSizeInBytes: int32.default(2 ** 20),
});

const DRIVERS = ['S3', 'aws-s3', 'google-cloud-storage', 'filesystem', 'azureblob', 'aliyun-oss'];

export const offloadPolicies = checked(offloadMembers, (members) => {
  const driver = members.managedLedgerOffloadDriver ?? '';
  if (!DRIVERS.includes(driver)) refuse(412, `The driver is not supported, support value: ${DRIVERS.join(',')}`);
  if (driver !== 'filesystem' && !Object.keys(members).some((name) => name.endsWith('Bucket'))) {
    refuse(412, 'The bucket must be specified for namespace offload.');
  }
});

export const replicationClusters = checked(
  z.array(z.string()).transform((names) => [...new Set(names)].sort().reverse()),
  (names) => {
    if (names.length === 0) refuse(412, 'ClusterIds should not be null or empty');
  },
);

export function checkTenantAllows({ state, param }: Call, clusters: string[]): void {
  const tenant = param('tenant');
  for (const name of clusters) {
    if (!state.clusters.has(name)) refuse(403, `Invalid cluster id: ${name}`);
    if (!state.tenants.get(tenant)?.allowedClusters.includes(name)) {
      refuse(403, `Cluster [${name}] is not in the list of allowed clusters list for tenant [${tenant}]`);
    }
  }
}

export const QUOTA_TYPES = ['destination_storage', 'message_age'];

export function quotaKey({ request }: Call): string {
  const type = request.query.get('backlogQuotaType') ?? 'destination_storage';
  return QUOTA_TYPES.includes(type) ? `backlogQuota/${type}` : refuse(404, 'Not Found');
}

export function quotaMap(policies: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(QUOTA_TYPES.map((type) => [type, policies[`backlogQuota/${type}`]]));
}
