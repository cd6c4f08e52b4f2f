import { rm } from 'node:fs/promises';
import { afterAll, test } from 'vitest';
import { startChild } from '../../src/local-servers/index.ts';
import type { Hunt, Verdict } from './hunter.ts';
import { mutants } from './mutants.ts';
import { bundleHunter } from './plant.ts';

/** How long a mutant gets to converge. The sound code gets no longer, so a slow machine cannot fake a catch. */
const PATIENCE_MS = process.env.STATEWARD_TEST_PATIENCE_MS ?? '15000';

async function run(hunter: string, hunt: Hunt): Promise<Verdict> {
  let output = '';
  const env = { ...process.env, STATEWARD_TEST_PATIENCE_MS: PATIENCE_MS };
  await startChild(process.execPath, [hunter, JSON.stringify(hunt)], { env, onOutput: (text) => (output += text) })
    .exited;
  const verdict = output.split('\n').at(-1) ?? '';
  if (!verdict.startsWith('{"caught"')) throw new Error(`The hunter gave no verdict:\n${output}`);
  return JSON.parse(verdict);
}

const sound = await bundleHunter('sound');
afterAll(() => rm(sound));

test.concurrent.for(mutants.map((mutant) => [mutant.defect, mutant] as const))(
  'caught: %s',
  { timeout: 600_000 },
  async ([, mutant], { expect, onTestFinished }) => {
    const mutated = await bundleHunter(String(mutants.indexOf(mutant)), mutant);
    onTestFinished(() => rm(mutated));
    for (const hunt of mutant.hunts) {
      const { caught, index, failures } = await run(mutated, hunt);
      expect(caught, `It survives ${JSON.stringify(hunt)}\n${failures.join('\n\n')}`).toBe(true);
      expect(await run(sound, { ...hunt, only: index } as Hunt)).toEqual({ caught: false, failures: [] });
    }
  },
);
