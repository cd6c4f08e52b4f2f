import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { installIntoCache } from '../../../src/local-servers/install/cache.ts';
import { temporaryFolder } from '../../support/servers/processes.ts';

test('a lock that is given up while another install asks for it fails nobody', async (context) => {
  const entry = { cache: await temporaryFolder(context), name: 'tool', executable: 'tool' };
  let fills = 0;
  const install = () =>
    installIntoCache(
      entry,
      async (folder) => {
        fills += 1;
        await mkdir(join(folder, 'bin'), { recursive: true });
        await writeFile(join(folder, 'bin', 'tool'), '', { mode: 0o755 });
      },
      { env: {}, progress: () => {}, signal: undefined },
    ).catch(String);

  const installs = [install()];
  await installs[0];
  for (let index = 0; index < 60; index++) {
    installs.push(install());
    for (let turn = 0; turn < 10; turn++) await nextTurn();
  }
  expect(new Set(await Promise.all(installs))).toEqual(new Set([join(entry.cache, 'tool', 'bin', 'tool')]));
  expect(fills).toBe(1);
  expect(await readdir(entry.cache)).not.toContain('install.lock');
});
