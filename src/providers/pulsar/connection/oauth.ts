import { createHash } from 'node:crypto';
import { z } from 'zod';
import { Failure, type Host, type HttpReply } from '../../../index.ts';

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

interface Login {
  readonly pending: Promise<string>;
  token?: string;
  renewAt: number;
}

const discovery = z.object({ token_endpoint: z.url({ protocol: /^https?$/ }) });
const issued = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().positive().catch(300) });
const denial = z.object({ error: z.string(), error_description: z.string().optional() });

function refusal(what: string, reply: HttpReply): Failure {
  const said = denial.safeParse(reply.json).data;
  const detail = said ? ` (${[said.error, said.error_description].filter(Boolean).join(': ')})` : '';
  return Failure.retry(`${what}: the answer was HTTP ${reply.status}${detail}. Check spec.authentication.oauth2.`, {
    retryAfterMs: reply.retryAfterMs,
  });
}

type Tools = Pick<Host<unknown>, 'http' | 'conceal'>;

async function logIn({ http }: Tools, grant: Grant): Promise<z.output<typeof issued>> {
  const configuration = await http({ method: 'GET', url: `${grant.issuer}/.well-known/openid-configuration` });
  const url = configuration.ok ? discovery.safeParse(configuration.json).data?.token_endpoint : undefined;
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
  const token = reply.ok ? issued.safeParse(reply.json).data : undefined;
  if (token === undefined) throw refusal(`The OAuth2 issuer ${grant.issuer} gave no token`, reply);
  return token;
}

/** One login serves every caller with the same grant, until four fifths of the token's life have passed. */
export function createTokenSource(tools: Tools, now: () => number = () => performance.now()): TokenSource {
  const logins = new Map<string, Login>();
  return (grant, rejected) => {
    const key = createHash('sha256').update(JSON.stringify(grant)).digest('base64');
    const current = logins.get(key);
    if (current && now() < current.renewAt && (rejected === undefined || current.token !== rejected)) {
      return current.pending;
    }
    for (const [other, { renewAt }] of logins) if (renewAt <= now()) logins.delete(other);
    const login: Login = {
      renewAt: Infinity,
      pending: logIn(tools, grant).then(
        ({ access_token: token, expires_in: seconds }) => {
          tools.conceal(token);
          login.renewAt = now() + seconds * 800;
          return (login.token = token);
        },
        (error: unknown) => {
          logins.delete(key);
          throw error;
        },
      ),
    };
    logins.set(key, login);
    return login.pending;
  };
}
