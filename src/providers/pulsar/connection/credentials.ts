import { z } from 'zod';
import { Failure, type BaseContext, type Tls } from '../../../api/index.ts';
import { parseJson } from '../json-text.ts';
import type { Session } from '../provider.ts';
import { readPermittedFile } from './files.ts';
import type { Grant } from './oauth.ts';
import { normalUrl, type Credential, type NamedConnection, type OAuth2 } from './spec.ts';

export type Sources = Pick<BaseContext<unknown, Session>, 'secret' | 'session' | 'useOperatorCredentials'>;

/** A connection's bearer credential, read from wherever its spec says. */
export type Bearer =
  | { readonly token: string }
  | { readonly grant: Grant; /** The key document as it was given. */ readonly key: string; readonly spec: OAuth2 };

const fieldOf = ({ metadata }: NamedConnection, field: string): string =>
  `spec.${field} of PulsarConnection ${metadata.name}`;

async function read(
  { secret, session, useOperatorCredentials }: Sources,
  { value, file, secretRef }: Credential,
  field: string,
): Promise<string> {
  if (value) return value;
  if (file) {
    useOperatorCredentials();
    return readPermittedFile(session.fileRoots, file, field);
  }
  if (secretRef) return (await secret({ name: secretRef.name })).value(secretRef.key);
  throw Failure.stall(`${field} is empty. Give it a value, a file or a secretRef.`);
}

const keyDocument = z.object({
  client_id: z.string().optional(),
  client_secret: z.string().min(1),
  scope: z.string().optional(),
});

function parseKey(key: string, field: string): z.output<typeof keyDocument> {
  const document = parseJson(key, keyDocument);
  if (document) return document;
  throw Failure.stall(`${field} must be a JSON document with "client_id" and "client_secret".`);
}

export async function bearerOf(sources: Sources, connection: NamedConnection): Promise<Bearer | undefined> {
  const { token: tokenSource, oauth2 } = connection.spec.authentication ?? {};
  if (tokenSource) {
    const field = fieldOf(connection, 'authentication.token');
    const token = (await read(sources, tokenSource, field)).trim();
    if (!/^[ -~]+$/.test(token)) throw Failure.stall(`${field} is not a token: it must be one line of ASCII text.`);
    sources.session.conceal(token);
    return { token };
  }
  if (!oauth2) return undefined;
  const field = fieldOf(connection, 'authentication.oauth2.key');
  const key = await read(sources, oauth2.key, field);
  const document = parseKey(key, field);
  sources.session.conceal(document.client_secret);
  const scopes = new Set(`${oauth2.scope ?? ''} ${document.scope ?? ''}`.split(' ').filter(Boolean));
  const grant = {
    issuer: normalUrl(oauth2.issuerEndpoint),
    clientId: document.client_id || oauth2.clientID,
    clientSecret: document.client_secret,
    audience: oauth2.audience,
    scope: [...scopes].join(' '),
  };
  return { grant, key, spec: oauth2 };
}

export async function tlsOf(
  { session, useOperatorCredentials }: Sources,
  connection: NamedConnection,
  endpoint: string,
): Promise<Tls | undefined> {
  const {
    authentication: { token, oauth2, tls } = {},
    tlsTrustCertsFilePath,
    tlsAllowInsecureConnection,
  } = connection.spec;
  const identity = token || oauth2 ? undefined : tls;
  if (!endpoint.startsWith('https:')) {
    if (!identity) return undefined;
    throw Failure.stall(
      `${fieldOf(connection, 'authentication.tls')} needs an https:// URL. Set spec.adminServiceSecureURL.`,
    );
  }
  // A file of authorities is no credential, so any namespace may name one.
  if (identity) useOperatorCredentials();
  const pem = async (name: string | undefined, field: string): Promise<string | undefined> => {
    if (!name) return undefined;
    const text = await readPermittedFile(session.fileRoots, name, fieldOf(connection, field));
    if (!text.includes('-----BEGIN '))
      throw Failure.stall(`${fieldOf(connection, field)} names a file that is not PEM.`);
    return text;
  };
  return {
    insecure: tlsAllowInsecureConnection,
    ca: tlsAllowInsecureConnection ? undefined : await pem(tlsTrustCertsFilePath, 'tlsTrustCertsFilePath'),
    cert: await pem(identity?.clientCertificatePath, 'authentication.tls.clientCertificatePath'),
    key: await pem(identity?.clientCertificateKeyPath, 'authentication.tls.clientCertificateKeyPath'),
  };
}
