import pg from 'pg';
import { defineKind, Failure, immutable, type Secret } from 'stateward';
import { z } from 'zod';
import { clientFor, postgres } from './postgres.ts';

const { escapeIdentifier: identifier, escapeLiteral: literal } = pg;

const spec = z.object({
  name: immutable(
    z
      .string()
      .min(1)
      // PostgreSQL would cut a longer name short, and the role would never be found again.
      .refine((name) => Buffer.byteLength(name) <= 63, 'must be at most 63 bytes long')
      .refine((name) => !name.includes('\0'), 'must not hold a NUL character'),
  ).describe('The name of the role.'),
  passwordSecret: z.string().min(1).describe('The Secret whose key `password` holds the password.'),
  createDatabase: z.boolean().default(false).describe('Whether the role may create databases.'),
  connectionLimit: z.int32().min(-1).default(-1).describe('How many connections it may have. -1 is no limit.'),
});

const row = z.object({
  login: z.boolean(),
  createDatabase: z.boolean(),
  connectionLimit: z.int(),
  mark: z.string().nullable(),
});

const SELECT_ROLE = `
  SELECT rolcanlogin AS login, rolcreatedb AS "createDatabase", rolconnlimit AS "connectionLimit",
    shobj_description(oid, 'pg_authid') AS mark
  FROM pg_roles WHERE rolname = $1`;

/** A password cannot be read back, so the record notes which version of its Secret was sent. */
const versionOf = ({ metadata }: Secret) => `${metadata.uid}/${metadata.resourceVersion}`;

function optionsOf({ createDatabase, connectionLimit }: z.infer<typeof spec>, secret: Secret): string {
  const password = secret.value('password');
  if (password === '' || password.includes('\0'))
    throw Failure.wait(`The password in Secret ${secret.metadata.name} is empty or holds a NUL character.`);
  return `LOGIN ${createDatabase ? '' : 'NO'}CREATEDB CONNECTION LIMIT ${connectionLimit} PASSWORD ${literal(password)}`;
}

export const postgresRole = defineKind({
  provider: postgres,
  type: { group: 'example.com', version: 'v1', kind: 'PostgresRole', plural: 'postgresroles' },
  description: 'A PostgreSQL role that can log in.',
  spec,
  target: spec.pick({ name: true }),
  readsSecrets: true,
  identity: ({ target }) => target.name,

  connect: ({ session, metadata, call }) => ({
    ...clientFor(session.url, call),
    mark: `stateward ${session.installation} ${metadata.namespace}`,
  }),

  async observe({ client, name, spec, secret }) {
    const password = spec && (await secret({ name: spec.passwordSecret }));
    const [found] = await client.read('SELECT ROLE', name, SELECT_ROLE);
    if (!found) return { exists: false };
    const role = row.parse(found);
    // Otherwise anyone who may write a PostgresRole could set the password of any role, the superuser's too.
    const stranger = { other: `The role ${name} was not made by this operator for this namespace`, final: true };
    return { exists: true, state: { role, password }, owner: role.mark === client.mark ? undefined : stranger };
  },

  diff: ({ spec, held }, { role, password }) =>
    [
      { field: 'login', from: role.login, to: true },
      { field: 'createDatabase', from: role.createDatabase, to: spec.createDatabase },
      { field: 'connectionLimit', from: role.connectionLimit, to: spec.connectionLimit },
      { field: 'passwordSecret', from: held?.notes['password'], to: password && versionOf(password) },
    ].filter(({ from, to }) => from !== to),

  async create({ client, name, spec, secret }) {
    const password = await secret({ name: spec.passwordSecret });
    const role = `ROLE ${identifier(name)}`;
    await client.write(
      'CREATE ROLE',
      name,
      `CREATE ${role} ${optionsOf(spec, password)}; COMMENT ON ${role} IS ${literal(client.mark)}`,
    );
    return { notes: { password: versionOf(password) } };
  },
  async update({ client, name, spec, secret }) {
    const password = await secret({ name: spec.passwordSecret });
    await client.write('ALTER ROLE', name, `ALTER ROLE ${identifier(name)} ${optionsOf(spec, password)}`);
    return { notes: { password: versionOf(password) } };
  },
  async delete({ client, name }) {
    await client.write('DROP ROLE', name, `DROP ROLE IF EXISTS ${identifier(name)}`);
  },
});
