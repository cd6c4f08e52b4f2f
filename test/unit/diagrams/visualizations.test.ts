import { readdir, readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { createMachine, StateMachine } from 'xstate';
import { chartsOf } from '../../../src/diagrams/catalogue.ts';
import { formats } from '../../../src/diagrams/formats.ts';
import { outlineOf, statesIn } from '../../../src/diagrams/outline.ts';
import { packageFile } from '../../../src/package-files.ts';
import { builtInKinds } from '../../../src/providers/index.ts';
import { startCommand } from '../../support/command-line.ts';
import { extractMachinesFromFile } from '../../support/machine-extractor.ts';

const charts = chartsOf(builtInKinds);
const read = (path: string) => readFile(packageFile(path), 'utf8');
const chart = (...args: string[]) => startCommand(builtInKinds, ['chart', ...args]).ended;
const shapeOf = (machine) => {
  const { root, edges } = outlineOf(machine);
  return {
    states: statesIn(root).map(({ path, initial, final, description }) => ({ path, initial, final, description })),
    edges: edges.map(({ from, to, trigger }) => `${from} -${trigger}-> ${to}`).toSorted(),
  };
};

/** What Stately's importer makes of a file, as a machine. It keeps guards and actions in a form of its own. */
function imported(source: string) {
  const [found, ...others] = extractMachinesFromFile(source).machines;
  expect(others).toEqual([]);
  const ignored = new Set(['guard', 'cond', 'actions', 'entry', 'exit', 'context']);
  return createMachine(
    JSON.parse(JSON.stringify(found.toConfig(), (key, value) => (ignored.has(key) ? undefined : value))),
  );
}

test('every chart in machines/ is in the catalogue, under the name of its file, and visualizations/ holds no other', async () => {
  const found = [];
  for (const file of (await readdir(packageFile('machines'))).filter((name) => name.endsWith('.ts'))) {
    const exported = Object.values(await import(packageFile(`machines/${file}`)));
    for (const { id } of exported.filter((it) => it instanceof StateMachine)) found.push([id, file]);
  }
  const names = [...charts.keys()].toSorted();
  expect(found).toEqual(names.map((name) => [name, `${name}.ts`]));
  expect(await readdir(packageFile('visualizations'))).toEqual(
    names.flatMap((name) => [`${name}.mmd`, `${name}.stately.js`, `${name}.svg`]),
  );
  expect((await chart()).stdout.trim().split('\n').toSorted()).toEqual(names);
});

describe.for([...charts])('%s', ([name, machine]) => {
  test.for(['svg', 'mermaid', 'stately'])(
    'as %s is current (npm run generate:visualizations), and the command prints it',
    async (format) => {
      expect((await chart(name, '--format', format)).stdout).toBe(
        await read(`visualizations/${name}.${formats[format].extension}`),
      );
    },
  );

  test("its source and its export give Stately's importer the running machine", async () => {
    const running = shapeOf(machine);
    expect(running.edges.length).toBeGreaterThan(2);
    expect(shapeOf(imported(await read(`machines/${name}.ts`)))).toEqual(running);
    expect(shapeOf(imported(await read(`visualizations/${name}.stately.js`)))).toEqual(running);
  });

  test('its JSON is the same chart, guards and actions included', async () => {
    expect(outlineOf(createMachine(JSON.parse((await chart(name, '--format=json')).stdout)))).toEqual(
      outlineOf(machine),
    );
  });

  test('its picture has every state and names every guard', async () => {
    const { root, edges } = outlineOf(machine);
    const svg = await read(`visualizations/${name}.svg`);
    const ids = [...svg.replaceAll('&#45;', '-').matchAll(/<g id="state-([^"]+)"/g)].map(([, path]) => path);
    expect(ids.toSorted()).toEqual(
      statesIn(root)
        .map(({ path }) => path)
        .toSorted(),
    );
    expect(edges.filter(({ guard }) => guard && !svg.includes(`[${guard}]`))).toEqual([]);
  });
});

test('a wrong name or format is wrong usage, and lists the right ones', async () => {
  expect(await chart('life')).toMatchObject({ code: 2, stderr: expect.stringContaining('lifecycle, supervisor') });
  expect(await chart('lifecycle', '--format=png')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('mermaid'),
  });
});
