import { z } from 'zod';
import { answering, collection } from '../collection.ts';
import { bodyOf, checkName, found, refuse, type AdminRoute, type Call } from './call.ts';

const text = z.string().optional();

const clusterData = z.object({
  serviceUrl: text,
  serviceUrlTls: text,
  brokerServiceUrl: text,
  brokerServiceUrlTls: text,
  proxyServiceUrl: text,
  listenerName: text,
  peerClusterNames: z.array(z.string()).optional(),
  authenticationPlugin: text,
  authenticationParameters: text,
  brokerClientTrustCertsFilePath: text,
  brokerClientTlsEnabled: z.boolean().default(false),
  tlsAllowInsecureConnection: z.boolean().default(false),
  brokerClientTlsEnabledWithKeyStore: z.boolean().default(false),
});

const SCHEMES = [
  ['serviceUrl', 'http://', 'Illegal service url'],
  ['serviceUrlTls', 'https://', 'Illegal service tls url'],
  ['brokerServiceUrl', 'pulsar://', 'Illegal broker service url'],
  ['brokerServiceUrlTls', 'pulsar+ssl://', 'Illegal broker service tls url'],
] as const;

function validCluster(call: Call) {
  const data = bodyOf(call, clusterData);
  for (const [field, scheme, reason] of SCHEMES) {
    if (data[field] && !data[field].startsWith(scheme)) refuse(400, `${reason}, example: ${scheme}pulsar.example.com`);
  }
  return data;
}

// The broker deletes a record that tenants still use, and even its own.
const clusters = collection<Call, Record<string, unknown>>({
  store: ({ state }) => state.clusters,
  keyIn: ({ param }) => param('cluster'),
  missing: () => refuse(404, 'Cluster does not exist'),
  taken: () => refuse(409, 'Cluster already exists'),
  parse(call) {
    checkName('Cluster', call.param('cluster'));
    return [call.param('cluster'), validCluster(call)];
  },
  change: validCluster,
});

const noBody = (): undefined => undefined;

const one = { path: '/clusters/{cluster}', needs: 'superuser', deniedWith: 401 } as const;

export const clusterRoutes: AdminRoute[] = [
  { method: 'GET', path: '/clusters', needs: 'anyRole', handle: ({ state }) => found([...state.clusters.keys()]) },
  { ...one, method: 'GET', handle: answering(200, clusters.read) },
  { ...one, method: 'PUT', handle: answering(200, clusters.create, noBody) },
  { ...one, method: 'POST', handle: answering(200, clusters.update, noBody) },
  { ...one, method: 'DELETE', handle: answering(204, clusters.remove) },
];
