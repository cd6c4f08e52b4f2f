import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createScratchFolder } from '../../../src/local-servers/index.ts';
import { HttpTransport } from '../../../src/runtime/http/transport.ts';
import { makeCertificateChain } from '../../support/certificate-chain.ts';
import { startTunnel } from '../../support/kubernetes/tunnel.ts';
import { startSocksProxy } from '../../support/socks-proxy.ts';

const folder = await createScratchFolder('network');
const { root, otherRoot, intermediate, server, client } = makeCertificateChain(folder.path);
const serverTls = { cert: server.cert + intermediate.cert, key: server.key };

/** Answers with the name in the client's certificate, the Host header and the body. */
async function listen(created, scheme, host) {
  created.on('request', async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const name = request.socket.authorized ? request.socket.getPeerCertificate().subject.CN : undefined;
    response.end(JSON.stringify({ name, host: request.headers.host, body }));
  });
  await once(created.listen(0, host), 'listening');
  afterAll(() => created.close().closeAllConnections());
  return `${scheme}://${host.includes(':') ? `[${host}]` : host}:${created.address().port}`;
}
const asksForCertificate = { ca: root.cert + intermediate.cert, requestCert: true, rejectUnauthorized: false };
const secure = await listen(createTlsServer({ ...serverTls, ...asksForCertificate }), 'https', '127.0.0.1');
const secureV6 = await listen(createTlsServer(serverTls), 'https', '::1');
const plain = await listen(createServer(), 'http', '127.0.0.1');

