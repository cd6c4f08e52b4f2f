import { z } from 'zod';
import { Failure, type Host, type HttpReply, parseBounded } from '../../../api/index.ts';
import { createTokenCache, type IssuedToken } from '../../../kit/index.ts';

/** What the client-credentials flow needs. */
export interface Grant {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly audience: string;
  readonly scope: string;
}

/** A valid access token for a grant. It is not `rejected`, unless the issuer hands that one out again. */
export type TokenSource = (grant: Grant, rejected?: string) => Promise<string>;

const discovery = z.object({ token_endpoint: z.url({ protocol: /^https?$/ }) });
const issued = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().positive().catch(300) });
const denial = z.object({ error: z.string(), error_description: z.string().optional() });

function refusal(what: string, reply: HttpReply): Failure {
  const said = parseBounded(denial, reply.json).value;
  const detail = said ? ` (${[said.error, said.error_description].filter(Boolean).join(': ')})` : '';
  return Failure.retry(`${what}: the answer was HTTP ${reply.status}${detail}. Check spec.authentication.oauth2.`, {
    retryAfterMs: reply.retryAfterMs,
  });
}

type Tools = Pick<Host<unknown>, 'http' | 'conceal'>;

async function logIn({ http }: Tools, grant: Grant): Promise<IssuedToken> {
  const configuration = await http({ method: 'GET', url: `${grant.issuer}/.well-known/openid-configuration` });
  const url = configuration.ok ? parseBounded(discovery, configuration.json).value?.token_endpoint : undefined;
  if (url === undefined) throw refusal(`The OAuth2 issuer ${grant.issuer} names no token_endpoint`, configuration);
  if (grant.issuer.startsWith('https:') && new URL(url).protocol !== 'https:') {
    throw Failure.retry(`The OAuth2 issuer ${grant.issuer} names a token_endpoint without TLS, so no secret was sent.`);
  }
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    client_id: grant.clientId,
    client_secret: grant.clientSecret,
    audience: grant.audience,
    ...(grant.scope && { scope: grant.scope }),
  });
  const headers = { 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' };
  const reply = await http({ method: 'POST', url, headers, body: form.toString(), readOnly: true });
  const token = reply.ok ? parseBounded(issued, reply.json).value : undefined;
  if (token === undefined) throw refusal(`The OAuth2 issuer ${grant.issuer} gave no token`, reply);
  return { token: token.access_token, renewAfterMs: token.expires_in * 800 };
}

/** One login serves every caller with the same grant, until four fifths of the token's life have passed. */
export function createTokenSource(tools: Tools): TokenSource {
  const tokens = createTokenCache(tools);
  return (grant, rejected) => tokens(JSON.stringify(grant), () => logIn(tools, grant), rejected);
}
