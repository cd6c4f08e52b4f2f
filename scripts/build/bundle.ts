import { relative } from 'node:path';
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

/** `import { z }` would keep zod's messages in every language, which are half of it. */
const englishOnly: Plugin = {
  name: 'zod-english-only',
  setup(bundler) {
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

/** In a split bundle, `import()` of a CommonJS package gives `default` alone. This adds the names that Node gives. */
const namedLazyImports: Plugin = {
  name: 'named-lazy-imports',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@\w][^:]*$/ }, ({ kind, path, importer }) =>
      kind === 'dynamic-import' && !relative(packageFile('.'), importer).includes('node_modules')
        ? { path, namespace: 'lazy' }
        : null,
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => {
      const names = Object.keys(await import(path)).filter((name) => /^[\w$]+$/.test(name));
      return { contents: `export { ${names.join(', ')} } from '${path}';`, resolveDir: packageFile('.') };
    });
  },
};

const optionalVitest: Plugin = {
  name: 'optional-vitest',
  setup(bundler) {
    const standIn = packageFile('scripts/build/optional-vitest.ts');
    bundler.onResolve({ filter: /^vitest$/ }, ({ importer }) =>
      importer === standIn ? { external: true } : { path: standIn },
    );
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
    plugins: [credentialsOnly, englishOnly, namedLazyImports],
    // Node keeps the source text in memory. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  });
  return metafile;
}

/** Writes one file for each entry point. They share their chunks with each other, and zod and xstate with their user. */
export async function bundleLibrary(folder: string): Promise<Metafile> {
  const { metafile } = await build({
    ...common,
    entryPoints: {
      index: 'src/index.ts',
      kit: 'src/kit/index.ts',
      cli: 'src/cli/program.ts',
      testing: 'src/testing/index.ts',
    },
    outdir: folder,
    plugins: [credentialsOnly, optionalVitest],
    external: Object.keys(manifest.dependencies).filter((name) => name !== CLIENT_NODE),
  });
  return metafile;
}
