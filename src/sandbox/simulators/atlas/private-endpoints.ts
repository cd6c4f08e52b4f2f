import { z } from 'zod';
import { parseBody, refuse } from './errors.ts';
import { type Call, type Operation, projectOf } from './operation.ts';
import { pageOf } from './paging.ts';
import type { PrivateEndpoint, Project } from './state.ts';

const endpointBody = z.strictObject({
  endpointId: z.string().min(1),
  provider: z.enum(['AWS', 'AZURE']).default('AWS'),
  type: z.literal('DATA_LAKE').default('DATA_LAKE'),
  comment: z.string().optional(),
  region: z.string().optional(),
  customerEndpointDNSName: z.string().optional(),
  customerEndpointIPAddress: z.string().optional(),
});

/** For an id that is there already, only the comment changes. */
function upsert({ body }: Call, { privateEndpoints }: Project): void {
  const given = parseBody(endpointBody, body);
  const existing = privateEndpoints.get(given.endpointId);
  if (!existing) privateEndpoints.set(given.endpointId, { ...given, status: 'OK' });
  else if (given.comment !== undefined) existing.comment = given.comment;
}

function endpointOf({ param }: Call, { privateEndpoints }: Project): PrivateEndpoint {
  const id = param('endpointId');
  return privateEndpoints.get(id) ?? refuse(404, 'RESOURCE_NOT_FOUND', `Cannot find resource ${id}.`, [id]);
}

function list(call: Call) {
  return pageOf(call, projectOf(call).privateEndpoints.values(), (endpoint) => endpoint);
}

const ENDPOINTS = '/groups/{groupId}/privateNetworkSettings/endpointIds';

export const privateEndpointOperations: Operation[] = [
  { method: 'GET', path: ENDPOINTS, handle: (call) => ({ status: 200, body: list(call) }) },
  {
    method: 'POST',
    path: ENDPOINTS,
    handle(call) {
      upsert(call, projectOf(call));
      return { status: 201, body: list(call) };
    },
  },
  {
    method: 'GET',
    path: `${ENDPOINTS}/{endpointId}`,
    handle: (call) => ({ status: 200, body: endpointOf(call, projectOf(call)) }),
  },
  {
    method: 'DELETE',
    path: `${ENDPOINTS}/{endpointId}`,
    handle(call) {
      const project = projectOf(call);
      project.privateEndpoints.delete(endpointOf(call, project).endpointId);
      return { status: 204 };
    },
  },
];
