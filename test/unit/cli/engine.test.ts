import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';

const probe = `
  (await import('./src/cli/engine.ts')).tuneEngine();
  const { getHeapSpaceStatistics } = await import('node:v8');
  const young = () => getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_size;
  const before = young();
  const kept = [];
  for (let index = 0; index < 2e6; index++) kept.push({ index });
  // Node 24 reports up to a few pages more while the capacity stays the same. Real growth ends at 32 MiB or more.
  console.log(young() > 2 * Math.max(before, 4 * 2 ** 20));
`;

// V8 reports a flag that it does not know on standard error.
test.for([
  { command: 'run', flags: [], grows: false },
  { command: 'plan', flags: [], grows: true },
  { command: 'run', flags: ['--max-semi-space-size=16'], grows: true },
])('loading under $command with $flags grows the young generation: $grows', async ({ command, flags, grows }) => {
  const source = buildSync({
    stdin: { contents: probe, resolveDir: process.cwd() },
    bundle: true,
    write: false,
    platform: 'node',
    format: 'esm',
  }).outputFiles[0].text;
  const args = [...flags, '--input-type=module'];
  const running = promisify(execFile)(process.execPath, [...args, '-', command], { env: {} });
  running.child.stdin.end(source);
  expect(await running).toEqual({ stdout: `${grows}\n`, stderr: '' });
});
