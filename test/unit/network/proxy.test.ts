import { expect, test } from 'vitest';
import { proxyFor } from '../../../src/network/proxy.ts';

const chosen = (url, env) => proxyFor(new URL(url), env)?.href;

test.for([
  ['https://a.invalid', { HTTPS_PROXY: 'http://p:1' }, 'http://p:1/'],
  ['https://a.invalid', { https_proxy: 'http://p:1' }, 'http://p:1/'],
  ['https://a.invalid', { HTTPS_PROXY: 'http://p:1', https_proxy: 'http://q:1' }, 'http://p:1/'],
  ['https://a.invalid', { HTTPS_PROXY: '', https_proxy: 'http://q:1' }, 'http://q:1/'],
  ['https://a.invalid', { HTTPS_PROXY: 'p:3128\n' }, 'http://p:3128/'],
  ['https://a.invalid', { HTTPS_PROXY: 'socks5://p:1080' }, 'socks5://p:1080'],
  ['https://a.invalid', { HTTP_PROXY: 'http://p:1' }, undefined],
  ['http://a.invalid', { http_proxy: 'http://p:1' }, 'http://p:1/'],
  ['http://a.invalid', { HTTPS_PROXY: 'http://p:1' }, undefined],
  ['http://a.invalid', { HTTP_PROXY: 'http://p:1', no_proxy: 'a.invalid' }, undefined],
  ['http://localhost:8200', { HTTP_PROXY: 'http://p:1' }, undefined],
  ['http://127.0.0.2:8200', { HTTP_PROXY: 'http://p:1' }, undefined],
  ['http://[::1]:8200', { HTTP_PROXY: 'http://p:1' }, undefined],
])('%s with %j goes through %s', ([url, env, proxy]) => {
  expect(chosen(url, env)).toBe(proxy);
});

test.for([
  ['*', 'a.invalid', true],
  ['b.invalid, *', 'a.invalid', true],
  ['a.invalid', 'a.invalid', true],
  ['A.Invalid', 'b.a.invalid', true],
  ['a.invalid', 'ba.invalid', false],
  ['.svc', 'vault.team.svc', true],
  ['*.svc', 'vault.team.svc', true],
  ['.a.invalid', 'a.invalid', false],
  ['a.invalid:443', 'a.invalid', true],
  ['a.invalid:443', 'a.invalid:8200', false],
  ['10.96.0.0/12', '10.96.0.1', true],
  ['10.96.0.0/12', '10.112.0.1', false],
  ['10.96.0.0/12', 'a.invalid', false],
  ['10.96.0.0/12', '[fd00::1]', false],
  ['fd00::/8', '[fd00::1]', true],
  ['fd00:0:0::1', '[fd00::1]', true],
  ['[fd00::1]:6443', '[fd00::1]:6443', true],
  ['[fd00::1]:6443', '[fd00::1]', false],
  ['10.96.0.1', '10.96.0.1', true],
  ['.0.1', '10.96.0.1', false],
  [',, :,10.0.0.0/99', '10.96.0.1', false],
])('NO_PROXY=%s covers %s: %s', ([list, host, isCovered]) => {
  expect(chosen(`https://${host}`, { HTTPS_PROXY: 'p:1', NO_PROXY: list })).toBe(isCovered ? undefined : 'http://p:1/');
});

test.for(['ftp://user:hunter2@p', 'http://user:hunter2@p:port'])('%s is refused, and not quoted', (address) => {
  expect(() => chosen('https://a.invalid', { HTTPS_PROXY: address })).toThrow(
    /^HTTPS_PROXY is not the address of a proxy\. Give an http:\/\/, https:\/\/ or socks5:\/\/ URL$/,
  );
});
