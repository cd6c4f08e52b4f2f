import type { SimulatorReply, SimulatorRequest } from '../server.ts';
import { found, refuseInContainer } from './call.ts';
import type { PulsarState } from './state.ts';

/**
 * The versions that the simulator can play. 2.11.0 differs from 4.0.7 as a real one was seen to. 2.7.0 is the same,
 * and also reports 0 partitions for a topic that does not exist, as Pulsar did before 2.8.
 */
export type Version = '4.0.7' | '2.11.0' | '2.7.0';

const PARTITIONS = /^\/admin\/v2\/(persistent|non-persistent)\/([^/]+\/[^/]+)\/([^/]+)\/partitions$/;
const NEWER_OFFLOAD_MEMBERS = new Set(['managedLedgerOffloadThresholdInSeconds', 'managedLedgerExtraConfigurations']);

const TOPIC_PROPERTIES = /^\/admin\/v2\/(?:non-)?persistent\/.*\/properties$/;

/** A replacer for `JSON.stringify`. Older offload policies lack two members, and always have a read priority. */
function withOlderOffloadPolicies(key: string, value: unknown): unknown {
  if (NEWER_OFFLOAD_MEMBERS.has(key)) return undefined;
  if (typeof value !== 'object' || value === null || !('managedLedgerOffloadDriver' in value)) return value;
  const priority = 'managedLedgerOffloadedReadPriority';
  return { ...value, [priority]: Reflect.get(value, priority) ?? 'TIERED_STORAGE_FIRST' };
}

/** The reply of a broker of this version. `serve` gives that of 4.0.7. */
export function answerAs(
  version: Version,
  state: PulsarState,
  request: SimulatorRequest,
  serve: () => SimulatorReply,
): SimulatorReply {
  if (version === '4.0.7') return serve();
  const { method, path } = request;
  if (path.endsWith('/autoSubscriptionCreation')) refuseInContainer(request, 404, 'Not Found');
  if (path.endsWith('/offloadThresholdInSeconds')) return { status: 405 };
  if (method === 'PUT' && TOPIC_PROPERTIES.test(path)) return { status: 405 };
  const [, domain, namespace = '', topic = ''] = (method === 'GET' && PARTITIONS.exec(path)) || [];
  const isAbsentTopic =
    state.namespaces.has(namespace) && !state.topics.has(`${domain}://${namespace}/${decodeURIComponent(topic)}`);
  if (version === '2.7.0' && isAbsentTopic) return found({ partitions: 0 });
  const reply = serve();
  if (reply.body === undefined) return reply;
  return { ...reply, body: JSON.parse(JSON.stringify(reply.body, withOlderOffloadPolicies)) };
}
