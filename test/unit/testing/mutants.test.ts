import { expect, test } from 'vitest';
import { mutants } from '../../mutants/mutants.ts';
import { mutate, mutatedSource } from '../../mutants/plant.ts';

test.for(mutants)('the mutant still fits the source: $defect', async (mutant, { task }) => {
  const source = await mutatedSource(mutant);
  for (const { put } of mutant.edits) expect(source).toContain(put);
  const hunters = mutant.hunts.map((hunt) => ('chart' in hunt ? 'chart' : 'random' in hunt ? 'random' : hunt.family));
  Object.assign(task.meta, { mutant: { defect: mutant.defect, caughtBy: [...new Set(hunters)] } });
});

const edit = { file: 'a.ts', edits: [{ find: 'call(a, { b })', put: '$& changed' }] };

test('a mutant fits code that was only laid out anew', () => {
  expect(mutate('x = call(\n  a,\n  {\n    b,\n  },\n);', edit)).toBe('x = $& changed;');
});

test('a mutant that fits nowhere, or twice, fails loudly', () => {
  expect(() => mutate('call(a, { c })', edit)).toThrow('no longer fits a.ts, which has this 0 times');
  expect(() => mutate('call(a, { b }); call(a, { b })', edit)).toThrow('has this 2 times');
});
