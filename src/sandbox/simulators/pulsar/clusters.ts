import { z } from 'zod';
import { bodyOf, checkName, DONE, found, refuse, type AdminRoute, type Call } from './call.ts';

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

function store(call: Call) {
  const data = bodyOf(call, clusterData);
  for (const [field, scheme, reason] of SCHEMES) {
    if (data[field] && !data[field].startsWith(scheme)) refuse(400, `${reason}, example: ${scheme}pulsar.example.com`);
  }
  call.state.clusters.set(call.param('cluster'), data);
  return found();
}

const clusterOf = ({ state, param }: Call) =>
  state.clusters.get(param('cluster')) ?? refuse(404, 'Cluster does not exist');

const one = { path: '/clusters/{cluster}', needs: 'superuser', deniedWith: 401 } as const;

export const clusterRoutes: AdminRoute[] = [
  { method: 'GET', path: '/clusters', needs: 'anyRole', handle: ({ state }) => found([...state.clusters.keys()]) },
  { ...one, method: 'GET', handle: (call) => found(clusterOf(call)) },
  {
    ...one,
    method: 'PUT',
    handle(call) {
      checkName('Cluster', call.param('cluster'));
      if (call.state.clusters.has(call.param('cluster'))) refuse(409, 'Cluster already exists');
      return store(call);
    },
  },
  {
    ...one,
    method: 'POST',
    handle(call) {
      clusterOf(call);
      return store(call);
    },
  },
  {
    ...one,
    method: 'DELETE',
    // The broker deletes a record that tenants still use, and even its own.
    handle(call) {
      clusterOf(call);
      call.state.clusters.delete(call.param('cluster'));
      return DONE;
    },
  },
];
