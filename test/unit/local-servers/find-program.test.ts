import { execFileSync } from 'node:child_process';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, type TestContext, vi } from 'vitest';
import { findProgram } from '../../../src/local-servers/index.ts';
import { cacheFolder } from '../../../src/local-servers/install/cache.ts';
import { provideProgram } from '../../../src/local-servers/install/find-program.ts';
import { PROGRAMS } from '../../../src/local-servers/install/programs.ts';
import { withProgress } from '../../../src/local-servers/install/progress.ts';
import { temporaryFolder } from '../../support/servers/processes.ts';
import { digest, printing, type Published, startMirror } from '../../support/servers/release-server.ts';

/** Notes its arguments, and makes the prefix it is given with these programs in it. */
const installerOf = (...programs: string[]) => `#!/bin/sh
PATH='${process.env.PATH}'
echo "$*" >> "$0.calls"
mkdir -p "$4/bin"
for name in ${programs.join(' ')}; do
  printf '#!/bin/sh\\necho %s\\n' "$(basename "$0")" > "$4/bin/$name" && chmod +x "$4/bin/$name"
done`;
const BROKEN_INSTALLER = '#!/bin/sh\necho "nothing provides that" >&2\nexit 1';

async function machine(context: TestContext, executables: Record<string, string>, published: Published = {}) {
  const root = join(await temporaryFolder(context), "a user's home");
  for (const [path, content] of Object.entries(executables)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content, { mode: 0o755 });
  }
  const env: NodeJS.ProcessEnv = {
    HOME: root,
    PATH: `${root}/first:${root}/bin`,
    KUBEBUILDER_ASSETS: `${root}/assets`,
    STATEWARD_DOWNLOAD_MIRROR: (await startMirror(context, published)).url,
  };
  const progress: string[] = [];
  const calls = async (installer: string) => (await readFile(`${root}/bin/${installer}.calls`, 'utf8')).trim();
  return { root, env, progress, calls, options: { env, progress: (line: string) => progress.push(line) } };
}

const run = (path: string) => execFileSync(path, { encoding: 'utf8' }).trim();