afterAll(() => folder.remove());
beforeEach(() => {
  for (const name of ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY']) vi.stubEnv(name, '').stubEnv(name.toLowerCase(), '');
});
afterEach(() => void vi.unstubAllEnvs());

describe.for([
  ['by default', undefined],
  ['through the fetch option', fetch],
])('a call sent %s', ([, send]) => {
  function open() {
    const transport = new HttpTransport(send);
    onTestFinished(() => transport.close());
    return async (url, tls?) => {
      const request = { method: 'POST', url, body: 'sent', tls };
      return (await transport.send(new URL(url), new Headers(), request, new AbortController())).json;
    };
  }
  async function proxyTo(target, options?) {
    const proxy = await startTunnel(target, options);
    onTestFinished(proxy.stop);
    return proxy;
  }

  test.for([
    ['the root', root.cert],
    ['only the intermediate', intermediate.cert],
    ['the intermediate, with CRLF and a comment', `# Ours\n${intermediate.cert}`.replaceAll('\n', '\r\n')],
  ])('trusts a CA file that holds %s', async ([, ca]) => {
    expect(await open()(secure, { ca })).toMatchObject({ body: 'sent' });
  });

  test.for([
    ['SSL_CERT_FILE', root],
    ['SSL_CERT_FILE', intermediate],
    ['SSL_CERT_DIR', root],
  ])('trusts an authority in %s, also beside a client certificate', async ([variable, { cert }]) => {
    await expect(open()(secure)).rejects.toThrow(/unable to get/);
    const store = join(folder.path, 'store');
    mkdirSync(join(store, 'a-folder'), { recursive: true });
    writeFileSync(join(store, 'ours.pem'), `-----BEGIN CERTIFICATE-----\nbroken\n-----END CERTIFICATE-----\n${cert}`);
    vi.stubEnv(variable, variable === 'SSL_CERT_DIR' ? `/no/such/folder:${store}` : join(store, 'ours.pem'));
    expect(await open()(secure)).toMatchObject({ body: 'sent' });
    expect(await open()(secure, { cert: client.cert, key: client.key })).toMatchObject({ name: 'client' });
  });

  test("trusts only a connection's own CA when it has one", async () => {
    vi.stubEnv('SSL_CERT_FILE', root.certFile);
    await expect(open()(secure, { ca: otherRoot.cert })).rejects.toThrow(/unable to get/);
  });

  test('verifies a server at an IPv6 address', async () => {
    expect(await open()(secureV6, { ca: root.cert })).toMatchObject({ body: 'sent' });
  });

  test("goes through HTTPS_PROXY with each connection's own CA and client certificate", async () => {
    const proxy = await proxyTo(secure, { login: 'me:p@ss' });
    vi.stubEnv('https_proxy', proxy.url.replace('//', '//me:p%40ss@'));
    const call = open();
    const ca = intermediate.cert;
    expect(await call('https://server.invalid', { ca, cert: client.cert, key: client.key })).toEqual({
      name: 'client',
      host: 'server.invalid',
      body: 'sent',
    });
    expect(await call('https://[2001:db8::1]:8200', { ca })).toEqual({ host: '[2001:db8::1]:8200', body: 'sent' });
    expect(proxy.asked).toEqual(['server.invalid:443', '[2001:db8::1]:8200']);
    for (const host of ['other.invalid', '[2001:db8::2]']) {
      await expect(call(`https://${host}`, { ca })).rejects.toThrow(/does not match certificate's altnames/);
    }
    await expect(call('https://server.invalid', { ca: otherRoot.cert })).rejects.toThrow(/unable to get/);
    expect(await call('https://other.invalid', { insecure: true })).toMatchObject({ body: 'sent' });
  });

  test("goes through a socks5:// proxy with the connection's own CA", async () => {
    const proxy = await startSocksProxy(secure);
    onTestFinished(proxy.stop);
    vi.stubEnv('HTTPS_PROXY', proxy.url);
    expect(await open()('https://server.invalid', { ca: root.cert })).toEqual({ host: 'server.invalid', body: 'sent' });
    expect(proxy.asked).toEqual(['server.invalid:443']);
    await expect(open()('https://server.invalid', { ca: otherRoot.cert })).rejects.toThrow(/unable to get/);
  });

  test("verifies an https:// proxy by the system's authorities, not by the connection's", async () => {
    vi.stubEnv('HTTPS_PROXY', (await proxyTo(secure, { tls: serverTls })).url);
    await expect(open()('https://server.invalid', { ca: root.cert })).rejects.toThrow(/unable to get/);
    vi.stubEnv('SSL_CERT_FILE', root.certFile);
    expect(await open()('https://server.invalid', { ca: root.cert })).toMatchObject({ body: 'sent' });
  });

  test('is forwarded by HTTP_PROXY without a tunnel, unless it is for loopback', async () => {
    const proxy = await proxyTo(plain);
    vi.stubEnv('HTTP_PROXY', proxy.url);
    expect(await open()('http://server.invalid:8080/a?b')).toEqual({ host: 'server.invalid:8080', body: 'sent' });
    await open()(plain);
    expect(proxy.asked).toEqual(['http://server.invalid:8080/a?b']);
  });

  test.for(['https', 'http'])('over %s names a proxy that refuses it, and not its password', async (scheme) => {
    const proxy = await proxyTo(secure, { login: 'me:right' });
    vi.stubEnv(`${scheme}_proxy`, proxy.url.replace('//', '//me:hunter2@'));
    const error = await open()(`${scheme}://server.invalid`).catch((thrown) => thrown);
    expect(error.message).toMatch(new RegExp(`failed through the proxy ${proxy.url}: .*407`));
    expect(error.message).not.toContain('hunter2');
    expect(error.neverSent).toBe(true);
  });

  test('is not sent with an invalid proxy or client key', async () => {
    await expect(open()(secure, { cert: client.cert, key: server.key })).rejects.toThrow(/key values mismatch/);
    vi.stubEnv('HTTPS_PROXY', 'ftp://127.0.0.1');
    const error = await open()('https://server.invalid').catch((thrown) => thrown);
    expect([error.message, error.neverSent]).toEqual([expect.stringContaining('HTTPS_PROXY is not'), true]);
  });
});
