import fc from 'fast-check';
import { expect, test } from 'vitest';
import { marked, markOf } from '../../../../src/providers/vault/mark.ts';

const object = { namespace: 'shop', name: 'pay', uid: 'u-1' };

test('a mark reads as the installation and the object', () => {
  expect(marked('', 'prod', object)).toBe('[stateward installation=prod object=shop/pay uid=u-1]');
});

test('any installation name and any description survive marking, and marking again', () => {
  const text = fc.oneof(fc.string({ unit: 'grapheme', minLength: 1 }), fc.constantFrom('a] b', 'x uid=y', '%', '+\n"'));
  fc.assert(
    fc.property(text, text, (description, installation) => {
      const once = marked(description, installation, object);
      expect(markOf(once)).toEqual({ installation, uid: 'u-1' });
      expect(once.startsWith(description)).toBe(true);
      expect(marked(marked(description, 'earlier', { ...object, uid: 'u-0' }), installation, object)).toBe(once);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a mangled mark does not throw', () => {
  expect(markOf('[stateward installation=%zz object=a/b uid=u]')).toEqual({ installation: '%zz', uid: 'u' });
  expect(markOf('[stateward installation=prod')).toBeUndefined();
});
