import pg from 'pg';
import { openCluster } from 'stateward/testing';
import { afterAll, expect, test } from 'vitest';
import { postgresRole } from '../src/role.ts';
import { adminPassword, logIn, sql, url } from './postgres.ts';

const cluster = await openCluster({ kinds: [postgresRole] });
afterAll(cluster.close);

const settings = { postgres: { url } };

test('a role logs in with the password in its Secret, whatever characters both hold', () =>
  cluster.inNamespace(async (ns) => {
    const [name, first, second] = [`O'Brien "é"; --`, `it's a \\ secret`, `$1 'second'`];
    await ns.secret('login', { password: first });
    await ns.startOperator({ settings });
    await ns.apply(postgresRole, 'app', { name, passwordSecret: 'login' });
    await ns.untilReady(postgresRole, 'app');
    expect(await logIn(name, first)).toBe(name);

    await ns.secret('login', { password: second });
    await ns.until('the new password to work', () => logIn(name, second).catch(() => false));
    await expect(logIn(name, first)).rejects.toThrow('password authentication failed');
  }));

test('a role that owns a table stays until the table has gone, and the status says why', () =>
  cluster.inNamespace(async (ns) => {
    await ns.secret('login', { password: 'a long password' });
    await ns.startOperator({ settings });
    await ns.apply(postgresRole, 'app', { name: ns.name, passwordSecret: 'login' });
    await ns.untilReady(postgresRole, 'app');
    await sql(`CREATE TABLE orders (); ALTER TABLE orders OWNER TO ${pg.escapeIdentifier(ns.name)}`);
    await ns.delete(postgresRole, 'app');
    await ns.untilCondition(postgresRole, 'app', { status: 'False', message: /owner of table orders/ });
    await sql('DROP TABLE orders');
    await ns.untilGone(postgresRole, 'app');
    expect(await sql('SELECT FROM pg_roles WHERE rolname = $1', ns.name)).toEqual([]);
  }));

test('the superuser is never taken over, even on request', () =>
  cluster.inNamespace(async (ns) => {
    await ns.secret('login', { password: 'a long password' });
    const operator = await ns.startOperator({ settings });
    const annotations = { 'stateward.dev/adopt': 'true' };
    await ns.apply(postgresRole, 'app', { name: 'postgres', passwordSecret: 'login' }, { annotations });
    await ns.untilCondition(postgresRole, 'app', { reason: 'Conflict', message: /not made by this operator/ });
    expect(operator.providerWrites()).toEqual([]);
    expect(await logIn('postgres', adminPassword)).toBe('postgres');
  }));
