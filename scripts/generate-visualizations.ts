import { mkdir, rm, writeFile } from 'node:fs/promises';
import { chartsOf } from '../src/diagrams/catalogue.ts';
import { formats } from '../src/diagrams/formats.ts';
import { packageFile } from '../src/package-files.ts';
import { builtInKinds } from '../src/providers/index.ts';

const folder = packageFile('visualizations');
await rm(folder, { recursive: true, force: true });
await mkdir(folder);
for (const [name, chart] of chartsOf(builtInKinds)) {
  for (const { extension, render } of [formats.svg, formats.mermaid, formats.stately]) {
    await writeFile(`${folder}/${name}.${extension}`, await render(chart));
  }
}
