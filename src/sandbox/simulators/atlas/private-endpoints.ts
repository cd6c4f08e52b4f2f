import { z } from 'zod';
import { answering, collection } from '../collection.ts';
import { parseBody, refuse } from './errors.ts';
import { type Call, type Operation, projectOf } from './operation.ts';
import { pageOf } from './paging.ts';
import type { PrivateEndpoint } from './state.ts';

const endpointBody = z.strictObject({
  endpointId: z.string().min(1),
  provider: z.enum(['AWS', 'AZURE']).default('AWS'),
  type: z.literal('DATA_LAKE').default('DATA_LAKE'),
  comment: z.string().optional(),
  region: z.string().optional(),
  customerEndpointDNSName: z.string().optional(),
  customerEndpointIPAddress: z.string().optional(),
});

const endpoints = collection<Call, PrivateEndpoint>({
  store: (call) => projectOf(call).privateEndpoints,
  keyIn: ({ param }) => param('endpointId'),
  missing: (id) => refuse(404, 'RESOURCE_NOT_FOUND', `Cannot find resource ${id}.`, [id]),
  parse({ body }) {
    const given = parseBody(endpointBody, body);
    return [given.endpointId, { ...given, status: 'OK' }];
  },
  // For an id that is there already, only the comment changes.
  taken: (_id, existing, { comment }) => (comment === undefined ? existing : { ...existing, comment }),
});

const page = (call: Call) => pageOf(call, endpoints.list(call), (endpoint) => endpoint);

const ALL = '/groups/{groupId}/privateNetworkSettings/endpointIds';

export const privateEndpointOperations: Operation[] = [
  { method: 'GET', path: ALL, handle: answering(200, page) },
  { method: 'POST', path: ALL, handle: answering(201, endpoints.create, (_created, call) => page(call)) },
  { method: 'GET', path: `${ALL}/{endpointId}`, handle: answering(200, endpoints.read) },
  { method: 'DELETE', path: `${ALL}/{endpointId}`, handle: answering(204, endpoints.remove) },
];
