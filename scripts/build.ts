// Builds dist/: the `stateward` command, the library, its types and the licences of what is bundled.
import { execFileSync } from 'node:child_process';
import { chmod, rm, writeFile } from 'node:fs/promises';
import { packageFile } from '../src/package-files.ts';
import { bundleCommand, bundleLibrary } from './build/bundle.ts';
import { noticesFor } from './build/notices.ts';

await rm(packageFile('dist'), { recursive: true, force: true });
const bundles = await Promise.all([bundleCommand(packageFile('dist/bin')), bundleLibrary(packageFile('dist/lib'))]);
await chmod(packageFile('dist/bin/stateward.js'), 0o755);
await writeFile(packageFile('dist/THIRD-PARTY-NOTICES.txt'), noticesFor(bundles));
execFileSync(packageFile('node_modules/.bin/tsc'), ['--project', packageFile('tsconfig.build.json')], {
  stdio: 'inherit',
});
console.error('Built dist/bin/stateward.js and dist/lib');
