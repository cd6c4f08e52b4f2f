/** Verifies servers as Go programs do, so that certificates that worked with kubectl or another operator work here. */
import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, join } from 'node:path';
import { checkServerIdentity, type ConnectionOptions, createSecureContext, type PeerCertificate } from 'node:tls';

/** Where Linux distributions and macOS keep their authorities. */
const SYSTEM_FILES = ['/etc/ssl/cert.pem', '/etc/ssl/ca-bundle.pem', '/etc/pki/tls/cacert.pem'];
const SYSTEM_FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Certificates and keys are PEM. */
export interface TlsSettings extends Pick<ConnectionOptions, 'ca' | 'cert' | 'key'> {
  /** The name to expect in the server's certificate, if it is not the host of the URL. */
  readonly servername?: string | undefined;
  readonly insecure?: boolean | undefined;
}

/** Each system has only some of the usual paths, and a folder of certificates may hold other folders. */
function unlessUnreadable(read: () => readonly string[]): readonly string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** Node 20 has no call that returns the system's authorities. */
function systemAuthorities(): Set<string> {
  const { SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS } = process.env;
  const folders = SSL_CERT_DIR ? SSL_CERT_DIR.split(delimiter) : SYSTEM_FOLDERS;
  const files = [
    ...(SSL_CERT_FILE ? [SSL_CERT_FILE] : SYSTEM_FILES),
    ...(NODE_EXTRA_CA_CERTS ? [NODE_EXTRA_CA_CERTS] : []),
    ...folders.flatMap((folder) => unlessUnreadable(() => readdirSync(folder).map((name) => join(folder, name)))),
  ];
  return new Set(files.flatMap((file) => unlessUnreadable(() => readFileSync(file, 'utf8').match(CERTIFICATE) ?? [])));
}

/** Some Node releases, such as 24.17, match no IPv6 address against a certificate. OpenSSL's own check does. */
function checkIdentity(host: string, certificate: PeerCertificate): Error | undefined {
  if (isIPv6(host) && new X509Certificate(certificate.raw).checkIP(host) !== undefined) return undefined;
  return checkServerIdentity(host, certificate);
}

/**
 * Options for `tls.connect`. With `ca`, only those authorities are trusted. Without it, Node's and the system's are.
 * A trusted certificate need not be a root. Throws if the client certificate or its key is invalid.
 */
export function tlsOptions({ ca, cert, key, servername, insecure }: TlsSettings): ConnectionOptions {
  const secureContext = createSecureContext({ ca, cert, key, allowPartialTrustChain: true });
  // The option `ca` would replace Node's own authorities, and this call adds to them.
  if (!ca && !insecure) for (const authority of systemAuthorities()) secureContext.context.addCACert(authority);
  return {
    secureContext,
    checkServerIdentity: checkIdentity,
    ...(insecure !== undefined && { rejectUnauthorized: !insecure }),
    ...(servername ? { servername } : {}),
  };
}
