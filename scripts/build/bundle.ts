import type { BuildOptions, Metafile, Plugin } from 'esbuild';
import { build } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };
import { packageFile } from '../../src/package-files.ts';

const CLIENT_NODE = '@kubernetes/client-node';

/** KubeConfig imports these for API clients, which we never make. They are most of its 70 MB. */
const UNUSED_BY_US: Readonly<Record<string, string>> = {
  './gen/index.js': 'export const createConfiguration = undefined, ServerConfiguration = undefined;',
  'node-fetch': 'export const Headers = undefined;',
};

const credentialsOnly: Plugin = {
  name: 'client-node-credentials-only',
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\/gen\/index\.js|node-fetch)$/ }, ({ path, importer }) =>
      importer.replaceAll('\\', '/').endsWith(`${CLIENT_NODE}/dist/config.js`) ? { path, namespace: 'unused' } : null,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, ({ path }) => ({ contents: UNUSED_BY_US[path] }));
  },
};

const common = {
  absWorkingDir: packageFile('.'),
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  metafile: true,
  logLevel: 'warning',
  plugins: [credentialsOnly],
  // CommonJS dependencies require Node's own modules, and an ES module has no `require`.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
} as const satisfies BuildOptions;

/** Writes `stateward.js`, which needs no `node_modules`. `folder` must be inside the package. */
export async function bundleCommand(folder: string): Promise<Metafile> {
  const { metafile } = await build({
    ...common,
    entryPoints: { stateward: 'src/cli/main.ts' },
    outdir: folder,
    // Node keeps the source text in memory. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  });
  return metafile;
}

/** Writes `index.js`, `cli.js` and `testing.js`. They share their chunks with each other, and zod and xstate with their user. */
export async function bundleLibrary(folder: string): Promise<Metafile> {
  const { metafile } = await build({
    ...common,
    entryPoints: { index: 'src/index.ts', cli: 'src/cli/program.ts', testing: 'src/testing/index.ts' },
    outdir: folder,
    external: Object.keys(manifest.dependencies).filter((name) => name !== CLIENT_NODE),
  });
  return metafile;
}
