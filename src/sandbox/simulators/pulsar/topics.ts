import { z } from 'zod';
import {
  bodyOf,
  DONE,
  found,
  inBothDomains,
  namespaceName,
  namespaceOf,
  refuse,
  tenantRoute,
  topicName,
  topicOf,
  type AdminRoute,
  type Call,
} from './call.ts';
import { newTopic } from './state.ts';

function create(call: Call, partitions: number) {
  const namespace = namespaceOf(call, 'Namespace not found');
  const [name, local] = [topicName(call), call.param('topic')];
  // With a slash the name has four parts, and is read as the legacy tenant/cluster/namespace/topic.
  if (local.includes('/')) refuse(404, `Cluster does not exist: cluster=${call.param('namespace')}`);
  if (partitions > 0 ? local.includes('-partition-') : /-partition-\d+$/.test(local)) {
    refuse(412, "Partitioned Topic Name should not contain '-partition-'");
  }
  if (call.state.topics.has(name)) refuse(409, 'This topic already exists');
  call.state.topics.set(name, newTopic(partitions));
  if (partitions === 0 && name.startsWith('persistent:')) namespace.usedSince ??= new Date().toISOString();
  return DONE;
}

function createPartitioned(call: Call) {
  const partitions = bodyOf(call, z.int32());
  return partitions > 0 ? create(call, partitions) : refuse(406, 'Number of partitions should be more than 0');
}

function resize(call: Call) {
  const wanted = bodyOf(call, z.int32());
  const topic = call.state.topics.get(topicName(call));
  if (!topic?.partitions) refuse(409, `Topic ${topicName(call)} is not the partitioned topic.`);
  if (wanted < topic.partitions) {
    refuse(422, `Desired partitions ${wanted} can't be less than the current partitions ${topic.partitions}.`);
  }
  topic.partitions = wanted;
  return DONE;
}

/** The topic's policies, grants and schema go with it. */
function remove(call: Call, asPartitioned: boolean) {
  const name = topicName(call);
  if (!asPartitioned && name.startsWith('non-') && !call.state.topics.has(name)) return DONE;
  const topic = topicOf(call);
  if (asPartitioned !== topic.partitions > 0) {
    refuse(409, `${name} is a ${asPartitioned ? 'non-' : ''}partitioned topic. Please call the other delete.`);
  }
  if (topic.hasClients && call.request.query.get('force') !== 'true')
    refuse(412, 'Topic has active producers/subscriptions');
  call.state.topics.delete(name);
  call.state.schemas.delete(`${namespaceName(call)}/${call.param('topic')}`);
  return DONE;
}

function propertiesOf(call: Call): Map<string, string> {
  if (topicName(call).startsWith('non-')) refuse(406, 'Need to provide a persistent topic name');
  return topicOf(call).properties;
}

/** Of all the topics' storage, only that of a namespace's system topic is simulated. */
const systemTopicInfo: AdminRoute = {
  method: 'GET',
  path: '/persistent/{tenant}/{namespace}/__change_events/internal-info',
  needs: 'tenantAdmin',
  handle(call) {
    const creationDate = namespaceOf(call, 'Namespace not found').usedSince;
    return creationDate === undefined ? refuse(404, 'Topic not found') : found({ version: 1, creationDate });
  },
};

const ownRoutes: AdminRoute[] = inBothDomains([
  tenantRoute('PUT', '', (call) => create(call, 0)),
  tenantRoute('DELETE', '', (call) => remove(call, false)),
  tenantRoute('PUT', '/partitions', createPartitioned),
  tenantRoute('POST', '/partitions', resize),
  tenantRoute('DELETE', '/partitions', (call) => remove(call, true)),
  {
    ...tenantRoute('GET', '/partitions', (call) => found({ partitions: topicOf(call).partitions, deleted: false })),
    deniedWith: 401,
  },

  tenantRoute('GET', '/properties', (call) => {
    const properties = propertiesOf(call);
    return found(properties.size === 0 && topicOf(call).partitions > 0 ? undefined : Object.fromEntries(properties));
  }),
  tenantRoute('PUT', '/properties', (call) => {
    const properties = propertiesOf(call);
    for (const [key, value] of Object.entries(bodyOf(call, z.record(z.string(), z.string()))))
      properties.set(key, value);
    return DONE;
  }),
  tenantRoute('DELETE', '/properties', (call) => {
    propertiesOf(call).delete(call.request.query.get('key') ?? '');
    return DONE;
  }),
]);

export const topicRoutes: AdminRoute[] = [systemTopicInfo, ...ownRoutes];
