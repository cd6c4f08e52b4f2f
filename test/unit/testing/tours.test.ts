import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tours } from '../../../src/testing/tours.ts';

const node = fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f');
const graph = fc.array(fc.record({ from: node, to: node, label: fc.boolean() }), { maxLength: 25 });

test('tours are unbroken walks from the start, and take every wanted edge that can be reached', () => {
  const property = fc.property(graph, fc.integer({ min: 1, max: 10 }), (edges, length) => {
    const reached = new Set(['a']);
    for (const here of reached) for (const { from, to } of edges) if (from === here) reached.add(to);
    const found = tours('a', edges, { length, wanted: ({ label }) => label });
    for (const tour of found)
      expect(tour.map(({ from }) => from)).toEqual(['a', ...tour.slice(0, -1).map(({ to }) => to)]);
    expect(edges.filter((edge) => edge.label && reached.has(edge.from) && !found.flat().includes(edge))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
