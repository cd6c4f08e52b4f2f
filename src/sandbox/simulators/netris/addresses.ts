import ipaddr from 'ipaddr.js';
import { Rejection } from './endpoint.ts';

/** The prefix as the controller stores it. One with host bits set is rejected. */
export function storedPrefix(text: string): string {
  if (ipaddr.isValidCIDR(text)) {
    const [address, length] = ipaddr.parseCIDR(text);
    const network = (address.kind() === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(text).toString();
    if (network === address.toString()) return `${network}/${length}`;
  }
  throw new Rejection(400, `Invalid prefix ${text}`);
}

export function lengthOf(prefix: string): number {
  return Number(prefix.split('/')[1] ?? Infinity);
}

/** Whether `inner`, a prefix or an address, lies in `outer` or equals it. */
export function covers(outer: string, inner: string): boolean {
  if (inner === '') return false;
  const range = ipaddr.parseCIDR(outer);
  const address = ipaddr.parse(inner.replace(/\/\d+$/, ''));
  return address.kind() === range[0].kind() && lengthOf(inner) >= range[1] && address.match(range);
}

/** The usable addresses of an IPv4 prefix, lowest first. An IPv6 prefix gives none. */
export function* hostsOf(prefix: string): Generator<string> {
  const [network, length] = ipaddr.parseCIDR(prefix);
  if (network.kind() !== 'ipv4') return;
  const bytes = Buffer.from(network.toByteArray());
  const first = bytes.readUInt32BE();
  for (let offset = 1; offset < 2 ** (32 - length) - 1; offset++) {
    bytes.writeUInt32BE(first + offset);
    yield bytes.join('.');
  }
}
