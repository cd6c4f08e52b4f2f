import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROGRAMS } from '../../../src/local-servers/install/programs.ts';
import { packageFile } from '../../../src/package-files.ts';

test('both base images are pinned by digest, to the Node release that the tests run on', () => {
  const defaults = readFileSync(packageFile('Dockerfile'), 'utf8').matchAll(/^ARG \w+_IMAGE=(.*)$/gm);
  const versions = [...defaults].map(([, image]) => /\/node:([\d.]+)-[a-z-]+@sha256:[\da-f]{64}$/.exec(image)?.[1]);
  expect(versions).toEqual([PROGRAMS.node24.conda.version, PROGRAMS.node24.conda.version]);
});
