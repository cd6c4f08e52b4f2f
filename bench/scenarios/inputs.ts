import { z } from 'zod';
import { parseBounded } from '../../src/api/parse.ts';
import { parseManifests } from '../../src/cli/plan/manifests.ts';
import { pulsarConnection } from '../../src/providers/pulsar/index.ts';
import type { Sample } from '../report/results.ts';
import { counted, type Scenario } from './scenario.ts';

/** One large input. `prepare` builds it, and returns the work that is measured. */
interface Input {
  readonly name: string;
  readonly size: number;
  readonly prepare: (size: number) => () => unknown;
}

const manifestWith = (spec: string) => {
  const text = `apiVersion: example.com/v1\nkind: Large\nmetadata: {name: large}\nspec:\n${spec}\n`;
  return () => parseManifests(text, 'large.yaml', () => true);
};

const inputs: readonly Input[] = [
  {
    name: 'slashes in a URL',
    size: 1_400_000,
    prepare: (size) => {
      const spec = { adminServiceURL: `http://broker${'/'.repeat(size)}a` };
      return () => parseBounded(pulsarConnection.spec, spec);
    },
  },
  {
    name: 'wrong elements in a reply',
    size: 7_500_000,
    prepare: (size) => {
      const reply = `[${'0,'.repeat(size - 1)}0]`;
      return () => parseBounded(z.array(z.string()), JSON.parse(reply));
    },
  },
  {
    name: 'keys in one YAML map',
    size: 120_000,
    prepare: (size) => manifestWith(Array.from({ length: size }, (_, index) => `  key${index}: 1`).join('\n')),
  },
  {
    name: 'elements in a YAML flow list',
    size: 400_000,
    prepare: (size) => manifestWith(`  list: [${'1,'.repeat(size - 1)}1]`),
  },
];

function measure(share: number): Sample {
  const times = inputs.map(({ name, size, prepare }) => {
    const work = prepare(size * share);
    const startedAt = performance.now();
    work();
    return [`${counted(size)} ${name}, ms`, performance.now() - startedAt];
  });
  return Object.fromEntries(times);
}

/** Looks for quadratic work in parsing, which would make the whole input take 16 times as long as a quarter of it. */
export const largeInputs: Scenario = () => [
  {
    id: 'inputs',
    title: 'Parsing one large input',
    ratios: [['whole', 'a quarter']],
    trials: [
      { column: 'a quarter', run: async () => measure(0.25) },
      { column: 'whole', run: async () => measure(1) },
    ],
  },
];
