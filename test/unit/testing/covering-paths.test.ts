import fc from 'fast-check';
import { expect, test } from 'vitest';
import { coveringPaths } from '../../../src/testing/covering-paths.ts';

const node = fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f');
const graph = fc.array(fc.record({ from: node, to: node, label: fc.boolean() }), { maxLength: 25 });

test('the paths lead from the start without a gap, and take every wanted edge that can be reached', () => {
  const property = fc.property(graph, fc.integer({ min: 1, max: 10 }), (edges, length) => {
    const reached = new Set(['a']);
    for (const here of reached) for (const { from, to } of edges) if (from === here) reached.add(to);
    const found = coveringPaths('a', edges, { length, wanted: ({ label }) => label });
    for (const path of found)
      expect(path.map(({ from }) => from)).toEqual(['a', ...path.slice(0, -1).map(({ to }) => to)]);
    expect(edges.filter((edge) => edge.label && reached.has(edge.from) && !found.flat().includes(edge))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
