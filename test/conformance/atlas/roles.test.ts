import { expect, test } from 'vitest';
import { roleFor } from '../../../src/providers/atlas/client/roles.ts';
import { operations } from '../../../src/sandbox/simulators/atlas/api.ts';
import { checkRoles } from '../../../src/sandbox/simulators/atlas/roles.ts';
import { referenceJson } from './reference.ts';

const { paths } = referenceJson('openapi/atlas-admin-api-v2.subset.json');
const documented = operations.flatMap((operation) => {
  const { method, path } = operation;
  const roles = paths[`/api/atlas/v2${path}`]?.[method.toLowerCase()]?.['x-rolesRequirements'];
  return roles ? [{ operation, call: `${method} ${path.replace(/[{}]/g, '')}`, role: roles[0] }] : [];
});

test('the API document gives the roles of most operations', () => {
  expect(documented.length).toBeGreaterThan(operations.length * 0.8);
});

test.each(documented)('$call needs $role, in our advice and in the simulator', ({ operation, call, role }) => {
  expect(roleFor(call).replace(/ \(.*/, '')).toBe(role);
  expect(() => checkRoles([role], operation)).not.toThrow();
  const lesser = operation.method === 'GET' ? 'Organization Member' : 'Project Read Only';
  expect(() => checkRoles([lesser], operation)).toThrow('USER_UNAUTHORIZED');
});
