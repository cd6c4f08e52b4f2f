export interface Address {
  /** When the host is absent, the server listens on every interface. */
  readonly host: string | undefined;
  readonly port: number;
}

/** Reads `HOST:PORT`, `[IPV6]:PORT` or `:PORT`. */
export function parseAddress(text: string): Address {
  const [, ipv6, host, port] = /^(?:\[([\w:.%]+)\]|([\w.-]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw new Error(`${JSON.stringify(text)} is not HOST:PORT, such as 127.0.0.1:8080, or :8080 for every interface`);
  }
  return { host: ipv6 ?? (host || undefined), port: Number(port) };
}

export function formatAddress({ host = '', port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}
