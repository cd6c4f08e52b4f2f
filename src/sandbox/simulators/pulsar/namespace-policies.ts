import { z } from 'zod';
import {
  bodyOf,
  DONE,
  found,
  NAMESPACE,
  namespaceOf,
  refuse,
  tenantRoute,
  type AdminRoute,
  type Call,
} from './call.ts';
import * as values from './policy-values.ts';
import type { Policies } from './state.ts';

interface Policy {
  value: z.ZodType;
  /** Its member of the namespace's document. */
  member?: string;
  /** The member is a map by cluster name. */
  perCluster?: true;
  /** Default POST. */
  verb?: 'PUT';
  /** Present for those that have no DELETE: what they read as before the first write. */
  initially?: unknown;
}

const POLICIES: Record<string, Policy> = {
  messageTTL: { value: values.count, member: 'message_ttl_in_seconds' },
  retention: { value: values.retention, member: 'retention_policies' },
  maxProducersPerTopic: { value: values.count, member: 'max_producers_per_topic' },
  maxConsumersPerTopic: { value: values.count, member: 'max_consumers_per_topic' },
  maxConsumersPerSubscription: { value: values.count, member: 'max_consumers_per_subscription' },
  subscriptionExpirationTime: { value: values.count, member: 'subscription_expiration_time_minutes' },
  deduplication: { value: z.boolean(), member: 'deduplicationEnabled' },
  persistence: { value: values.persistence, member: 'persistence' },
  dispatchRate: { value: values.dispatchRate, member: 'topicDispatchRate', perCluster: true },
  subscriptionDispatchRate: { value: values.dispatchRate, member: 'subscriptionDispatchRate', perCluster: true },
  replicatorDispatchRate: { value: values.dispatchRate, member: 'replicatorDispatchRate', perCluster: true },
  publishRate: { value: values.publishRate, member: 'publishMaxMessageRate', perCluster: true },
  subscribeRate: { value: values.subscribeRate, member: 'clusterSubscribeRate', perCluster: true },
  inactiveTopicPolicies: { value: values.inactiveTopicPolicies, member: 'inactive_topic_policies' },
  autoTopicCreation: { value: values.autoTopicCreation, member: 'autoTopicCreationOverride' },
  compactionThreshold: { value: values.byteCount, member: 'compaction_threshold', verb: 'PUT' },
  offloadPolicies: { value: values.offloadPolicies, member: 'offload_policies', initially: undefined },
  replication: { value: values.replicationClusters, member: 'replication_clusters', initially: [] },
  schemaValidationEnforced: { value: z.boolean(), member: 'schema_validation_enforced', initially: false },
  isAllowAutoUpdateSchema: { value: z.boolean(), member: 'is_allow_auto_update_schema', initially: true },
  encryptionRequired: { value: z.boolean(), member: 'encryption_required', initially: false },
  subscriptionAuthMode: { value: z.enum(['None', 'Prefix']), member: 'subscription_auth_mode', initially: 'None' },
  schemaCompatibilityStrategy: {
    value: values.compatibilityStrategy,
    member: 'schema_compatibility_strategy',
    verb: 'PUT',
    initially: 'UNDEFINED',
  },
  schemaAutoUpdateCompatibilityStrategy: {
    value: values.autoUpdateStrategy,
    member: 'schema_auto_update_compatibility_strategy',
    verb: 'PUT',
    initially: undefined,
  },
};

/** The policies as members of the namespace's document. The two affinities are not among them. */
export function policyMembers(policies: Policies, clusterName: string): Record<string, unknown> {
  const members = Object.entries(POLICIES).map(([segment, { member, perCluster, initially }]) => {
    const value = policies[segment] ?? initially;
    return [member, perCluster ? { [clusterName]: value } : value];
  });
  return {
    ...Object.fromEntries(members),
    backlog_quota_map: values.quotaMap(policies),
    // Relics: the thresholds live in `offload_policies`.
    offload_threshold: -1,
    offload_threshold_in_seconds: -1,
  };
}

const policiesOf = (call: Call): Policies => namespaceOf(call).policies;

function remove(call: Call, key: string) {
  delete policiesOf(call)[key];
  return DONE;
}

function write(call: Call, segment: string, schema: z.ZodType) {
  const policies = policiesOf(call);
  const value = bodyOf(call, schema);
  if (segment === 'replication') values.checkTenantAllows(call, values.replicationClusters.parse(value));
  if (segment === 'retention' && !values.retentionCovers(value, policies['backlogQuota/destination_storage'])) {
    refuse(412, 'Retention Quota must exceed configured backlog quota for namespace.');
  }
  if (value === null) return remove(call, segment);
  policies[segment] = value;
  return segment === 'replication' ? found() : DONE;
}

