import { expect, test } from 'vitest';
import { LineBuffer } from '../../../src/kubernetes/lines.ts';

const bytes = Buffer.from('{"a":"é✓"}\n\n𝄞\nrest ü');

test.for([1, 2, 3, 7, bytes.length])('lines come whole from chunks of %i bytes', (size) => {
  const lines = new LineBuffer();
  const found: string[] = [];
  for (let at = 0; at < bytes.length; at += size) found.push(...lines.split(bytes.subarray(at, at + size)));
  expect([found, lines.size, lines.take(), lines.size]).toEqual([['{"a":"é✓"}', '𝄞'], 7, 'rest ü', 0]);
});
