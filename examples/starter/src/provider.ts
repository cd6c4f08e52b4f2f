// What all kinds share: the settings, and how the API is called. Replace Vault with your own system here.
import { defineProvider, type Http, sensitive } from 'stateward';
import { createRestClient, type RestConnection } from 'stateward/kit';
import { z } from 'zod';

const settings = z.object({ url: z.url().default('http://127.0.0.1:8200'), token: sensitive(z.string()).default('') });

export const provider = defineProvider({
  name: 'vault',
  settings,
  flags: {
    url: { flag: 'url', env: ['VAULT_ADDR'], description: "the API's address" },
    token: { env: ['VAULT_TOKEN'], description: 'the token to call it with' },
  },
  open: (host) => host.settings,
});

const notFound = z.strictObject({ errors: z.tuple([]) });

export function connect({ session, http }: { session: z.infer<typeof settings>; http: Http }): RestConnection {
  const endpoint = session.url.replace(/\/$/, '');
  const api = createRestClient({
    baseUrl: `${endpoint}/v1`,
    http,
    headers: () => ({ 'x-vault-token': session.token }),
    // Only the API's own answer may count as "not found". A proxy's 404 would make the operator create it again.
    isNotFound: ({ status, json }) => status === 404 && notFound.safeParse(json).success,
    unwrap: ({ json }) => z.object({ data: z.unknown() }).safeParse(json).data?.data,
  });
  return { endpoint, api };
}
