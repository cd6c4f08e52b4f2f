import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';

export function isLoopback(host: string | undefined): boolean {
  const bare = host?.replace(/^\[(.*)\]$/, '$1') ?? '';
  return bare === 'localhost' || (ipaddr.isValid(bare) && ipaddr.process(bare).range() === 'loopback');
}

/**
 * Guards against DNS rebinding. A web page can make its own host name resolve to loopback, but its requests still carry
 * that name in the Host header.
 */
export function isAddressedToLoopback({ headers }: IncomingMessage): boolean {
  return isLoopback(URL.parse(`http://${headers.host ?? ''}`)?.hostname);
}

const hash = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Accepts the token as a bearer token or as the password of basic authentication, and never from the URL. */
export function carriesToken({ headers }: IncomingMessage, token: string): boolean {
  const [, scheme = '', value = ''] = /^(\S+) +(.*)$/.exec(headers.authorization ?? '') ?? [];
  const given =
    scheme.toLowerCase() === 'basic'
      ? Buffer.from(value, 'base64')
          .toString()
          .replace(/^[^:]*:/, '')
      : value;
  return timingSafeEqual(hash(given), hash(token));
}
