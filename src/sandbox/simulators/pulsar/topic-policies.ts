import { z } from 'zod';
import {
  bodyOf,
  DONE,
  found,
  inBothDomains,
  namespaceOf,
  refuse,
  tenantRoute,
  topicName,
  topicOf,
  type AdminRoute,
  type Call,
} from './call.ts';
import * as values from './policy-values.ts';
import type { Topic } from './state.ts';

/** Those that are read with GET, set with POST and unset with DELETE, with no further rule. */
const PLAIN: Record<string, z.ZodType> = {
  maxProducers: values.count,
  maxConsumers: values.count,
  maxConsumersPerSubscription: values.count,
  maxSubscriptionsPerTopic: values.count,
  maxUnackedMessagesOnConsumer: values.count,
  maxUnackedMessagesOnSubscription: values.count,
  maxMessageSize: values.messageSize,
  deduplicationEnabled: z.boolean(),
  deduplicationSnapshotInterval: values.count,
  compactionThreshold: values.byteCount,
  persistence: values.persistence,
  dispatchRate: values.dispatchRate,
  subscriptionDispatchRate: values.dispatchRate,
  replicatorDispatchRate: values.dispatchRate,
  publishRate: values.publishRate,
  subscribeRate: values.subscribeRate,
  inactiveTopicPolicies: values.inactiveTopicPolicies,
  offloadPolicies: values.offloadPolicies,
  delayedDelivery: values.delayedDelivery,
  autoSubscriptionCreation: z.object({ allowAutoSubscriptionCreation: z.boolean().default(false) }),
};

/** To the policy calls, a non-persistent topic exists only if it is partitioned. */
function holderOf(call: Call): Topic {
  const topic = topicOf(call);
  if (topic.partitions === 0 && topicName(call).startsWith('non-')) refuse(404, `Topic ${topicName(call)} not found`);
  return topic;
}

function set(call: Call, key: string, value: unknown) {
  call.publish(holderOf(call), (policies) => {
    if (value === undefined) delete policies[key];
    else policies[key] = value;
  });
  return DONE;
}

const effective = (call: Call, key: string): unknown => holderOf(call).policies[key] ?? namespaceOf(call).policies[key];

function setRetention(call: Call) {
  const retention = bodyOf(call, values.retention);
  if (!values.QUOTA_TYPES.every((type) => values.retentionCovers(retention, effective(call, `backlogQuota/${type}`)))) {
    refuse(
      412,
      'Retention Quota must exceed configured backlog quota for topic. Please increase retention quota and retry',
    );
  }
  return set(call, 'retention', retention);
}

function setQuota(call: Call) {
  const quota = bodyOf(call, values.backlogQuota);
  if (!values.retentionCovers(effective(call, 'retention'), quota)) {
    refuse(
      412,
      'Backlog Quota exceeds configured retention quota for topic. Please increase retention quota and retry',
    );
  }
  return set(call, values.quotaKey(call), quota);
}

function setReplication(call: Call) {
  const clusters = bodyOf(call, values.replicationClusters);
  if (!clusters.includes(call.clusterName)) {
    refuse(412, 'Can not remove local cluster from the local topic-level replication clusters policy');
  }
  values.checkTenantAllows(call, clusters);
  return set(call, 'replication', clusters);
}

function setTimeToLive(call: Call) {
  const seconds = call.request.query.get('messageTTL');
  if (seconds !== null && !/^\d+$/.test(seconds)) refuse(412, 'Invalid value for message TTL');
  return set(call, 'messageTTL', seconds === null ? undefined : Number(seconds));
}

function setStrategy(call: Call) {
  const strategy = bodyOf(call, values.compatibilityStrategy);
  return set(call, 'schemaCompatibilityStrategy', strategy === 'UNDEFINED' ? undefined : strategy);
}

const removable = [...Object.keys(PLAIN), 'retention', 'replication', 'messageTTL', 'schemaCompatibilityStrategy'];

export const topicPolicyRoutes: AdminRoute[] = inBothDomains([
  ...removable.flatMap((key) => [
    tenantRoute('GET', `/${key}`, (call) =>
      found(call.request.query.get('applied') === 'true' ? effective(call, key) : holderOf(call).policies[key]),
    ),
    tenantRoute('DELETE', `/${key}`, (call) => set(call, key, undefined)),
  ]),
  ...Object.entries(PLAIN).map(([key, value]) =>
    tenantRoute('POST', `/${key}`, (call) => set(call, key, bodyOf(call, value))),
  ),
  tenantRoute('POST', '/retention', setRetention),
  tenantRoute('POST', '/replication', setReplication),
  tenantRoute('POST', '/messageTTL', setTimeToLive),
  tenantRoute('PUT', '/schemaCompatibilityStrategy', setStrategy),

  tenantRoute('GET', '/backlogQuotaMap', (call) => found(values.quotaMap(holderOf(call).policies))),
  tenantRoute('POST', '/backlogQuota', setQuota),
  tenantRoute('DELETE', '/backlogQuota', (call) => set(call, values.quotaKey(call), undefined)),

  tenantRoute('GET', '/schemaValidationEnforced', (call) =>
    found(holderOf(call).policies.schemaValidationEnforced ?? false),
  ),
  tenantRoute('POST', '/schemaValidationEnforced', (call) =>
    set(call, 'schemaValidationEnforced', bodyOf(call, z.boolean())),
  ),
]);
