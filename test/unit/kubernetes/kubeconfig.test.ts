import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { loadKubeconfig, ownNamespace, podContext } from '../../../src/kubernetes/kubeconfig.ts';
import { createScratchFolder } from '../../../src/local-servers/index.ts';

const folder = await createScratchFolder('kubeconfig');
afterAll(() => folder.remove());
beforeEach(() => {
  vi.stubEnv('HOME', join(folder.path, 'nobody'));
  vi.stubEnv('KUBECONFIG', undefined);
  vi.stubEnv('KUBERNETES_SERVICE_HOST', undefined);
});
afterEach(() => void vi.unstubAllEnvs());

let files = 0;
function write(content: object | string, path = join(folder.path, `config-${files++}`)) {
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

const config = (namespace: string, cluster: object = {}) => ({
  'current-context': 'c',
  contexts: [{ name: 'c', context: { cluster: 'k', user: 'u', namespace } }],
  clusters: [{ name: 'k', cluster: { server: 'https://127.0.0.1:1', ...cluster } }],
  users: [{ name: 'u', user: { token: 'hunter2' } }],
});

test('the flag comes before KUBECONFIG, the pod, and the home folder, in that order', () => {
  mkdirSync(join(folder.path, '.kube'));
  write(config('home'), join(folder.path, '.kube', 'config'));
  vi.stubEnv('HOME', folder.path);
  expect(ownNamespace()).toBe('home');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
  vi.stubEnv('KUBECONFIG', write(config('variable')));
  expect(ownNamespace()).toBe('variable');
  expect(ownNamespace({ kubeconfig: write(config('flag')) })).toBe('flag');
});

test('KUBECONFIG merges as kubectl does: missing files are skipped and the first name wins', () => {
  const { contexts, ...rest } = config('first');
  const paths = ['/no/such/file', write({ contexts }), write(rest), write(config('last'))];
  vi.stubEnv('KUBECONFIG', paths.join(delimiter));
  expect(ownNamespace()).toBe('first');
});

test("a chosen context replaces the current one, and is never passed over for the pod's account", () => {
  const contexts = [...config('current').contexts, { ...config('chosen').contexts[0], name: 'd' }];
  const kubeconfig = write({ ...config(''), contexts });
  expect(ownNamespace({ kubeconfig, context: 'd' })).toBe('chosen');
  expect(() => loadKubeconfig({ kubeconfig, context: 'e' })).toThrow(/has no context "e". It has: c, d$/);
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
  expect(() => loadKubeconfig({ context: 'd' })).toThrow(/^No cluster to connect to/);
});

test('with no cluster anywhere, it says what to set and guesses no address', () => {
  expect(() => loadKubeconfig()).toThrow(/pass --kubeconfig or set KUBECONFIG/);
});

test.each([
  ['is missing', () => '/no/such/file', /Cannot read the kubeconfig \/no\/such\/file: ENOENT/],
  ['is a folder', () => folder.path, /EISDIR/],
  ['is empty', () => write(''), /it is not a kubeconfig/],
  ['is broken, without quoting it', () => write('a: 1\ntoken: hunter2: [\n'), /: invalid YAML at line 2$/],
  ['chooses no context', () => write({ ...config('n'), 'current-context': '' }), /has no current-context/],
  ['lacks its context', () => write({ ...config('n'), contexts: [] }), /has no context "c"/],
  ['lacks its cluster', () => write({ ...config('n'), clusters: [] }), /has no cluster "k"/],
  ['lacks its user', () => write({ ...config('n'), users: [] }), /has no user "u"/],
  ['has no URL', () => write(config('n', { server: 'localhost:6443' })), /not an http\(s\) URL/],
  [
    'lacks its CA',
    () => write(config('n', { 'certificate-authority': 'none.crt' })),
    /none\.crt, which does not exist/,
  ],
])('says so when the file %s', (_, path, message) => {
  expect(() => loadKubeconfig({ kubeconfig: path() })).toThrow(message);
});

test.each([
  ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16, as PowerShell saves it', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['a repeated key', (text) => `current-context: earlier\n${text}`],
])('reads a file with %s', (_, save) => {
  const kubeconfig = write('');
  writeFileSync(kubeconfig, save(stringify(config('saved'))));
  expect(ownNamespace({ kubeconfig })).toBe('saved');
});

test('an empty file in KUBECONFIG is skipped', () => {
  vi.stubEnv('KUBECONFIG', [write(''), write(config('second'))].join(delimiter));
  expect(ownNamespace()).toBe('second');
});

test('an invalid field of the entry in use is named, and not quoted', () => {
  const kubeconfig = write({ ...config('n'), users: [{ name: 'u', user: { 'as-groups': 'hunter2' } }] });
  expect(() => loadKubeconfig({ kubeconfig })).toThrow(/has an invalid .*as-groups.* in user "u"$/);
});

test.each([
  ['10.96.0.1', 'https://10.96.0.1:443'],
  ['fd00:10:96::1', 'https://[fd00:10:96::1]:443'],
])("a pod whose API server is at %s uses its service account's files", (host, server) => {
  const caFile = write('', join(folder.path, 'ca.crt'));
  write('team', join(folder.path, 'namespace'));
  expect(podContext(host, '443', folder.path)).toEqual({
    cluster: { server, 'certificate-authority': caFile },
    user: { tokenFile: join(folder.path, 'token') },
    namespace: 'team',
  });
});
