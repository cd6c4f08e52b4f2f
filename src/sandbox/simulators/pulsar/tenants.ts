import { z } from 'zod';
import { bodyOf, checkName, DONE, found, refuse, type AdminRoute, type Call } from './call.ts';
import type { Tenant } from './state.ts';

/** The broker keeps these in hash sets, so a client may rely on no order. */
const set = z.array(z.string()).transform((names) => [...new Set(names)].sort().reverse());

function validTenant(call: Call): Tenant {
  const { adminRoles, allowedClusters } = bodyOf(
    call,
    z.object({ adminRoles: set.optional(), allowedClusters: set.optional() }),
  );
  if (!allowedClusters) refuse(412, 'Clusters cannot be null');
  if (allowedClusters.length === 0 || allowedClusters.some((name) => name.trim() === '')) {
    refuse(412, 'Clusters cannot be empty or blank');
  }
  if (!allowedClusters.every((name) => call.state.clusters.has(name))) refuse(412, 'Clusters do not exist');
  return { ...(adminRoles && { adminRoles }), allowedClusters };
}

const tenantOf = ({ state, param }: Call, reason: string): Tenant =>
  state.tenants.get(param('tenant')) ?? refuse(404, reason);

const namespacesOf = ({ state, param }: Call): string[] =>
  [...state.namespaces.keys()].filter((name) => name.startsWith(`${param('tenant')}/`));

const one = { path: '/tenants/{tenant}', needs: 'tenantAdmin', deniedWith: 401 } as const;

export const tenantRoutes: AdminRoute[] = [
  {
    ...one,
    method: 'GET',
    path: '/tenants',
    needs: 'superuser',
    handle: ({ state }) => found([...state.tenants.keys()]),
  },
  { ...one, method: 'GET', handle: (call) => found(tenantOf(call, 'Tenant does not exist')) },
  {
    ...one,
    method: 'PUT',
    needs: 'superuser',
    handle(call) {
      const name = call.param('tenant');
      checkName('Tenant', name);
      const tenant = validTenant(call);
      if (call.state.tenants.has(name)) refuse(409, 'Tenant already exist');
      call.state.tenants.set(name, tenant);
      return DONE;
    },
  },
  {
    ...one,
    method: 'POST',
    handle(call) {
      const tenant = validTenant(call);
      tenantOf(call, `Tenant ${call.param('tenant')} not found`);
      call.state.tenants.set(call.param('tenant'), tenant);
      return DONE;
    },
  },
  {
    ...one,
    method: 'DELETE',
    handle(call) {
      if (call.request.query.get('force') === 'true') refuse(405, "Broker doesn't allow forced deletion of tenants");
      tenantOf(call, "Tenant doesn't exist");
      if (namespacesOf(call).length > 0) refuse(409, 'The tenant still has active namespaces');
      call.state.tenants.delete(call.param('tenant'));
      return DONE;
    },
  },
  {
    ...one,
    method: 'GET',
    path: '/namespaces/{tenant}',
    handle(call) {
      tenantOf(call, 'Tenant not found');
      return found(namespacesOf(call));
    },
  },
];
