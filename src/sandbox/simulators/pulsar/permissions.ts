import { z } from 'zod';
import {
  bodyOf,
  DONE,
  found,
  inBothDomains,
  NAMESPACE,
  namespaceOf,
  tenantRoute,
  topicOf,
  type AdminRoute,
  type Call,
} from './call.ts';
import type { Grants } from './state.ts';

/** Stricter than the broker, which stores an unknown action as `null`. */
const actions = z.array(z.enum(['produce', 'consume', 'functions', 'sources', 'sinks', 'packages']));

function changeRoutes(base: string, grantsOf: (call: Call) => Grants): AdminRoute[] {
  return [
    tenantRoute('POST', `${base}/permissions/{role}`, (call) => {
      grantsOf(call).set(call.param('role'), [...new Set(bodyOf(call, actions))].sort().reverse());
      return DONE;
    }),
    tenantRoute('DELETE', `${base}/permissions/{role}`, (call) => {
      grantsOf(call).delete(call.param('role'));
      return DONE;
    }),
  ];
}

/** A topic's listing includes what its namespace grants. */
function effectiveGrants(call: Call) {
  const merged = new Map(topicOf(call).grants);
  for (const [role, inherited] of namespaceOf(call).grants) {
    merged.set(role, [...new Set([...inherited, ...(merged.get(role) ?? [])])]);
  }
  return found(Object.fromEntries(merged));
}

export const permissionRoutes: AdminRoute[] = [
  tenantRoute('GET', `${NAMESPACE}/permissions`, (call) => found(Object.fromEntries(namespaceOf(call).grants))),
  ...changeRoutes(NAMESPACE, (call) => namespaceOf(call).grants),
  ...inBothDomains([
    tenantRoute('GET', '/permissions', effectiveGrants),
    ...changeRoutes('', (call) => topicOf(call).grants),
  ]),
];
