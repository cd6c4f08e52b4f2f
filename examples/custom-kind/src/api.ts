import type { Http } from 'stateward';
import { createRestClient, type RestConnection } from 'stateward/kit';
import { z } from 'zod';

const envelope = z.object({ data: z.unknown() });
/** Vault says "not found" with an empty list of errors. A gateway's 404 has another body. */
const noErrors = z.strictObject({ errors: z.tuple([]) });

export function connect(context: { session: { address: string; token: string }; http: Http }): RestConnection {
  const { address, token } = context.session;
  const api = createRestClient({
    baseUrl: `${address}/v1`,
    http: context.http,
    headers: () => ({ 'x-vault-token': token }),
    isNotFound: (reply) => reply.status === 404 && noErrors.safeParse(reply.json).success,
    unwrap: (reply) => envelope.safeParse(reply.json).data?.data,
  });
  return { endpoint: address, api };
}
