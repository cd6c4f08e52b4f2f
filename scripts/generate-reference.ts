import { writeFile } from 'node:fs/promises';
import { packageFile } from '../src/package-files.ts';
import { builtInKinds } from '../src/providers/index.ts';
import { referenceOf } from './reference/kinds.ts';

await writeFile(packageFile('docs/kinds.md'), referenceOf(builtInKinds));
