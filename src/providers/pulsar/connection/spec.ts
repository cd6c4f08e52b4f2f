import { z } from 'zod';
import { Failure, sensitive, type Readable, type Referent } from '../../../api/index.ts';
import { typeOf } from '../api-group.ts';
import { limitedText } from '../limits.ts';

const FILE = 'A file in the operator’s pod, below a --pulsar-file-root.';
const text = (description: string) => z.string().optional().describe(description);

const credential = z.object({
  value: sensitive(z.string()).optional().describe('The credential itself. It wins over file and secretRef.'),
  file: text(`${FILE} It wins over secretRef.`),
  secretRef: z.object({ name: z.string(), key: z.string() }).optional(),
});

export type Credential = z.output<typeof credential>;

/** An address shows in status and in the record, so it may not carry a password. */
const webUrl = limitedText(z.string()).refine((value) => {
  if (value === '') return true;
  const url = URL.canParse(value) ? new URL(value) : undefined;
  return /^https?:$/.test(url?.protocol ?? '') && !(url?.username || url?.password || url?.search || url?.hash);
}, 'must be an http:// or https:// URL without a user, a password or a query');

const oauth2 = z.object({
  issuerEndpoint: webUrl.min(1),
  clientID: z.string(),
  audience: z.string(),
  scope: z.string().optional(),
  key: credential.describe('A JSON document with client_id and client_secret.'),
});

export type OAuth2 = z.output<typeof oauth2>;

const spec = z.object({
  adminServiceURL: webUrl.meta({ pattern: '^https?://.+$' }).optional().describe('The admin REST API.'),
  adminServiceSecureURL: webUrl
    .meta({ pattern: '^https://.+$' })
    .optional()
    .describe('The admin REST API over TLS. It wins over adminServiceURL.'),
  authentication: z
    .object({
      token: credential.optional(),
      oauth2: oauth2.optional(),
      tls: z
        .object({
          clientCertificatePath: z.string().describe(FILE),
          clientCertificateKeyPath: z.string().describe(FILE),
        })
        .optional(),
    })
    .optional()
    .describe('One is used: token, else oauth2, else tls.'),
  tlsTrustCertsFilePath: text(`The authorities to trust, in place of the system’s. ${FILE}`),
  tlsAllowInsecureConnection: z.boolean().optional().describe('Do not verify the server’s certificate.'),
  tlsEnableHostnameVerification: z
    .boolean()
    .optional()
    .describe('The host name is checked whenever the certificate is.'),
  clusterName: text('The cluster’s own name. Replication needs it.'),
  brokerServiceURL: text('Where other clusters’ brokers reach this one.'),
  brokerServiceSecureURL: text('Where other clusters’ brokers reach this one over TLS.'),
  brokerClientTrustCertsFilePath: text('The file, on other clusters’ brokers, with the authority of this one.'),
});

export type ConnectionSpec = z.output<typeof spec>;

export const connections: Readable<ConnectionSpec> = { type: typeOf('PulsarConnection'), spec };

/** The admin URL in one spelling, so that two connections to one broker have the same endpoint. */
export function normalUrl(address: string): string {
  // Without the lookbehind, a long run of slashes would be searched again from each of them.
  return new URL(address).href.replace(/(?<![/?#])[/?#]+$/, '');
}

export function endpointOf({ adminServiceSecureURL, adminServiceURL }: ConnectionSpec): string | undefined {
  const address = adminServiceSecureURL || adminServiceURL;
  return address ? normalUrl(address) : undefined;
}

export type NamedConnection = Pick<Referent, 'metadata'> & { readonly spec: ConnectionSpec };

export const noClusterName = ({ metadata }: NamedConnection): Failure =>
  Failure.wait(`PulsarConnection ${metadata.name} has no spec.clusterName. Set it to the name of that cluster.`);

export function clusterNameOf(connection: NamedConnection): string {
  if (!connection.spec.clusterName) throw noClusterName(connection);
  return connection.spec.clusterName;
}
