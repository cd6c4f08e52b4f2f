import { execFileSync } from 'node:child_process';
import { readdir, utimes } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test, type TestContext } from 'vitest';
import { parseChecksum } from '../../../src/local-servers/install/download.ts';
import { provideProgram } from '../../../src/local-servers/install/find-program.ts';
import { type Platform, type ProgramName, PROGRAMS } from '../../../src/local-servers/install/programs.ts';
import { script, startJob, temporaryFolder } from '../../support/servers/processes.ts';
import { digest, printing, type Published, startMirror, tarball, zip } from '../../support/servers/release-server.ts';

const LINUX: Platform = { os: 'linux', arch: 'amd64' };
const MAC: Platform = { os: 'darwin', arch: 'arm64' };
const PROGRAM = printing('installed');
const KUBECTL = 'dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubectl';
const VAULT = 'releases.hashicorp.com/vault/2.0.1';
const ETCD = 'github.com/etcd-io/etcd/releases/download/v3.6.5';
const ENVTEST = 'github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.1';

const bare = (path: string) => ({ [path]: PROGRAM, [`${path}.sha256`]: digest(PROGRAM) });
const listed = (base: string, file: string, archive: Buffer, sums: string) => ({
  [`${base}/${file}`]: archive,
  [`${base}/${sums}`]: `${digest('other')}  other-${file}\n${digest(archive)}  ${file}\n`,
});

/** A machine with nothing on PATH, whose downloads go to a local mirror. */
async function machine(context: TestContext, files: Published) {
  const mirror = await startMirror(context, files);
  const cache = await temporaryFolder(context);
  const env = { STATEWARD_CACHE_DIR: cache, STATEWARD_DOWNLOAD_MIRROR: `${mirror.url}/` };
  const progress: string[] = [];
  const find = (name: ProgramName, platform = LINUX, signal?: AbortSignal) =>
    provideProgram(PROGRAMS[name], platform, { env, signal, progress: (line) => progress.push(line) });
  return { mirror, cache, env, progress, find };
}

const run = (path: string) => execFileSync(path, { encoding: 'utf8' });

