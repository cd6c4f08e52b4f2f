import { expect, test } from 'vitest';
import { sameJson } from '../../../src/api/json.ts';

test.for(['constructor', 'toString', '__proto__'])('a key named %s counts like any other', (key) => {
  const fields = JSON.parse(`{"${key}":{}}`);
  expect([sameJson({}, fields), sameJson(fields, {}), sameJson(fields, { ...fields })]).toEqual([false, false, true]);
});
