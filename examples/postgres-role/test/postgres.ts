import pg from 'pg';
import { startPostgres } from 'stateward/testing';
import { afterAll } from 'vitest';

const server = await startPostgres();
const pool = new pg.Pool({ connectionString: server.url });
afterAll(async () => {
  await pool.end();
  await server.stop();
});

export const { url, password: adminPassword } = server;

/** Asks PostgreSQL directly, with none of the kind's code. */
export const sql = async (text: string, ...values: unknown[]) => (await pool.query(text, values)).rows;

/** Logs in, and returns the name that the server knows the session by. */
export async function logIn(user: string, password: string) {
  const { hostname: host, port } = new URL(url);
  const client = new pg.Client({ host, port: Number(port), database: 'postgres', user, password });
  try {
    await client.connect();
    return (await client.query('SELECT current_user')).rows[0].current_user;
  } finally {
    await client.end();
  }
}
