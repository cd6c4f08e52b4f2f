import { z } from 'zod';
import {
  bodyOf,
  checkName,
  DONE,
  found,
  NAMESPACE,
  namespaceName,
  namespaceOf,
  refuse,
  tenantRoute,
  type AdminRoute,
  type Call,
} from './call.ts';
import { policyMembers } from './namespace-policies.ts';
import { checkTenantAllows, replicationClusters } from './policy-values.ts';
import { newNamespace, type Topic } from './state.ts';

const creation = z
  .object({
    bundles: z.object({ numBundles: z.int32() }).optional(),
    replication_clusters: z.array(z.string()).optional(),
  })
  .optional();

function topicsIn(call: Call): [string, Topic][] {
  return [...call.state.topics].filter(([name]) => name.includes(`://${namespaceName(call)}/`));
}

function create(call: Call) {
  checkName('Namespace', call.param('namespace'));
  if (!call.state.tenants.has(call.param('tenant'))) refuse(404, 'Tenant does not exist');
  const { bundles, replication_clusters: asked = [] } = bodyOf(call, creation) ?? {};
  const clusters = asked.length > 0 ? asked : [call.clusterName];
  checkTenantAllows(call, clusters);
  if (call.state.namespaces.has(namespaceName(call))) refuse(409, 'Namespace already exists');
  const count = bundles && bundles.numBundles > 0 ? bundles.numBundles : undefined;
  call.state.namespaces.set(namespaceName(call), newNamespace(clusters, count));
  return DONE;
}

function read(call: Call) {
  const { bundles, policies, properties, grants } = namespaceOf(call);
  const topicGrants = topicsIn(call)
    .filter(([, topic]) => topic.grants.size > 0)
    .map(([name, topic]) => [name, Object.fromEntries(topic.grants)]);
  return found({
    auth_policies: { namespace_auth: Object.fromEntries(grants), destination_auth: Object.fromEntries(topicGrants) },
    bundles: { numBundles: bundles },
    properties: Object.fromEntries(properties),
    deleted: false,
    ...policyMembers(policies, call.clusterName),
  });
}

function remove(call: Call) {
  const name = namespaceName(call);
  const [only, ...others] = replicationClusters.parse(
    namespaceOf(call, `Namespace ${name} does not exist.`).policies.replication,
  );
  if (others.length > 0) {
    refuse(
      412,
      `Cannot delete the global namespace ${name}. There are still more than one replication clusters configured.`,
    );
  }
  if (only !== undefined && only !== call.clusterName) {
    const elsewhere = call.state.clusters.get(only)?.serviceUrl;
    if (typeof elsewhere !== 'string') refuse(404, `Cluster ${only} does not exist`);
    return { status: 307, headers: { location: `${elsewhere}${call.request.path}?authoritative=false` } };
  }
  if (topicsIn(call).length > 0) refuse(409, 'Cannot delete non empty namespace');
  call.state.namespaces.delete(name);
  return DONE;
}

function listRoutes(domain: string): AdminRoute[] {
  const topics = (call: Call) => {
    namespaceOf(call);
    return topicsIn(call).filter(([name]) => name.startsWith(`${domain}:`));
  };
  const partsOf = ([name, { partitions }]: [string, Topic]) =>
    partitions === 0 ? [name] : Array.from({ length: partitions }, (_, index) => `${name}-partition-${index}`);
  return [
    tenantRoute('GET', `/${domain}/{tenant}/{namespace}`, (call) => found(topics(call).flatMap(partsOf))),
    tenantRoute('GET', `/${domain}/{tenant}/{namespace}/partitioned`, (call) =>
      found(topics(call).flatMap(([name, { partitions }]) => (partitions > 0 ? [name] : []))),
    ),
  ];
}

export const namespaceRoutes: AdminRoute[] = [
  { ...tenantRoute('PUT', NAMESPACE, create), deniedWith: 401 },
  tenantRoute('GET', NAMESPACE, read),
  { ...tenantRoute('DELETE', NAMESPACE, remove), deniedWith: 401 },
  ...listRoutes('persistent'),
  ...listRoutes('non-persistent'),

  tenantRoute('GET', `${NAMESPACE}/properties`, (call) => found(Object.fromEntries(namespaceOf(call).properties))),
  tenantRoute('PUT', `${NAMESPACE}/properties`, (call) => {
    const { properties } = namespaceOf(call);
    for (const [key, value] of Object.entries(bodyOf(call, z.record(z.string(), z.string()))))
      properties.set(key, value);
    return DONE;
  }),
  tenantRoute('DELETE', `${NAMESPACE}/property/{key}`, (call) => {
    const { properties } = namespaceOf(call);
    const text = properties.get(call.param('key'));
    properties.delete(call.param('key'));
    return { status: 200, text };
  }),
];