describe('findProgram', () => {
  test('prefers KUBEBUILDER_ASSETS, then PATH, and installs nothing that is there', async (context) => {
    const { root, options, progress } = await machine(context, {
      'assets/etcd': '',
      'bin/etcd': '',
      'bin/vault': '',
      'bin/micromamba': installerOf('etcd', 'vault'),
    });
    expect(await findProgram('etcd', options)).toBe(`${root}/assets/etcd`);
    expect(await findProgram('vault', options)).toBe(`${root}/bin/vault`);
    expect(progress).toEqual([]);
  });

  test('passes over a folder, or a file that is not executable, of the same name', async (context) => {
    const { root, options } = await machine(context, { 'first/vault/inside': '', 'bin/vault': '', 'bin/etcd': '' });
    await writeFile(`${root}/first/etcd`, '', { mode: 0o644 });
    expect(await findProgram('vault', options)).toBe(`${root}/bin/vault`);
    expect(await findProgram('etcd', options)).toBe(`${root}/bin/etcd`);
  });

  test.for(['micromamba', 'mamba', 'conda'])('installs a pinned version with %s', async (installer, context) => {
    const { root, options, progress, calls } = await machine(context, { [`bin/${installer}`]: installerOf('vault') });
    const path = await findProgram('vault', options);
    expect(path).toContain(`${root}/.cache/stateward/`);
    expect(run(path)).toBe(installer);
    expect(await calls(installer)).toMatch(
      /^create --yes --prefix .+ --override-channels -c conda-forge vault=2\.0\.1$/,
    );
    expect(progress[0]).toBe(`Installing vault 2.0.1 from conda-forge with ${installer}...`);
  });

  test('finds a conda that is a shell function, by CONDA_EXE', async (context) => {
    const { root, env, options } = await machine(context, { 'opt/conda': installerOf('vault') });
    env.CONDA_EXE = `${root}/opt/conda`;
    expect(run(await findProgram('vault', options))).toBe('conda');
  });

  test('installs a package once for all its programs, which outlast the installer', async (context) => {
    const { root, options, calls } = await machine(context, {
      'bin/mamba': installerOf('kube-apiserver', 'kube-controller-manager'),
    });
    const paths = await Promise.all([
      findProgram('kube-apiserver', options),
      findProgram('kube-controller-manager', options),
    ]);
    expect((await calls('mamba')).split('\n')).toEqual([expect.stringContaining('kubernetes-server=1.34.3')]);
    await rm(`${root}/bin/mamba`);
    expect(await findProgram('kube-apiserver', options)).toBe(paths[0]);
  });

  test('installs again when the program has been removed from the cache', async (context) => {
    const { options } = await machine(context, { 'bin/mamba': installerOf('vault') });
    await rm(await findProgram('vault', options));
    expect(run(await findProgram('vault', options))).toBe('mamba');
  });

  test('ignores PATH for a program of which only the pinned version will do', async (context) => {
    const { options } = await machine(context, { 'bin/vault': printing('old'), 'bin/mamba': installerOf('vault') });
    expect(run(await provideProgram({ ...PROGRAMS.vault, pinnedOnly: true }, undefined, options))).toBe('mamba');
  });

  test('tries the next installer when one fails', async (context) => {
    const { options } = await machine(context, {
      'bin/micromamba': BROKEN_INSTALLER,
      'bin/conda': installerOf('vault'),
    });
    expect(run(await findProgram('vault', options))).toBe('conda');
  });

  test("turns to the makers' release when conda-forge fails, and does not ask conda-forge again", async (context) => {
    const url = 'dl.k8s.io/release/v1.34.3/bin/linux/arm64/kubectl';
    const published = { [url]: printing('release'), [`${url}.sha256`]: digest(printing('release')) };
    const { options, progress } = await machine(context, { 'bin/micromamba': BROKEN_INSTALLER }, published);
    const find = () => provideProgram(PROGRAMS.kubectl, { os: 'linux', arch: 'arm64' }, options);
    expect(run(await find())).toBe('release');
    progress.length = 0;
    await find();
    expect(progress).toEqual([]);
  });

  test('a failure gives the cause of every attempt', async (context) => {
    const { options } = await machine(context, {
      'bin/micromamba': BROKEN_INSTALLER,
      'bin/conda': installerOf('else'),
    });
    await expect(findProgram('vault', options)).rejects.toThrow(
      /^vault is missing.*micromamba exited with code 1:\n +nothing provides that.*conda: it has no bin\/vault.*release: .*HTTP 404.*vault 2\.0\.1 from conda-forge/s,
    );
  });

  test('names the variable to set when the cache cannot be made', async (context) => {
    const { options } = await machine(context, { '.cache': 'a file', 'bin/mamba': installerOf('vault') });
    await expect(findProgram('vault', options)).rejects.toThrow(/STATEWARD_CACHE_DIR.*ENOTDIR/s);
  });

  test('lists the known programs for an unknown one', async () => {
    await expect(findProgram('constructor' as never)).rejects.toThrow(/Unknown program "constructor". Known: .*etcd/);
  });
});

test.for([
  [{ HOME: '/home/a' }, '/home/a/.cache/stateward'],
  [{ HOME: '/home/a', XDG_CACHE_HOME: '/xdg' }, '/xdg/stateward'],
  [{ HOME: '/home/a', XDG_CACHE_HOME: '', STATEWARD_CACHE_DIR: '' }, '/home/a/.cache/stateward'],
  [{ XDG_CACHE_HOME: '/xdg', STATEWARD_CACHE_DIR: '/mine' }, '/mine'],
] as const)('with %o the cache is %s', ([env, expected]) => {
  expect(cacheFolder(env)).toBe(expected);
});

test('a long step keeps reporting until it is over', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  const step = () => new Promise((resolve) => setTimeout(resolve, 12_000));
  const running = withProgress(
    (line) => lines.push(line),
    'Downloading',
    step,
    () => '(3 MB)',
  );
  await vi.advanceTimersByTimeAsync(60_000);
  await running;
  expect(lines).toEqual(['Downloading...', 'Downloading... 5 s (3 MB)', 'Downloading... 10 s (3 MB)']);
});
