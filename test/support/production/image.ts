import { cp, mkdir, realpath, symlink, chmod, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { packageFile } from '../../../src/package-files.ts';
import { createScratchFolder, findProgram, startChild } from '../../../src/local-servers/index.ts';
import { run } from './tools.ts';

const SHELL_TOOLS = ['sh', 'env', 'tar', 'gzip', 'rm', 'sed', 'find'];

/** A stand-in for `node:24-slim`, since the tests reach no image registry: Node 24, npm and a few of the host's tools. */
async function assembleBase(root: string) {
  const node = await realpath(await findProgram('node24'));
  const prefix = dirname(dirname(node));
  for (const part of ['bin', 'lib', 'ssl']) {
    const filter = (path: string) => !path.endsWith('.a');
    await cp(join(prefix, part), join(root, 'usr/local', part), { recursive: true, verbatimSymlinks: true, filter });
  }
  const tools = (await run('sh', ['-c', 'for tool; do command -v "$tool"; done', 'sh', ...SHELL_TOOLS]))
    .trim()
    .split('\n');
  for (const [index, tool] of tools.entries()) {
    await cp(tool, join(root, 'usr/bin', SHELL_TOOLS[index]!), { dereference: true });
  }
  const libraries = (await run('ldd', [node, ...tools])).matchAll(/(\/\S+) \(0x/g);
  for (const library of new Set([...libraries].map(([, path]) => path!))) {
    if (!library.startsWith(prefix)) await cp(library, join(root, library), { dereference: true });
  }
  await symlink('usr/bin', join(root, 'bin'));
  for (const folder of ['tmp', 'opt', 'root', 'etc']) await mkdir(join(root, folder));
  await chmod(join(root, 'tmp'), 0o1777);
  await writeFile(join(root, 'etc/passwd'), 'root:x:0:0::/root:/bin/sh\n');
}

/** Builds the project's Dockerfile with buildah, in a store of its own. */
export async function buildImage() {
  await run('buildah', ['--version']).catch(() => {
    throw new Error('The image tests need buildah, and root: apt-get install buildah');
  });
  const folder = await createScratchFolder('image');
  const at = (path: string) => join(folder.path, path);
  const store = ['--root', at('store'), '--runroot', at('state'), '--storage-driver', 'vfs'];
  const buildah = async (...args: string[]) => (await run('buildah', [...store, ...args])).trim();

  const base = await buildah('from', 'scratch');
  const root = await buildah('mount', base);
  await assembleBase(root);
  // The base image's npm reaches packages with the host's npm settings.
  const setting = async (name: string) => (await run('npm', ['config', 'get', name])).trim();
  const environment = [
    'PATH=/usr/local/bin:/usr/bin',
    'npm_config_prefer_offline=true',
    'npm_config_cache=/npm-cache',
    'npm_config_cafile=/etc/authorities.pem',
    `npm_config_registry=${await setting('registry')}`,
  ];
  const cafile = await setting('cafile');
  await cp(cafile === 'null' ? '/etc/ssl/certs/ca-certificates.crt' : cafile, join(root, 'etc/authorities.pem'), {
    dereference: true,
  });
  await buildah('config', ...environment.map((pair) => `--env=${pair}`), base);
  await buildah('commit', '--rm', '--quiet', '--disable-compression', base, 'localhost/base');
  await buildah(
    'build',
    '--isolation=chroot',
    '--pull-never',
    '--tag=localhost/stateward',
    `--volume=${await setting('cache')}:/npm-cache`,
    '--build-arg=BUILD_IMAGE=localhost/base',
    '--build-arg=RUNTIME_IMAGE=localhost/base',
    packageFile('.'),
  );

  const { config } = JSON.parse(await buildah('inspect', '--type=image', 'localhost/stateward')).OCIv1;
  const container = await buildah('from', '--pull-never', 'localhost/stateward');
  await mkdir(at('empty'), { mode: 0o555 });
  const inside = (options: string[], command: string[]) => [
    ...store,
    'run',
    '--isolation=chroot',
    '--cap-drop=all',
    `--volume=${at('empty')}:/tmp:ro`,
    ...options,
    container,
    '--',
    ...command,
  ];

  return {
    config,
    /** Runs a command as the image's user, with /tmp read-only. */
    exec: (...command: string[]) => run('buildah', inside([], command)),
    /** Starts the image's entry point as a kubelet would, with the service account's files mounted. */
    start(args: string[], env: Record<string, string>, serviceAccountFolder: string) {
      const mount = `--volume=${serviceAccountFolder}:/var/run/secrets/kubernetes.io/serviceaccount:ro`;
      const variables = Object.entries(env).map(([name, value]) => `--env=${name}=${value}`);
      return startChild('buildah', inside([mount, ...variables], [...config.Entrypoint, ...args]));
    },
    remove: () => folder.remove(),
  };
}