function routesOf([segment, policy]: [string, Policy]): AdminRoute[] {
  const path = `${NAMESPACE}/${segment}`;
  return [
    tenantRoute('GET', path, (call) => found(policiesOf(call)[segment] ?? policy.initially)),
    tenantRoute(policy.verb ?? 'POST', path, (call) => write(call, segment, policy.value)),
    // Without a DELETE of its own, the path falls to the one that deletes a bundle.
    tenantRoute('DELETE', path, (call) =>
      'initially' in policy ? refuse(412, `Invalid bundle range: ${segment}`) : remove(call, segment),
    ),
  ];
}

/** A threshold is one member of the offload policies, which its setter creates when there are none. */
function thresholdRoutes(segment: string, member: string): AdminRoute[] {
  const current = (call: Call): Record<string, unknown> =>
    values.offloadMembers.parse(policiesOf(call).offloadPolicies ?? {});
  return [
    tenantRoute('GET', `${NAMESPACE}/${segment}`, (call) => found(current(call)[member] ?? -1)),
    tenantRoute('PUT', `${NAMESPACE}/${segment}`, (call) => {
      policiesOf(call).offloadPolicies = { ...current(call), [member]: bodyOf(call, values.threshold) };
      return segment === 'offloadThreshold' ? DONE : found();
    }),
  ];
}

const bookieAffinity = {
  path: `${NAMESPACE}/persistence/bookieAffinity`,
  needs: 'superuser',
  deniedWith: 401,
} as const;
const bookieGroups = z.object({
  bookkeeperAffinityGroupPrimary: z.string(),
  bookkeeperAffinityGroupSecondary: z.string().optional(),
});

export const namespacePolicyRoutes: AdminRoute[] = [
  ...Object.entries(POLICIES).flatMap(routesOf),
  tenantRoute('DELETE', `${NAMESPACE}/removeOffloadPolicies`, (call) => remove(call, 'offloadPolicies')),
  ...thresholdRoutes('offloadThreshold', 'managedLedgerOffloadThresholdInBytes'),
  ...thresholdRoutes('offloadThresholdInSeconds', 'managedLedgerOffloadThresholdInSeconds'),

  tenantRoute('GET', `${NAMESPACE}/backlogQuotaMap`, (call) => found(values.quotaMap(policiesOf(call)))),
  tenantRoute('DELETE', `${NAMESPACE}/backlogQuota`, (call) => remove(call, values.quotaKey(call))),
  tenantRoute('POST', `${NAMESPACE}/backlogQuota`, (call) => {
    const [policies, key, quota] = [policiesOf(call), values.quotaKey(call), bodyOf(call, values.backlogQuota)];
    // On a namespace, only the storage quota is compared with retention.
    if (key.endsWith('destination_storage') && !values.retentionCovers(policies.retention, quota)) {
      refuse(
        412,
        'Backlog Quota exceeds configured retention quota for namespace. Please increase retention quota and retry',
      );
    }
    policies[key] = quota;
    return DONE;
  }),

  // The group is the body itself, not JSON: quotes would become part of its name.
  tenantRoute('POST', `${NAMESPACE}/antiAffinity`, (call) => {
    policiesOf(call).antiAffinity = call.request.text || refuse(412, "antiAffinityGroup can't be empty");
    return DONE;
  }),
  tenantRoute('GET', `${NAMESPACE}/antiAffinity`, (call) => {
    const group = policiesOf(call).antiAffinity;
    return typeof group === 'string' ? { status: 200, text: group } : DONE;
  }),
  tenantRoute('DELETE', `${NAMESPACE}/antiAffinity`, (call) => remove(call, 'antiAffinity')),

  { ...bookieAffinity, method: 'POST', handle: (call) => write(call, 'bookieAffinity', bookieGroups) },
  {
    ...bookieAffinity,
    method: 'DELETE',
    handle(call) {
      policiesOf(call).bookieAffinity = undefined;
      return DONE;
    },
  },
  {
    ...bookieAffinity,
    method: 'GET',
    handle(call) {
      const policies = policiesOf(call);
      if (!('bookieAffinity' in policies)) refuse(404, 'Namespace local-policies does not exist');
      return policies.bookieAffinity ? found(policies.bookieAffinity) : DONE;
    },
  },
];
