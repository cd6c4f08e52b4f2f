import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';

export interface ProbeOptions {
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  /** PEM of the authority to trust. */
  readonly ca?: string | undefined;
}

/** One request to a local server, on a connection of its own that no proxy setting redirects. */
export function probe(url: string, options: ProbeOptions = {}): Promise<{ status: number; body: string }> {
  const { body, ...settings } = options;
  const request = url.startsWith('https:') ? httpsRequest : httpRequest;
  return new Promise((resolve, reject) => {
    request(url, { ...settings, agent: false, signal: AbortSignal.timeout(10_000) }, (response) => {
      text(response).then((reply) => resolve({ status: response.statusCode ?? 0, body: reply }), reject);
    })
      .on('error', reject)
      .end(body);
  });
}
