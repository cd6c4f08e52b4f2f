import pg from 'pg';
import { defineProvider, Failure, type Invoke, sensitive } from 'stateward';
import { z } from 'zod';

export const postgres = defineProvider({
  name: 'postgres',
  settings: z.object({
    url: sensitive(z.url({ protocol: /^postgres(ql)?$/ })).default('postgres://127.0.0.1/postgres'),
  }),
  flags: { url: { env: ['DATABASE_URL'], description: 'the URL of a login that may create roles' } },
  limits: { concurrency: 8 },
  open: ({ settings: { url }, installation }) => ({ url, installation }),
});

/** Runs statements on a connection of their own. Several in one text are one transaction. */
async function run(url: string, signal: AbortSignal, text: string, values?: unknown[]): Promise<unknown[]> {
  // The server gives up before the call's deadline does, so no statement takes effect long after it.
  const client = new pg.Client({ connectionString: url, statement_timeout: 20_000 });
  // A broken connection also fails the query, which reports it.
  client.on('error', () => {});
  signal.addEventListener('abort', () => void client.end());
  try {
    await client.connect().catch((error: Error) => {
      throw Failure.retry(`Cannot connect to PostgreSQL: ${error.message}`, { refused: true });
    });
    return (await client.query(text, values)).rows;
  } catch (error) {
    if (!(error instanceof pg.DatabaseError)) throw error;
    // An ERROR has rolled the transaction back. After a FATAL, which ends the connection, it may have been committed.
    const message = [`PostgreSQL answered: ${error.message}`, error.detail].filter(Boolean).join('. ');
    throw Failure.retry(message, { refused: error.severity === 'ERROR' });
  } finally {
    await client.end();
  }
}

/** Every statement goes through `call`, which gives it the gate, a deadline, metrics and the lease check. */
export function clientFor(url: string, call: Invoke) {
  const endpoint = `postgres://${new URL(url).host}`;
  return {
    endpoint,
    read: (name: string, subject: string, text: string) =>
      call({ name, subject, endpoint, mutating: false }, (signal) => run(url, signal, text, [subject])),
    write: (name: string, subject: string, text: string) =>
      call({ name, subject, endpoint, mutating: true }, (signal) => run(url, signal, text)),
  };
}
