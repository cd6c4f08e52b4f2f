import { randomUUID } from 'node:crypto';
import { describeLifecycle, describeRandomRuns, type Fixture, secretManifest } from 'stateward/testing';
import { postgresRole } from '../src/role.ts';
import { adminPassword, sql, url } from './postgres.ts';

function role(namespace: string, name: string) {
  const spec = { name: `${namespace}-${name}`, passwordSecret: 'login' };
  return {
    name,
    original: { spec: { ...spec, connectionLimit: 3 }, state: { rolconnlimit: 3, rolcreatedb: false } },
    edited: {
      spec: { ...spec, connectionLimit: 5, createDatabase: true },
      state: { rolconnlimit: 5, rolcreatedb: true },
    },
    invalid: { ...spec, name: `${spec.name}-renamed` },
    async look() {
      const rows = await sql('SELECT * FROM pg_authid WHERE rolname = $1', spec.name);
      return rows.map(({ oid, rolconnlimit, rolcreatedb }) => ({ id: oid, state: { rolconnlimit, rolcreatedb } }));
    },
    drift: () => sql(`ALTER ROLE "${spec.name}" CONNECTION LIMIT 99`),
    remove: () => sql(`DROP ROLE "${spec.name}"`),
    plant: () => sql(`CREATE ROLE "${spec.name}"`),
    usurp: () => sql(`COMMENT ON ROLE "${spec.name}" IS 'stateward another ${namespace}'`),
  };
}

const fixture: Fixture = {
  stage({ name: namespace }) {
    const password = randomUUID();
    return {
      ...role(namespace, 'app'),
      sibling: (index) => role(namespace, `app-${index}`),
      dependency: secretManifest('login', { password }),
      // A role's mark names its namespace, so an object elsewhere can never have it.
      inOtherNamespace: false,
      withoutAccess: { spec: { name: `${namespace}-app`, passwordSecret: 'missing' } },
      operator: { settings: { postgres: { url } } },
      credentials: [password, adminPassword],
    };
  },
};

describeLifecycle(postgresRole, fixture);
describeRandomRuns(postgresRole, fixture);