describe("installing from the makers' releases", () => {
  const envtest = tarball({ 'controller-tools/envtest/etcd': '', 'controller-tools/envtest/kube-apiserver': PROGRAM });
  const envtestFile = 'envtest-v1.34.1-darwin-arm64.tar.gz';
  const vault = zip({ 'LICENSE.txt': 'terms', vault: PROGRAM });
  const etcdIn = (folder: string) => ({ [`${folder}/etcdctl`]: printing('wrong'), [`${folder}/etcd`]: PROGRAM });
  const [etcdLinux, etcdMac] = ['etcd-v3.6.5-linux-amd64', 'etcd-v3.6.5-darwin-arm64'];

  test.for<[ProgramName, Platform, Published]>([
    ['kubectl', LINUX, bare(KUBECTL)],
    ['kubectl', MAC, bare('dl.k8s.io/release/v1.34.3/bin/darwin/arm64/kubectl')],
    ['kube-apiserver', LINUX, bare('dl.k8s.io/release/v1.34.3/bin/linux/amd64/kube-apiserver')],
    ['kube-controller-manager', LINUX, bare('dl.k8s.io/release/v1.34.3/bin/linux/amd64/kube-controller-manager')],
    [
      'kube-apiserver',
      MAC,
      {
        [`${ENVTEST}/${envtestFile}`]: envtest,
        [`${ENVTEST}/${envtestFile}.sha512`]: `${digest(envtest, 'sha512')}  /${envtestFile}\n`,
      },
    ],
    ['etcd', LINUX, listed(ETCD, `${etcdLinux}.tar.gz`, tarball(etcdIn(etcdLinux)), 'SHA256SUMS')],
    ['etcd', MAC, listed(ETCD, `${etcdMac}.zip`, zip(etcdIn(etcdMac)), 'SHA256SUMS')],
    ['vault', LINUX, listed(VAULT, 'vault_2.0.1_linux_amd64.zip', vault, 'vault_2.0.1_SHA256SUMS')],
    ['vault', MAC, listed(VAULT, 'vault_2.0.1_darwin_arm64.zip', vault, 'vault_2.0.1_SHA256SUMS')],
  ])('installs %s for %o, once', async ([name, platform, files], context) => {
    const { find, mirror, progress } = await machine(context, files);
    const path = await find(name, platform);
    expect(run(path)).toBe('installed\n');
    expect(progress[0]).toContain(`Downloading ${mirror.url}/`);
    expect(await find(name, platform)).toBe(path);
    expect(mirror.requests.toSorted()).toEqual(Object.keys(files).toSorted());
  });

  test("follows a redirect, as GitHub's downloads need", async (context) => {
    const redirect = (response: ServerResponse) => response.writeHead(302, { location: '/objects/1' }).end();
    const { find } = await machine(context, { ...bare(KUBECTL), [KUBECTL]: redirect, 'objects/1': PROGRAM });
    expect(run(await find('kubectl'))).toBe('installed\n');
  });

  const cutShort = (response: ServerResponse) =>
    response.writeHead(200, { 'content-length': 1000 }).write('#!/bin', () => response.destroy());
  const vaultZip = (archive: Buffer) => listed(VAULT, 'vault_2.0.1_linux_amd64.zip', archive, 'vault_2.0.1_SHA256SUMS');

  test.for<[string, ProgramName, Published, RegExp]>([
    ['a wrong checksum', 'kubectl', { ...bare(KUBECTL), [KUBECTL]: printing('other') }, /but its makers publish/],
    ['a missing checksum', 'kubectl', { [KUBECTL]: PROGRAM }, /kubectl\.sha256: HTTP 404/],
    ['a login page', 'kubectl', { [KUBECTL]: PROGRAM, [`${KUBECTL}.sha256`]: '<html>' }, /no checksum for kubectl/],
    ['a missing file', 'kubectl', { [`${KUBECTL}.sha256`]: digest(PROGRAM) }, /amd64\/kubectl: HTTP 404/],
    ['a cut connection', 'kubectl', { ...bare(KUBECTL), [KUBECTL]: cutShort }, /cannot download \S+\/kubectl: \w/],
    ['a zip without it', 'vault', vaultZip(zip({ other: '' })), /amd64\.zip has no vault/],
    ['a zip that is none', 'vault', vaultZip(Buffer.from('text')), /not a zip file/],
    [
      'a tarball without it',
      'etcd',
      listed(ETCD, `${etcdLinux}.tar.gz`, tarball({ other: '' }), 'SHA256SUMS'),
      /amd64\/etcd: Not found in archive/,
    ],
  ])('refuses %s, keeps nothing and says what to install', async ([, name, files, cause], context) => {
    const { find, cache } = await machine(context, files);
    const { message } = await find(name).then(
      () => expect.unreachable(),
      (error) => error,
    );
    expect(message).toMatch(cause);
    expect(message).toContain('none of micromamba, mamba and conda is on PATH');
    expect(message).toContain(`put ${name} on PATH or in the folder that KUBEBUILDER_ASSETS names`);
    expect(await readdir(cache)).toEqual([]);
  });

  test('says so when the makers publish nothing for this system', async (context) => {
    const { find } = await machine(context, {});
    await expect(find('kube-controller-manager', MAC)).rejects.toThrow('its makers publish none for this system');
  });

  test('installs that start together download once', async (context) => {
    const { find, mirror } = await machine(context, bare(KUBECTL));
    const paths = await Promise.all([find('kubectl'), find('kubectl'), find('kubectl')]);
    expect(paths.map(run)).toEqual(Array(3).fill('installed\n'));
    expect(mirror.requests.filter((path) => path === KUBECTL)).toHaveLength(1);
  });

  const stall = (response: ServerResponse) => response.writeHead(200, { 'content-length': 1000 }).write('#!/bin');

  test('an aborted install keeps nothing', async (context) => {
    const { find, mirror, cache } = await machine(context, { ...bare(KUBECTL), [KUBECTL]: stall });
    const abort = new AbortController();
    const finding = find('kubectl', LINUX, abort.signal);
    await expect.poll(() => mirror.requests).toContain(KUBECTL);
    abort.abort(new Error('Ctrl-C'));
    await expect(finding).rejects.toThrow(/^Ctrl-C$/);
    expect(await readdir(cache)).toEqual([]);
  });

  test('after a kill -9 in mid-download, the next install succeeds and clears the remains', async (context) => {
    const files: Published = { ...bare(KUBECTL), [KUBECTL]: stall };
    const { find, mirror, cache, env } = await machine(context, files);
    const job = startJob(
      context,
      script(`
        import { provideProgram } from './src/local-servers/install/find-program.ts';
        import { PROGRAMS } from './src/local-servers/install/programs.ts';
        await provideProgram(PROGRAMS.kubectl, ${JSON.stringify(LINUX)}, { env: ${JSON.stringify(env)} });`),
    );
    await expect.poll(() => mirror.requests, { timeout: 90_000 }).toContain(KUBECTL);
    job.signalGroup('SIGKILL');
    await job.exited;
    const remains = await readdir(cache);
    expect(remains).toEqual(['install.lock', expect.stringContaining('@')]);

    const aMinuteAgo = new Date(Date.now() - 60_000);
    for (const file of remains) await utimes(join(cache, file), aMinuteAgo, aMinuteAgo);
    files[KUBECTL] = PROGRAM;
    expect(run(await find('kubectl'))).toBe('installed\n');
    expect((await readdir(cache)).filter((file) => remains.includes(file))).toEqual([]);
  });
});

describe('parseChecksum', () => {
  const [a, b] = [digest('a'), digest('b')];
  test.for([
    ['a digest alone', `${a}\n`, a],
    ['capitals', a.toUpperCase(), a],
    ['a binary-mode line with CRLF', `${b} *other\r\n${a} *tool.zip\r\n`, a],
    ["another file's line alone", `${a}  other`, undefined],
    ['a longer name that ends alike', `${a}  my-tool.zip`, undefined],
    ['several nameless digests', `${a}\n${b}`, undefined],
    ['an MD5', `${digest('a', 'md5')}  tool.zip`, undefined],
    ['nothing', '', undefined],
  ])('%s', ([, listing, expected]) => {
    expect(parseChecksum(listing!, 'tool.zip')?.digest).toBe(expected);
  });
});
