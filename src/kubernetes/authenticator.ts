/** Turns a kubeconfig's user into the headers and the TLS settings of a request. */
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { TlsSettings } from '../network/tls.ts';
import { type ExecCredential, runExecPlugin } from './exec-plugin.ts';
import type { KubeContext } from './kubeconfig.ts';
import type { User } from './kubeconfig-schema.ts';

export type RequestHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** Each call reads the user's files again, and runs its plugin again if the last credential has expired. */
export type Authenticator = () => Promise<{ readonly headers: RequestHeaders; readonly tls: TlsSettings }>;

/** The API server reads header values as UTF-8, and undici writes one byte for each character. */
const asUtf8Bytes = (value: string): string => Buffer.from(value).toString('latin1');

/** Of the characters that `encodeURIComponent` leaves alone, only parentheses are not allowed in a header's name. */
const asHeaderName = (key: string): string => encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');

function impersonationHeaders(user: User): RequestHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  return {
    'Impersonate-User': user.as && asUtf8Bytes(user.as),
    'Impersonate-Uid': user['as-uid'] && asUtf8Bytes(user['as-uid']),
    'Impersonate-Group': user['as-groups']?.map(asUtf8Bytes),
    ...Object.fromEntries(
      extras.map(([key, values]) => [`Impersonate-Extra-${asHeaderName(key)}`, values.map(asUtf8Bytes)]),
    ),
  };
}

/** client-node reads the certificates and the token file, and runs auth providers such as `oidc`. */
function clientNodeConfig({ cluster, user }: KubeContext): KubeConfig {
  const { tokenFile } = user;
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: cluster.server,
      caFile: cluster['certificate-authority'],
      caData: cluster['certificate-authority-data'],
      // client-node refuses plain HTTP, as `kubectl proxy` serves it, without this flag. The flag has no other effect here.
      skipTLSVerify: true,
    },
    {
      name: 'user',
      certFile: user['client-certificate'],
      certData: user['client-certificate-data'],
      keyFile: user['client-key'],
      keyData: user['client-key-data'],
      token: tokenFile ? undefined : user.token,
      authProvider: tokenFile ? { name: 'tokenFile', config: { tokenFile } } : user['auth-provider'],
    },
  );
  return config;
}

const hasExpired = ({ expirationTimestamp }: ExecCredential): boolean =>
  Date.parse(expirationTimestamp ?? '') <= Date.now();

/** `signal` ends a plugin that is still running. */
export function createAuthenticator(context: KubeContext, signal: AbortSignal): Authenticator {
  const { cluster, user } = context;
  const config = clientNodeConfig(context);
  const basic = user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
  let issued: ExecCredential | undefined;

  return async () => {
    const options: RequestOptions & { headers: Record<string, string> } = { headers: {} };
    await config.applyToHTTPSOptions(options);
    // A token file usually ends in a newline.
    const authorization = basic ?? options.headers['Authorization']?.trim();
    // As in kubectl, a credential that the kubeconfig holds comes before the plugin.
    if (user.exec && !authorization && (!issued || hasExpired(issued))) {
      issued = await runExecPlugin(user.exec, cluster, signal);
    }
    return {
      headers: {
        Authorization: issued?.token ? `Bearer ${issued.token.trim()}` : authorization,
        ...impersonationHeaders(user),
      },
      tls: {
        ca: options.ca,
        cert: issued?.clientCertificateData || options.cert,
        key: issued?.clientKeyData || options.key,
        servername: cluster['tls-server-name'],
        insecure: cluster['insecure-skip-tls-verify'],
      },
    };
  };
}
