import type { Http, Tls } from '../../../api/index.ts';
import type { Settings } from '../settings.ts';
import { badFile, readSettingFile } from './files.ts';
import { type Answer, answerOf, type Call } from './reply.ts';

/** One Vault, as its address, namespace and authorities describe it. */
export interface Server {
  readonly endpoint: string;
  readonly namespace: string | undefined;
  readonly send: (http: Http, call: Call, as: { token?: string; readOnly?: boolean }) => Promise<Answer>;
}

/** So that a replaced authority is picked up without a restart. */
const CA_REREAD_MS = 60_000;

async function readAuthority(file: string): Promise<string> {
  const text = await readSettingFile('--vault-ca-cert', file);
  if (!text.includes('-----BEGIN CERTIFICATE-----')) throw badFile('--vault-ca-cert', file, 'holds no PEM certificate');
  return text;
}

export function serverAt(address: string, { namespace, caCerts }: Settings): Server {
  const endpoint = new URL(address).href.replace(/(?<!\/)\/+$/, '');
  let trusted: { readonly tls: Tls; readonly at: number } | undefined;

  async function trust(): Promise<Tls | undefined> {
    if (caCerts.length === 0) return undefined;
    if (trusted === undefined || performance.now() - trusted.at > CA_REREAD_MS) {
      const authorities = await Promise.all(caCerts.map(readAuthority));
      trusted = { tls: { ca: authorities.join('\n') }, at: performance.now() };
    }
    return trusted.tls;
  }

  return {
    endpoint,
    namespace: namespace?.replaceAll(/^\/+|(?<!\/)\/+$/g, '') || undefined,
    async send(http, call, { token, readOnly }) {
      const headers = {
        // Vault Agent and Vault Proxy can be set to refuse requests without it.
        'X-Vault-Request': 'true',
        ...(token === undefined ? {} : { 'X-Vault-Token': token }),
        ...(namespace === undefined ? {} : { 'X-Vault-Namespace': namespace }),
      };
      const { method, path, json } = call;
      const reply = await http({ method, url: `${endpoint}/v1/${path}`, json, headers, readOnly, tls: await trust() });
      return answerOf(call, reply);
    },
  };
}
