/**
 * Chooses a proxy from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` by the rules of kubectl and other Go programs.
 * undici's `EnvHttpProxyAgent` differs from them: it ignores the address ranges by which clusters exempt their
 * Services, and it sends loopback addresses to the proxy.
 */
import ipaddr from 'ipaddr.js';

type Environment = Readonly<Record<string, string | undefined>>;

const PROXY_PROTOCOLS = ['http:', 'https:', 'socks5:', 'socks:'];

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

/** Reads a proxy's address, which may leave out `http://`. The error does not quote it, since it may hold a password. */
export function parseProxy(address: string, setting: string): URL {
  const url = URL.parse(address.includes('://') ? address : `http://${address}`);
  if (url && PROXY_PROTOCOLS.includes(url.protocol)) return url;
  throw new Error(`${setting} is not the address of a proxy. Give an http://, https:// or socks5:// URL`);
}

function isInRange(host: string, range: string): boolean {
  if (!ipaddr.isValid(host)) return false;
  const [address, [network, bits]] = [ipaddr.process(host), ipaddr.parseCIDR(range)];
  return address.kind() === network.kind() && address.match(network, bits);
}

/** Whether one entry of `NO_PROXY` covers a host and port. */
function isCoveredBy(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  if (ipaddr.isValidCIDR(entry)) return isInRange(host, entry);
  const [, entryHost = entry, entryPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (entryPort !== port) return false;
  const name = withoutBrackets(entryHost).replace(/^\*\./, '.');
  if (ipaddr.isValid(host)) {
    return ipaddr.isValid(name) && ipaddr.process(name).toString() === ipaddr.process(host).toString();
  }
  return name.startsWith('.') ? host.endsWith(name) : host === name || host.endsWith(`.${name}`);
}

/** The proxy for a request to `url`, or `undefined` for a direct connection. Throws if the variable is invalid. */
export function proxyFor(url: URL, env: Environment = process.env): URL | undefined {
  const read = (name: string): string => (env[name] || env[name.toLowerCase()] || '').trim();
  const isTls = url.protocol === 'https:';
  const variable = isTls ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = read(variable);
  if (address === '') return undefined;

  const host = withoutBrackets(url.hostname);
  if (host === 'localhost' || isInRange(host, '127.0.0.0/8') || host === '::1') return undefined;
  const port = url.port || (isTls ? '443' : '80');
  const exemptions =
    read('NO_PROXY')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return exemptions.some((entry) => isCoveredBy(entry, host, port)) ? undefined : parseProxy(address, variable);
}

/** The words that name a proxy in an error message, without its password. Empty for a direct connection. */
export function throughProxy(proxy: URL | undefined): string {
  return proxy ? ` through the proxy ${proxy.protocol}//${proxy.host}` : '';
}
